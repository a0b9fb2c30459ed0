"""The dependencies must install with no compiler on the machines that users have. This asks the package index."""

import shutil
import subprocess
import sysconfig
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.requirements import unavailable

PROJECT = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))["project"]
OLDEST, NEWEST = PROJECT["requires-python"].removeprefix(">="), "3.15"
# jupyter_rfb needs simplejpeg, whose wheels end at this Python. On a later one, pip compiles it.
NEWEST_FOR_SIMPLEJPEG = "3.14"
LINUX = "x86_64-manylinux_2_28"
PLATFORMS = ("aarch64-apple-darwin", "x86_64-apple-darwin", "x86_64-pc-windows-msvc", LINUX, "aarch64-manylinux_2_28")
# From pip-freeze.txt of googlecolab/backend-info, October 2026: what the package google-colab pins, and the compiled
# libraries that its kernel has loaded before a user installs anything.
COLAB_PYTHON = "3.13"
COLAB = """google-auth==2.49.0 ipykernel==6.17.1 ipyparallel==8.8.0 ipython==7.34.0 jupyter-client==7.4.9
    jupyter-server==2.20.0 notebook==6.5.7 numpy==2.1.3 pandas==2.2.3 pillow==11.3.0 portpicker==1.6.0 requests==2.32.4
    tornado==6.6"""


def resolve(requirements, platform, python, *options):
    """Why the requirements cannot be met from wheels alone, or "" if they can."""
    uv = shutil.which("uv", path=sysconfig.get_path("scripts")) or unavailable("uv, which the extra 'dev' installs")
    target = ("--python-platform", platform, "--python-version", python, "--only-binary", ":all:")
    command = [uv, "pip", "compile", "-", "--quiet", *target, *options]
    result = subprocess.run(command, input="\n".join(requirements), capture_output=True, text=True, timeout=600)
    return result.stderr or "uv failed" if result.returncode else ""


@pytest.fixture(scope="module", autouse=True)
def package_index():
    if resolve(["lark"], LINUX, OLDEST):
        unavailable("a way to the package index")


def faults_by_platform(python, *options):
    requirements = [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["lab"]]
    with ThreadPoolExecutor(len(PLATFORMS)) as pool:
        faults = pool.map(lambda platform: resolve(requirements, platform, python, *options), PLATFORMS)
    return {platform: fault for platform, fault in zip(PLATFORMS, faults, strict=True) if fault}


@pytest.mark.parametrize("python", [OLDEST, NEWEST_FOR_SIMPLEJPEG])
def test_every_dependency_has_a_wheel(python):
    assert faults_by_platform(python) == {}


def test_every_dependency_but_simplejpeg_has_a_wheel_for_the_newest_python(tmp_path):
    (tmp_path / "excluded.txt").write_text("simplejpeg")
    assert faults_by_platform(NEWEST, "--excludes", tmp_path / "excluded.txt") == {}


def test_gsnb_installs_beside_colabs_pins():
    assert resolve([*PROJECT["dependencies"], *COLAB.split()], LINUX, COLAB_PYTHON) == ""


def test_a_release_with_no_wheel_is_noticed():
    assert "wheel" in resolve(["numpy==2.1.3"], LINUX, "3.14")
