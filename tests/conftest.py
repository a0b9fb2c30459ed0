"""Settings for the whole suite."""

from hypothesis import HealthCheck, settings

from tests.devices import DEVICES

# The same examples on every run, and no limits that depend on the machine's speed.
settings.register_profile(
    "gsnb", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("gsnb")


def pytest_addoption(parser):
    parser.addoption("--device", choices=DEVICES, help="run on another device than the default one")


def pytest_configure(config):
    if name := config.getoption("device"):
        DEVICES[name]()
