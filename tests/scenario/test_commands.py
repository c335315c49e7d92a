"""`simsocial check` and `simsocial scenarios`."""

import json
import re
import subprocess
import sys

import pytest

from simsocial import load_scenario
from simsocial.cli import invoke
from simsocial.scenario import catalog


@pytest.mark.parametrize("experiment", [False, True])
def test_all_that_is_bundled_is_listed_and_valid(experiment, capsys):
    kind = "experiment" if experiment else "scenario"
    assert invoke(["scenarios", "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)[f"{kind}s"]
    assert list(listed) == list(catalog.bundled(experiment))
    for name in listed:
        assert invoke(["check", name]) == 0
        assert f"{name} is a valid {kind}." in capsys.readouterr().out


@pytest.mark.parametrize("command", [[], ["check"], ["fit", "threads"]])
def test_help_shows_no_python_types(command, capsys):
    assert invoke([*command, "--help"]) == 0
    shown = capsys.readouterr().out
    assert "Usage" in shown
    assert not re.search(r"<(bool|str|list)|\{FILE", shown)


@pytest.mark.parametrize(
    "command", [["scenarios", "well-mixed"], ["check", "well-mixed", "--show"]]
)
def test_what_is_printed_loads_as_the_same_scenario(command, write, capsys):
    assert invoke(command) == 0
    assert load_scenario(write(capsys.readouterr().out)) == load_scenario("well-mixed")


def test_check_applies_settings(capsys):
    assert invoke(["check", "digg-2006", "--set", "time.duration=30d", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["scenario"]["time"]["duration"] == 720


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nusers: {cuont: 1}", "line 2: users.cuont"),
        ("base: digg-2006\narms:\n  a: {users.cuont: 1}", "line 3: users.cuont"),
        ("network: {kind: file, path: lost.csv}", "there is no file"),
        ('"\\e[31m[bold]": 1', "\\x1b[31m[bold]"),
    ],
)
def test_check_refuses_with_one_message(text, message, write, capsys):
    assert invoke(["check", write(text)]) == 2
    printed = capsys.readouterr()
    assert message in printed.err
    assert printed.out == ""


def test_check_runs_no_code_and_imports_nothing_slow(write):
    write("raise SystemExit(3)", "rules.py")
    path = write("interface.ranking: rules.py:hot")
    script = f"""if True:
        import sys
        from simsocial.cli import invoke
        assert invoke(["check", {str(path)!r}]) == invoke(["check", "promotion-threshold"]) == 0
        print({{"numba", "mesa", "pandas", "pyarrow", "networkx", "scipy"}} & set(sys.modules))
    """
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert "needs --allow-code" in done.stdout
    assert done.stdout.endswith("set()\n")


def test_the_schema_is_printed(capsys):
    assert invoke(["scenarios", "--schema"]) == 0
    assert "extends" in json.loads(capsys.readouterr().out)["properties"]
