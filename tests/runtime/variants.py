"""Every way in which gsnb can run one program. All must give the same Output."""

from dataclasses import replace

from gsnb.compiler.plan import Optimisations
from gsnb.runtime.expansion.runner import Expansion
from gsnb.runtime.expansion.tuning import CPU_TUNING, GPU_TUNING

_PART = {"part_bytes": 1 << 26}
_TINY = {"part_bytes": 1 << 16, "batch_items": 300, "busy_threads": 2, "items_per_thread": 4, "first_slice": 1}
_TINY |= {"largest_slice": 1}

VARIANTS = {
    "default": (Optimisations(), None),
    "no unrolling": (Optimisations(unrolling=False), replace(CPU_TUNING, busy_threads=2, **_PART)),
    "in sequence": (Optimisations(unrolling=False, recipes=False), None),
    "counted": (Optimisations(patterns=False), replace(CPU_TUNING, **_PART)),
    "counted, own indices, GPU shape": (
        Optimisations(patterns=False, kept_indices=False),
        replace(GPU_TUNING, **_PART),
    ),
    "GPU shape": (Optimisations(unrolling=False), replace(GPU_TUNING, **_PART)),
    "vertex pass": (Optimisations(), replace(CPU_TUNING, pass_cost=-(10**12), **_PART)),
    "counted, own indices": (
        Optimisations(patterns=False, kept_indices=False),
        replace(CPU_TUNING, busy_threads=8, **_PART),
    ),
    "small parts": (Optimisations(), replace(CPU_TUNING, **_TINY)),
    "counted in small parts": (Optimisations(patterns=False), replace(GPU_TUNING, **_TINY)),
}


def runner(program, variant):
    """Something to call like `program.run`."""
    expansion = Expansion(program.linked, *VARIANTS[variant])
    return lambda data, uniforms=None, instances=1: expansion.run(expansion.launch(data, uniforms, instances))
