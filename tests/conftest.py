"""Settings for the whole suite."""

from hypothesis import HealthCheck, settings

# The same examples on every run, and no limits that depend on the machine's speed.
settings.register_profile(
    "gsnb", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("gsnb")
