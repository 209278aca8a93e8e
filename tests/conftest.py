"""For every test: no settings of the user's, and property tests that are seeded and never timed."""

import os

import hypothesis

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[hypothesis.HealthCheck.too_slow]
)
hypothesis.settings.load_profile("seeded")


def pytest_configure():
    for name in [name for name in os.environ if name.startswith("GRAPHASK_")]:
        del os.environ[name]
