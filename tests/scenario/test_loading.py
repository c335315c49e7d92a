"""Files, `extends`, overrides and timed changes give the values that they should."""

import datetime
import json
import math
import pickle

import numpy as np
import pytest

from simsocial import InputError, Scenario, load_scenario
from simsocial.scenario import catalog, dump_yaml, parse_settings
from simsocial.scenario.code import resolve
from simsocial.scenario.users import Cycle


def value_at(scenario, key):
    data = scenario.to_data()
    for word in key.split("."):
        data = data[int(word) if isinstance(data, list) else word]
    return data


@pytest.mark.parametrize("name", catalog.bundled())
def test_each_bundled_scenario_is_described_and_survives_yaml_json_and_pickle(name, write):
    scenario = load_scenario(name)
    assert scenario.description
    assert load_scenario(write(dump_yaml(scenario))) == scenario
    assert load_scenario(json.loads(json.dumps(scenario.to_data()))) == scenario
    assert pickle.loads(pickle.dumps(scenario)) == scenario


def test_the_defaults_are_digg_2006():
    assert load_scenario("digg-2006", {"description": ""}) == Scenario()


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("users.count", "70_000", 70_000),
        ("users.count", "7e4", 70_000),
        ("users.count", '"123"', 123),
        ("users.count", "010", 10),
        ("users.upcoming_share", "1e-3", 0.001),
        ("users.upcoming_share", "25 %", 0.25),
        ("users.visit_rate", "1.250", 1.25),
        ("users.visit_rate", "2400/d", 100),
        ("users.visit_rate", "48 per day", 2),
        ("time.warmup", "48 h", 48),
        ("time.warmup", "2 Days", 48),
        ("time.warmup", "1d 12h", 36),
        ("time.warmup", "90min", 1.5),
        ("time.warmup", "1e1h", 10),
        ("time.warmup", "1 week", 168),
        ("interface.friends_page", "off", "off"),
        ("interface.late_promotion", "yes", True),
        ("description", "2006-05-01", "2006-05-01"),
    ],
)
def test_a_spelling_means_the_same_in_a_file_and_on_the_command_line(key, text, value, write):
    assert value_at(load_scenario(write(f"{key}: {text}")), key) == value
    assert value_at(load_scenario({}, parse_settings([f"{key}={text}"])), key) == value


def test_python_values_are_taken():
    values = {"users.count": np.int64(5), "time.warmup": datetime.timedelta(days=1)}
    scenario = load_scenario({}, values | {"stories.rate": np.float32(2)})
    assert (scenario.users.count, scenario.time.warmup, scenario.stories.rate) == (5, 24, 2)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_line_endings_and_byte_order_marks(ending, encoding, write):
    text = ending.join(["description: Menéame", "users:", "  count: 5"])
    scenario = load_scenario(write(text.encode(encoding)))
    assert (scenario.description, scenario.users.count) == ("Menéame", 5)


def test_ids_stay_as_written(write):
    path = write("users: {classes: [{type: 'a:B', ids: [007, 7, NA, 1234567890123456789]}]}")
    scenario = load_scenario(path)
    assert scenario.users.classes[0].ids == ("007", 7, "NA", 1234567890123456789)
    assert load_scenario(write(dump_yaml(scenario))) == scenario


def test_mappings_merge_and_another_kind_replaces(write):
    write(
        """
        description: the parent
        users: {count: 10, depth: {mean: 2}}
        interface:
          ranking: {kind: hacker_news, gravity: 1, refresh: 1h}
          upcoming_ranking: {kind: hacker_news, gravity: 1, refresh: 1h}
        """,
        "parent.yaml",
    )
    child = write(
        """
        extends: parent.yaml
        users: {depth: {shape: 3}}
        time:
        interface:
          ranking: {exploration: 0.5}
          upcoming_ranking: reddit_hot
        """
    )
    scenario = load_scenario(child)
    users, interface = scenario.users, scenario.interface
    assert (users.count, users.depth.mean, users.depth.shape) == (10, 2, 3)
    assert (interface.ranking.gravity, interface.ranking.exploration) == (1, 0.5)
    assert (interface.upcoming_ranking.kind, interface.upcoming_ranking.refresh) == (
        "reddit_hot",
        1 / 6,
    )
    assert scenario.description == ""


@pytest.mark.parametrize("order", [1, -1])
def test_the_order_of_overrides_changes_nothing(order):
    values = {
        "comments.tree": "slashdot",
        "comments.tree.beta": 2,
        "interface.ranking.kind": "most_voted",
        "interface.ranking.window": "12h",
    }
    scenario = load_scenario("digg-2006", dict(list(values.items())[::order]))
    assert (scenario.comments.tree.alpha_root, scenario.comments.tree.beta) == (0.734, 2)
    assert scenario.interface.ranking.window == 12


def test_overrides_reach_into_lists_and_leave_the_original_alone():
    planted = [{"at": 1, "interest": 0.1}, {"at": 2, "interest": 0.2}]
    before = load_scenario({"stories.planted": planted})
    after = before.with_values({"stories.planted.1.interest": 0.9})
    assert [story.interest for story in after.stories.planted] == [0.1, 0.9]
    assert before.stories.planted[1].interest == planted[1]["interest"] == 0.2


def test_a_function_stands_for_a_custom_rule_and_takes_its_own_options():
    first = Scenario().with_values({"interface.ranking": min, "interface.ranking.options.kind": 1})
    second = first.with_values({"interface.ranking.options": {"a.b": 2}})
    assert second.interface.ranking.options == {"kind": 1, "a.b": 2}
    third = second.with_values({"interface.ranking": max})
    assert (third.interface.ranking.function, third.interface.ranking.options) == (max, {})
    assert value_at(third, "interface.ranking.function") == "builtins:max"


def test_options_can_be_arrays():
    weights = {"interface.ranking.options.weights": np.arange(2)}
    scenario = load_scenario({"interface.ranking": min, **weights}, weights)
    assert value_at(scenario, "interface.ranking.options") == {"weights": [0, 1]}


def test_anchors_and_merge_keys(write):
    path = write("users: {depth: &deep {mean: 2, shape: 3}, friends_depth: {<<: *deep, mean: 4}}")
    depth = load_scenario(path).users.friends_depth
    assert (depth.mean, depth.shape) == (4, 3)


def test_files_are_relative_to_the_file_that_names_them(write, tmp_path, monkeypatch):
    write(
        """
        network: {kind: file, path: fans.csv}
        changes: [{at: 1, set: {interface.ranking: "rules.py:hot"}}]
        """,
        "base/parent.yaml",
    )
    child = write("extends: base/parent.yaml\nusers.classes: [{type: 'own.py:Bot', share: 1}]")
    monkeypatch.chdir(tmp_path / "base")
    names = ["base/fans.csv", "base/rules.py", "own.py"]
    assert load_scenario(child).files() == [tmp_path / name for name in names]
    overridden = load_scenario(child, parse_settings(["network.path=other.csv"]))
    assert overridden.network.path == tmp_path / "base/other.csv"


def test_a_bundled_name_wins_over_a_folder_of_results(tmp_path, monkeypatch):
    (tmp_path / "digg-2006").mkdir()
    monkeypatch.chdir(tmp_path)
    assert load_scenario("digg-2006").users.count == 70_000


def test_timed_changes_add_up_in_order_of_time():
    changes = [
        {"at": "2d", "set": {"interface.promotion.votes": 60}},
        {"at": "1d", "set": {"users": {"visit_rate": 5}}},
        {"at": 48, "set": {"comments.tree": "slashdot"}},
        {"at": 0, "set": {"stories.rate": 1}},
    ]
    phases = load_scenario({"changes": changes}).phases()
    assert [
        (
            at,
            s.stories.rate,
            s.users.visit_rate,
            s.interface.promotion.votes,
            s.comments.tree.alpha_root,
        )
        for at, s in phases
    ] == [(0, 1, 600, 40, 0.856), (24, 1, 5, 40, 0.856), (48, 1, 5, 60, 0.734)]


def test_a_cycle_keeps_the_weeks_total():
    hourly = Cycle(daily=0.5, peak_hour=20.5, weekend=0.3).hourly()
    assert math.fsum(hourly) == pytest.approx(168)
    assert hourly[20] / hourly[8] == pytest.approx(3)
    assert hourly[5 * 24] / hourly[4 * 24] == pytest.approx(0.7)


def test_code_runs_only_when_allowed_and_again_after_an_edit(write, tmp_path):
    mark = tmp_path / "ran"
    path = write(f"open({str(mark)!r}, 'w').close()\ndef hot(): return 1", "rules.py")
    scenario = load_scenario(write("interface.ranking: rules.py:hot"))
    with pytest.raises(InputError, match="--allow-code"):
        resolve(scenario.interface.ranking.function)
    assert not mark.exists()
    hot = resolve(scenario.interface.ranking.function, allow_code=True)
    assert hot() == 1
    assert resolve(f"{path}:hot", True) is hot
    write("def hot(): return 2", "rules.py")
    assert resolve(f"{path}:hot", True)() == 2
    assert resolve("math:sqrt", True) is resolve(math.sqrt) is math.sqrt


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("math:sqrtt", "Did you mean sqrt"),
        ("math:pi", "not a function or class"),
        ("no_such_rules:hot", "file.py:name"),
        ("no_such_rules.py:hot", "cannot be read"),
    ],
)
def test_code_that_is_not_there(code, message):
    with pytest.raises(InputError, match=message):
        resolve(code, allow_code=True)
