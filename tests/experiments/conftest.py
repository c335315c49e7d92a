import pytest

from simsocial.scenario import dump_yaml, load_scenario

# A run takes a few milliseconds, and still has promotions, fans' votes and threads.
SMALL = {
    "users": {"count": 500, "visit_rate": 20},
    "time": {"warmup": 0, "duration": 24},
    "network": {"density": 2},
    "stories": {"rate": 2, "lifetime": 24, "interest": {"mu": -3, "sigma": 1}},
    "interface": {"promotion": {"votes": 6}},
}


@pytest.fixture(scope="session")
def small():
    return load_scenario(SMALL)


@pytest.fixture
def plan():
    """A small experiment, as a mapping that a test may change."""
    arms = {"stricter": {"interface.promotion.votes": 12}}
    return {"base": SMALL, "arms": arms, "replications": 6}


@pytest.fixture
def write(tmp_path):
    """Write an experiment or a scenario to a file, and give its path."""

    def write(data, name="what-if.yaml"):
        (tmp_path / name).write_text(data if isinstance(data, str) else dump_yaml(data))
        return tmp_path / name

    return write


@pytest.fixture
def edges(tmp_path):
    """A file network in which everyone follows a few of the first users."""
    links = [f"u{fan},u{friend}" for fan in range(300) for friend in (fan % 7, 7 + fan % 11)]
    (tmp_path / "fans.csv").write_text("\n".join(["fan,friend", *links]) + "\n")
    return tmp_path / "fans.csv"
