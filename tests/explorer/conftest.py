import pytest

from simsocial.explorer.opening import open_source
from simsocial.explorer.state import State
from tests.explorer.sites import SMALL


@pytest.fixture(scope="session")
def site_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("explorer") / "small.yaml"
    file.write_text(SMALL)
    return file


@pytest.fixture(scope="session")
def opening(site_file):
    return open_source(site_file)


@pytest.fixture(scope="session")
def state(opening):
    return State.of(opening, {})
