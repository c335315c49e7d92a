import json

import pytest

from simsocial import load_scenario
from simsocial.cli import invoke


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def short():
    """A day of digg-2006, with some keys changed."""

    def scenario(changes=None):
        brief = {"time": {"warmup": 12, "duration": 24}, "stories.lifetime": 48}
        return load_scenario(load_scenario("digg-2006", brief), changes)

    return scenario


@pytest.fixture
def command(capsys):
    """Run a command that must succeed, and give what it prints with --json."""

    def run(*arguments):
        code = invoke([*arguments, "--json"])
        printed = capsys.readouterr()
        assert code == 0, printed.err
        return json.loads(printed.out, parse_constant=pytest.fail)

    return run


@pytest.fixture
def refusal(capsys):
    """Run a command that must be refused as bad input, and give its message."""

    def run(*arguments):
        assert invoke(arguments) == 2
        printed = capsys.readouterr()
        assert not printed.out
        return printed.err

    return run
