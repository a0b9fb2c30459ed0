"""What a test does when something that it needs from the machine is missing."""

import os
import shutil

import pytest


def unavailable(what):
    """Skips the test. In CI it fails instead, so that a broken machine cannot pass for a green run."""
    if os.environ.get("CI", "").lower() in ("true", "1"):
        pytest.fail(f"CI needs {what}", pytrace=False)
    pytest.skip(f"needs {what}")


def chromium():
    """The path of the browser."""
    for name in ("chromium", "chromium-browser", "google-chrome"):
        if path := shutil.which(name):
            return path
    return unavailable("Chromium on PATH")
