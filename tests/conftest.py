"""Settings for the whole suite."""

import os
import shutil
import tempfile

from hypothesis import HealthCheck, settings

from tests.devices import DEVICES
from tests.portability import recorder

# The same examples on every run, and no limits that depend on the machine's speed.
settings.register_profile(
    "gsnb", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("gsnb")


def pytest_addoption(parser):
    parser.addoption("--device", choices=DEVICES, help="run on another device than the default one")
    parser.addoption("--update-snapshots", action="store_true", help="write the compiler's snapshots anew")


def pytest_configure(config):
    folder = tempfile.mkdtemp(prefix="gsnb-modules-")
    config.add_cleanup(lambda: shutil.rmtree(folder))
    os.environ |= {recorder.FOLDER_VARIABLE: folder, "PYTHONSTARTUP": recorder.STARTUP}
    recorder.start()
    if name := config.getoption("device"):
        DEVICES[name]()


def pytest_collection_modifyitems(items):
    """The portability tests come last, since they check what all the others have generated."""
    items.sort(key=lambda item: item.path.parent.name == "portability")
