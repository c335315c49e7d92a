import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def data():
    """The folder of real data, which is not part of the project."""
    if not os.environ.get("SIMSOCIAL_DATA"):
        pytest.skip("set SIMSOCIAL_DATA to the folder of real data")
    return Path(os.environ["SIMSOCIAL_DATA"])
