""".ci/system-packages, run against stand-ins for Debian's tools."""

import os
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parent.parent / ".ci" / "system-packages"


def install(folder, user_id, *packages):
    tools = {
        "dpkg-query": 'case "$3" in present) echo installed;; removed) echo config-files;; *) exit 1;; esac',
        "apt-get": 'echo "apt-get $*"',
        "sudo": 'printf "sudo "; "$@"',
        "id": f"echo {user_id}",
    }
    for name, body in tools.items():
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
    environment = {"PATH": f"{folder}{os.pathsep}{os.defpath}"}
    return subprocess.check_output([SCRIPT, *packages], env=environment, text=True).splitlines()


@pytest.mark.parametrize(("user_id", "prefix"), [(0, ""), (1000, "sudo ")])
def test_only_missing_packages_are_installed_and_it_says_which(tmp_path, user_id, prefix):
    assert install(tmp_path, user_id, "present", "removed", "absent") == [
        "Installing system packages: removed absent",
        f"{prefix}apt-get -qq update",
        f"{prefix}apt-get -qq install --no-install-recommends removed absent",
    ]


def test_nothing_is_run_when_all_are_there(tmp_path):
    assert install(tmp_path, 1000, "present") == []
