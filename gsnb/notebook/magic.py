"""A cell magic for each stage: `%%geometry_shader`, `%%tess_control_shader` and so on."""

from __future__ import annotations

import argparse
import functools
import itertools
import keyword
import re
from typing import Any, get_args

import anywidget
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import no_var_expand
from IPython.core.magic_arguments import MagicArgumentParser
from IPython.display import display

from gsnb.compiler.front import SourceOptions, compile_stages
from gsnb.errors import DataError
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.samples import sample_patches, sample_primitives
from gsnb.notebook.reruns.cells import cells, is_interactive
from gsnb.notebook.viewer import show
from gsnb.notebook.widgets.assets import asset
from gsnb.program import Program
from gsnb.scene.effect import Effect
from gsnb.schedule.stages import Stage

_STAGES: tuple[Stage, ...] = get_args(Stage)
# The stages that make primitives, and so are worth a figure by themselves.
_MAKERS = ("geometry", "tess_evaluation")
_STRING = re.compile(r"""(['"])(?:\\.|(?!\1)[^\\])*\1""")
_PROGRAM_WORDS = {
    "language": "glsl, opengl, vulkan, hlsl, cg or wgsl",
    "input": "the input primitive, for dialects in which the host sets it",
    "output": "the output primitive, likewise",
}
# Each option's value is a Python expression, and goes to the argument of the same name.
_PROGRAM_OPTIONS = {
    "max_vertices": "the emit limit, likewise",
    "defines": "a dict of macros",
    "bind": "a dict of roles",
}
_EFFECT_OPTIONS = {
    "uniforms": "a dict of values",
    "instances": "how many times to draw",
    "material": "a pygfx material",
    "blend": "how the fragment shader's colours are blended",
    "cull": "which faces are not drawn",
    "origin": "'auto' for data that is too far from zero for float32",
}
_SHOW_OPTIONS = {
    "size": "width, height",
    "background": "a colour",
    "view": "the direction from the data to the camera",
    "up": "the direction that is up",
    "controls": "False, or the names of the controls to lay out",
    "zoom": "above 1 for a nearer camera",
    "colorbar": "a dict with the 'colormap', the 'clim' and the 'title' of a colour bar",
    "axes": "True, or the titles of x, y and z",
}


class _Highlighter(anywidget.AnyWidget):
    """It is never displayed. Its script starts as soon as the browser hears of it, and again after a reload."""

    _esm = asset("notebook.js") + asset("highlight.js")


def _parser(stage: Stage) -> argparse.ArgumentParser:
    result = "an Effect, and shows it"
    if stage not in _MAKERS:
        result = "the text, and shows it if given --data, --geometry or --tess-evaluation"
    parser = MagicArgumentParser(f"%%{stage}_shader", description=f"Compiles the cell. Binds NAME to {result}.")
    parser.allow_abbrev = False
    parser.add_argument("name", nargs="?", metavar="NAME", help="a variable to assign")
    parser.add_argument("--data", metavar="EXPRESSION", help="the input; by default a shape that suits the shader")
    others = {other: f"the {other} stage: text, a Path, a Program or an Effect" for other in _STAGES if other != stage}
    for name, meaning in (others | _EFFECT_OPTIONS | _SHOW_OPTIONS | _PROGRAM_WORDS | _PROGRAM_OPTIONS).items():
        metavar = "WORD" if name in _PROGRAM_WORDS else "EXPRESSION"
        parser.add_argument(f"--{name.replace('_', '-')}", metavar=metavar, help=meaning)
    parser.add_argument("--space", metavar="WORD", help="object or clip: what gl_Position is in")
    parser.add_argument("--draw", metavar="WORD", default="kernel", help="kernel or browser: which draws the figure")
    parser.add_argument("--editor", action="store_true", help="put an editor beside the picture")
    parser.add_argument("--no-show", action="store_true", help="make no figure")
    return parser


def _split(line: str) -> list[str]:
    """An option's value runs to the next option or to a comment, so an expression needs no quotes."""
    code = _STRING.sub(lambda string: "_" * len(string[0]), line).partition("#")[0]
    starts = [option.end() for option in re.finditer(r"(?:^|\s)(?=--[a-z])", code)]
    name, *options = (line[start:end].strip() for start, end in itertools.pairwise([0, *starts, len(code)]))
    return [*name.split(), *(re.sub(r"^([\w-]+)\s+", r"\1=", option) for option in options)]


def _default_data(program: Program) -> Primitives:
    if layout := program.tessellation:
        return sample_patches(layout.usual_patch_size, layout.domain)
    return sample_primitives(program.layout.input if program.layout else "triangles")


def _run(shell: InteractiveShell, stage: Stage, line: str, cell: str) -> None:
    arguments = vars(_parser(stage).parse_args(_split(line)))
    name = arguments["name"]
    if name is not None and (not name.isidentifier() or keyword.iskeyword(name)):
        raise UsageError(f"%%{stage}_shader: {name!r} is not a name that Python can assign")

    def evaluated(*names: str) -> dict[str, Any]:
        return {option: _evaluate(shell, option, text) for option in names if (text := arguments.get(option))}

    # The blank line stands for the magic's own, so that line numbers are the cell's.
    text = f"\n{cell}"
    sources: dict[str, Any] = {other: _source(other, value) for other, value in evaluated(*_STAGES).items()} | {
        stage: text
    }
    options = {word: arguments[word] for word in _PROGRAM_WORDS} | evaluated(*_PROGRAM_OPTIONS)
    result: str | Effect = text
    if not (arguments["data"] or any(maker in sources for maker in _MAKERS)):
        # Without the other stages there is nothing to link it to, but its own faults can be found.
        source_options = SourceOptions(language=options["language"], defines=options.get("defines"))
        compile_stages({each: sources.get(each) for each in _STAGES}, source_options)
    else:
        program = Program(sources.pop("geometry", None), **sources, **options)
        data = evaluated("data")["data"] if arguments["data"] else _default_data(program)
        effect = Effect(program, data, name=name or "", space=arguments["space"], **evaluated(*_EFFECT_OPTIONS))
        result = effect if stage in _MAKERS else text
        if not arguments["no_show"]:
            # Where cells have no ids, the name is all that tells an edited cell from a new one.
            key = None if cells().are_named or name is None else (f"{stage}_shader", name)
            shown = {"editor": arguments["editor"], "draw": arguments["draw"], **evaluated(*_SHOW_OPTIONS)}
            display(show(effect, key=key, **shown))
    if name is not None:
        shell.user_ns[name] = result


def _evaluate(shell: InteractiveShell, option: str, expression: str) -> Any:
    try:
        return shell.ev(expression)
    except (NameError, SyntaxError, AttributeError, TypeError) as error:
        raise DataError(f"--{option} {expression}: {type(error).__name__}: {error}") from None


def _source(stage: str, value: Any) -> Any:
    program = value.program if isinstance(value, Effect) else value
    return (program.python_stages.get(stage) or program.sources.get(stage)) if isinstance(program, Program) else value


def load_ipython_extension(shell: InteractiveShell) -> None:
    """Called by `%load_ext gsnb`."""
    cells().watch()
    if is_interactive():
        _Highlighter()
    for stage in _STAGES:
        magic: Any = functools.partial(_run, shell, stage)
        magic.__doc__ = _parser(stage).format_help()
        # IPython would otherwise take the braces of a dict for a variable to fill in.
        shell.register_magic_function(no_var_expand(magic), "cell", f"{stage}_shader")
