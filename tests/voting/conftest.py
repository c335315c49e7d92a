import pytest

import simsocial


@pytest.fixture(scope="session")
def run():
    """Three days of stories on the default site."""
    return simsocial.simulate(
        simsocial.load_scenario("digg-2006", {"time.duration": "3d"}), seed=11
    )
