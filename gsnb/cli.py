"""The `gsnb` command: open the tutorials, describe the machine, check or export a shader, or publish notebooks."""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import platform
import re
import sys
from collections.abc import Iterator, Sequence
from importlib import metadata, resources, util
from pathlib import Path
from typing import get_args

import gsnb
from gsnb.paths import replacing
from gsnb.schedule.stages import Stage

_FIRST = "01_tour.ipynb"
_RECORD = ".gsnb-tutorials.json"  # the digest of each file as it was copied, which tells an edited one from an old one


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command, and returns the exit status."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    cut = words.index("--") if words[:1] == ["lab"] and "--" in words else len(words)
    options = _parser().parse_args(words[:cut], argparse.Namespace(jupyter_options=words[cut + 1 :]))
    try:
        options.run(options)
    except (gsnb.Error, OSError) as error:
        print(f"gsnb: {error}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="gsnb", description=gsnb.__doc__)
    parser.add_argument("--version", action="version", version=f"gsnb {metadata.version('gsnb')}")
    commands = parser.add_subparsers(dest="command", required=True)

    lab = commands.add_parser(
        "lab",
        help="copy the tutorials to a folder and open JupyterLab there",
        epilog="A tutorial that you have edited is never overwritten. Options after -- go to JupyterLab.",
    )
    lab.add_argument("folder", nargs="?", type=Path, default=Path("gsnb-tutorials"), help="default: %(default)s")
    lab.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")

    info = commands.add_parser("info", help="print the versions and the GPU adapter in use")

    check = commands.add_parser("check", help="compile a shader and print its plan or its error; needs no GPU")
    check.add_argument("--wgsl", action="store_true", help="also print the generated code")

    export = commands.add_parser("export", help="write a shader as WGSL, with a schedule and a JavaScript host")
    export.add_argument("-o", "--folder", type=Path, required=True, help="where the files go")
    export.add_argument("--data", type=Path, metavar="FILE", help="a mesh file for the example page")

    publish = commands.add_parser("publish", help="run notebooks, and write them as static pages with live figures")
    publish.add_argument("notebooks", nargs="+", type=Path, metavar="NOTEBOOK")
    publish.add_argument("-o", "--folder", type=Path, required=True, help="where the pages go")
    publish.add_argument("--title", help="of the index; by default the name of the notebooks' folder")

    for command in (check, export):
        command.add_argument(
            "geometry", type=Path, nargs="?", metavar="FILE", help="the geometry shader, or all stages"
        )
        command.add_argument("--vertex", type=Path, metavar="FILE", help="its vertex shader")
        command.add_argument("--tess-control", type=Path, metavar="FILE", help="its tessellation control shader")
        command.add_argument("--tess-evaluation", type=Path, metavar="FILE", help="its tessellation evaluation shader")
        command.add_argument("--fragment", type=Path, metavar="FILE", help="its fragment shader")
        command.add_argument("--language", help="glsl, opengl, vulkan, hlsl, cg or wgsl, if the file does not tell")
        command.add_argument("--input", help="the input primitive, for dialects in which the host sets it")
        command.add_argument("--output", help="the output primitive, likewise")
        command.add_argument("--max-vertices", type=int, metavar="N", help="the most vertices emitted, likewise")
    for command, run in ((lab, _lab), (info, _info), (check, _check), (export, _export), (publish, _publish)):
        command.set_defaults(run=run)
    return parser


def _lab(options: argparse.Namespace) -> None:
    folder, jupyter_options, start = options.folder.expanduser(), options.jupyter_options, not options.copy_only
    if start and util.find_spec("jupyterlab") is None:
        raise gsnb.Error(f"JupyterLab is not installed. Run: {sys.executable} -m pip install jupyterlab")
    is_first_visit = not (folder / _FIRST).exists()
    for name in copy_tutorials(Path(str(resources.files("gsnb.notebooks"))), folder):
        print(f"Kept your edited {name}. Delete it to get the original back.")
    print(f"The tutorials are in {folder.absolute()}", flush=True)
    if start:
        from jupyterlab.labapp import LabApp

        if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in a container, where there is no other user
            jupyter_options = ["--allow-root", *jupyter_options]
        if is_first_visit and not any("default_url" in option for option in jupyter_options):
            jupyter_options = [f"--LabApp.default_url=/lab/tree/{_FIRST}", *jupyter_options]
        os.chdir(folder)
        sys.argv[1:] = jupyter_options  # Jupyter's server reads the command line again
        LabApp.launch_instance(jupyter_options)  # type: ignore[no-untyped-call]


def copy_tutorials(source: Path, folder: Path) -> list[str]:
    """Copies files that are missing and updates those not edited since. Returns the names of the edited ones."""
    record = folder / _RECORD
    try:
        copied = dict(json.loads(record.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        copied = {}  # so every file that differs counts as edited
    edited = []
    for name in _tutorial_files(source):
        content, target = (source / name).read_bytes(), folder / name
        present = _digest(target.read_bytes()) if target.exists() else None
        if present not in (None, copied.get(name), _digest(content)):
            edited.append(name)
            continue
        copied[name] = _digest(content)
        if present != copied[name]:
            _write(target, content)
    _write(record, json.dumps(copied, indent=1).encode())
    return edited


def _tutorial_files(source: Path) -> Iterator[str]:
    for path in sorted(source.rglob("*")):
        name = path.relative_to(source)
        if path.is_file() and not any(part.startswith((".", "__")) for part in name.parts):
            yield name.as_posix()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _write(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file) as draft:
        draft.write_bytes(content)


def _info(_options: argparse.Namespace) -> None:
    from gsnb.runtime.device import get_device, limit

    print(f"Python {platform.python_version()} on {platform.platform()}")
    for package in ("gsnb", "wgpu", "pygfx", "rendercanvas", "jupyter_rfb", "ipywidgets", "numpy"):
        print(package, metadata.version(package))
    adapter = get_device().adapter.info
    print(f"Adapter: {adapter['device']} ({adapter['adapter_type']}, {adapter['backend_type']})")
    print(f"Largest storage binding: {limit('max-storage-buffer-binding-size') // 2**20:,} MiB")


def _main_file(options: argparse.Namespace) -> Path | None:
    file: Path | None = options.geometry or options.tess_evaluation or options.vertex
    return file


def _program(options: argparse.Namespace) -> gsnb.Program:
    if not _main_file(options):
        raise gsnb.Error("name the FILE of a geometry shader, or give --tess-evaluation or --vertex.")
    if any(str(getattr(options, stage)).endswith(".py") for stage in get_args(Stage)):
        raise gsnb.Error(
            "a shader in Python is compiled when its file runs. There, call its check(data) or export(...)."
        )
    names = *get_args(Stage), "language", "input", "output", "max_vertices"
    try:
        return gsnb.Program(**{name: getattr(options, name) for name in names})
    except gsnb.ShaderError as error:
        # The compiler's advice names the keywords of `Program`.
        keywords = re.compile(rf"(?<= )({'|'.join(names)})=(?:\"(\w+)\"|(?=[ .,]))")
        error.message = keywords.sub(_as_option, error.message).replace("pass None,", "name no FILE,")
        raise


def _as_option(keyword: re.Match[str]) -> str:
    name, value = keyword.groups("")
    return "FILE" if name == "geometry" else f"--{name.replace('_', '-')} {value}".rstrip()


def _export(options: argparse.Namespace) -> None:
    from gsnb.web.example import as_input_of

    program = _program(options)
    folder = program.export(options.folder, options.data and as_input_of(program, gsnb.load(options.data)))
    print(f"Wrote {folder}. To see it run, serve that folder with `python -m http.server`, and open example.html.")


def _publish(options: argparse.Namespace) -> None:
    if missing := [name for name in ("nbconvert", "ipykernel", "latex2mathml") if util.find_spec(name) is None]:
        raise gsnb.Error(f"publishing needs more packages. Run: {sys.executable} -m pip install {' '.join(missing)}")
    from gsnb.publishing.command import publish

    publish(options.notebooks, options.folder.expanduser(), options.title)


def _check(options: argparse.Namespace) -> None:
    program = _program(options)
    print(f"{_main_file(options)} compiles.")
    for title, names in (("Inputs", program.inputs), ("Outputs", program.outputs), ("Uniforms", program.uniforms)):
        print(f"{title}: {', '.join(names) or 'none'}")
    print(f"Plan: {program.plan.kind} ({', '.join(program.plan.passes)}). {program.plan.reason}")
    if options.wgsl:
        print(program.wgsl)
