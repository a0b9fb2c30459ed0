"""Every way in which gsnb can run one program. All must give the same Output."""

from dataclasses import replace

from gsnb.compiler.compiled import CompiledProgram
from gsnb.compiler.plan import Optimisations
from gsnb.runtime.expansion.runner import Expansion
from gsnb.runtime.expansion.tuning import CPU_TUNING, GPU_TUNING


def tuned(tuning, **changes):
    """`changes` are fields of the tuning or of its work shape."""
    shape = {name: changes.pop(name) for name in list(changes) if hasattr(tuning.shape, name)}
    return replace(tuning, shape=replace(tuning.shape, **shape), **changes)


_PART = {"part_bytes": 1 << 26}
_TINY = {"part_bytes": 1 << 16, "batch_items": 300, "busy_threads": 2, "items_per_thread": 4}
_TINY |= {"first_slice": 1, "largest_slice": 1}

VARIANTS = {
    "default": (Optimisations(), None),
    "no unrolling": (Optimisations(unrolling=False), tuned(CPU_TUNING, busy_threads=2, **_PART)),
    "in sequence": (Optimisations(unrolling=False, recipes=False), None),
    "counted": (Optimisations(patterns=False), tuned(CPU_TUNING, **_PART)),
    "counted, own indices, GPU shape": (
        Optimisations(patterns=False, kept_indices=False),
        tuned(GPU_TUNING, **_PART),
    ),
    "GPU shape": (Optimisations(unrolling=False), tuned(GPU_TUNING, **_PART)),
    "vertex pass": (Optimisations(), tuned(CPU_TUNING, pass_cost=-(10**12), **_PART)),
    "counted, own indices": (
        Optimisations(patterns=False, kept_indices=False),
        tuned(CPU_TUNING, busy_threads=8, **_PART),
    ),
    "small parts": (Optimisations(), tuned(CPU_TUNING, **_TINY)),
    "counted in small parts": (Optimisations(patterns=False), tuned(GPU_TUNING, **_TINY)),
}


def runner(program, variant):
    """Something to call like `program.run`."""
    optimisations, tuning = VARIANTS[variant]
    expansion = Expansion(CompiledProgram(program.compiled.linked, optimisations), tuning)
    return lambda data, uniforms=None, instances=1: expansion.run(expansion.prepare(data, uniforms, instances))
