"""Controls, edits and the address, with no simulation."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simsocial import InputError, load_scenario
from simsocial.explorer import controls as module
from simsocial.explorer.controls import FIRST, controls_of, shown
from simsocial.explorer.opening import NEW, open_source, with_bundled
from simsocial.explorer.state import State, address, read_address
from simsocial.explorer.views import panel
from simsocial.scenario import Scenario
from simsocial.scenario.experiment import load_experiment
from simsocial.scenario.keys import all_keys
from tests.explorer.sites import RANKING, SCORE, VOTES, typed


def keys_shown(state, search=""):
    return [control.key for control in shown(controls_of(state), search)]


def test_a_control_has_the_schemas_description_unit_and_limits(state):
    found = controls_of(state)
    window, share = found["interface.upcoming_window"], found["users.upcoming_share"]
    assert (window.value, window.allows) == ("12h", "time, such as 30min or 2d, ≥ 0")
    assert share.help == "The chance that a visitor goes on to the upcoming list."
    assert (share.allows, share.slider[:2]) == ("chance, 0 to 1", (0, 1))
    assert "formula" in found[RANKING].choices
    assert "custom" not in found[RANKING].choices


def test_a_new_key_gets_a_control_by_itself(state, monkeypatch):
    lever = {"type": "number", "minimum": 0, "maximum": 2, "description": "Shiny <things>."}
    monkeypatch.setitem(module.STRICT["$defs"]["Interface"]["properties"], "glitter", lever)
    assert keys_shown(state, "shiny") == ["interface.glitter"]
    assert "Shiny &lt;things&gt;." in panel.regions(state, {}, "glitter", "", "")["controls"]


def test_the_first_controls_exist_and_those_with_no_use_here_stand_back(state):
    assert set(FIRST) <= {".".join(key) for key in all_keys(Scenario)}
    assert keys_shown(state)[:3] == [RANKING, "interface.promotion.kind", VOTES]
    lonely = State.of(open_source("hacker-news"), {})
    assert "interface.promotion.fan_weight" not in keys_shown(lonely)
    assert controls_of(lonely)["interface.promotion.fan_weight"].idle == "nobody has a fan"


def test_every_choice_of_every_control_is_taken_or_refused_beside_a_control(state):
    for key, control in controls_of(state).items():
        for choice in control.choices:
            after = typed(state, key, choice)
            beside = {it.entry for it in shown(controls_of(after), "") if it.error}
            assert beside == after.refused.keys(), (key, choice)
            assert bool(after.written) == (choice != control.value), (key, choice)


def test_a_bad_value_gets_a_files_message_and_loses_nothing(state, site_file):
    good = typed(state, VOTES, "9", "interface.page_size", "10")
    bad = typed(good, VOTES, "1,000")
    with pytest.raises(InputError) as in_a_file:
        load_scenario(site_file, {VOTES: "1,000"})
    control = controls_of(bad)[VOTES]
    assert (control.value, control.error) == ("1,000", str(in_a_file.value))
    assert bad.plan.keys == good.plan.keys
    assert "Still using <b>9</b>" in panel.regions(bad, {}, "", "", "")["controls"]
    later = typed(bad, "interface.page_size", "20")
    assert later.plan.edited.interface.page_size == 20
    assert controls_of(later)[VOTES].value == "1,000"
    assert not typed(later, VOTES, "8").errors


def test_a_refused_value_comes_into_force_once_it_can(state):
    waiting = typed(state, "interface.scores", "hidden")
    assert "no reader is moved by a score" in controls_of(waiting)["interface.scores"].error
    both = typed(waiting, "users.herding", "0.5").moved("new.users.herding")
    assert both.entries == {"both.users.herding": "0.5", "new.interface.scores": "hidden"}
    assert both.plan.baseline.users.herding == 0.5
    undone = both.edited(without=["both.users.herding"])
    assert (undone.entries, undone.refused) == ({}, waiting.refused)


def test_a_kind_brings_its_own_controls_and_takes_them_away(state):
    ranked = typed(state, RANKING, "hacker_news", "interface.ranking.gravity", "1.4")
    assert ranked.plan.edited.interface.ranking.gravity == 1.4
    formula = typed(ranked, RANKING, "formula", SCORE, "votes / (age + k)")
    assert "interface.ranking.gravity" not in controls_of(formula)
    assert "there is no fact k" in controls_of(formula)[SCORE].error
    formula = typed(formula, "interface.ranking.options", "{k: 2}")
    assert not formula.refused
    assert controls_of(formula)["interface.ranking.options.k"].slider
    assert not typed(formula, RANKING, "newest").written


def test_a_kind_that_needs_a_value_shows_where_to_type_it(state):
    fixed = typed(state, "stories.interest.kind", "fixed")
    assert "stories.interest.value" in keys_shown(fixed)
    assert typed(fixed, "stories.interest.value", "5%").plan.edited.stories.interest.value == 0.05


def test_time_changes_in_every_design_and_a_blank_is_none(state):
    longer = typed(state, "time.duration", "3d", "users.novelty_half_life", "6h")
    assert longer.plan.baseline.time.duration == 72
    assert typed(longer, "users.novelty_half_life", "").entries == {"both.time.duration": "3d"}


def test_lengthening_can_be_turned_off(state):
    assert state.plan.experiment.free_keys
    assert not state.edited({"lengthen": "no"}).plan.experiment.free_keys


def test_lengthening_that_a_file_turned_off_shows_so_and_can_be_turned_on(site_file):
    state = State.of(open_source({"base": str(site_file), "arms": {"a": {}}, "lengthen": []}), {})
    assert 'data-name="lengthen" data-value="no"' in panel.regions(state, {}, "", "", "")["tools"]
    assert state.edited({"lengthen": "yes"}).plan.experiment.free_keys


def test_a_design_can_have_the_sites_own_value_where_the_baseline_has_another(state):
    both = state.edited({f"both.{VOTES}": "3", f"new.{VOTES}": "9"})
    assert controls_of(both)[VOTES].original == "3"
    assert typed(both, VOTES, "6").plan.edited.interface.promotion.votes == 6


def test_a_slider_keeps_its_range_as_it_moves(state):
    before, after = (controls_of(it)[VOTES].slider for it in (state, typed(state, VOTES, "15")))
    assert after == (*before[:3], 15)


def test_designs_are_kept_compared_and_reopened(state):
    kept = typed(typed(state, VOTES, "9").kept("strict, 1.0"), VOTES, "3")
    assert list(kept.plan.experiment.arms) == ["baseline", NEW, "strict, 1.0"]
    for name in ("strict, 1.0", "Baseline", NEW):
        with pytest.raises(InputError, match="name"):
            kept.kept(name)
    with pytest.raises(InputError, match="not lost"):
        kept.reopened("kept.strict, 1.0")
    again = kept.kept("lax").reopened("kept.strict, 1.0")
    assert again.entries == {f"new.{VOTES}": "9", "kept.lax": json.dumps({VOTES: "3"})}


def test_a_sweep_lies_on_the_new_design(state):
    swept = typed(state, RANKING, "hacker_news").edited({"sweep.interface.ranking.gravity": "1, 2"})
    arms = [arm.scenario.interface.ranking for arm in swept.plan.experiment.arms.values()]
    assert [each.gravity for each in arms[1:]] == [1.8, 1, 2]


def test_the_address_brings_back_all_that_was_typed(state, opening):
    before = typed(typed(state, VOTES, "9").kept("a&b=c é#"), VOTES, "3", VOTES, "many")
    before = before.edited({"doubt.users.visit_rate": "30 to 50", "metric": "vote_gini"})
    after, view = read_address(address(before, {"hour": "20"}), {opening.name: opening})
    assert (after.entries, after.refused, after.errors) == (
        before.entries,
        before.refused,
        before.errors,
    )
    assert view["hour"] == "20"


def test_an_address_for_another_site_is_not_shown_on_this_one(opening, site_file):
    for site in ("elsewhere", site_file):
        with pytest.raises(InputError, match="was started on “small”"):
            read_address(f"?site={site}", {opening.name: opening})


@pytest.mark.parametrize(
    "entries",
    [
        {"new.interface.ranking": "mine.py:score"},
        {"new.interface.ranking": "{kind: custom, function: 'mine:score'}"},
        {"new.users.vote_chance": "mine:chance"},
        {"both.users.classes": "[{type: 'mine:Bot', share: 0.1}]"},
        {"both.network": "{kind: file, path: fans.csv}"},
        {"new.changes": "[{at: 1, set: {interface.ranking: 'mine:score'}}]"},
        {"new.variables": "{x: {on_vote: 'mine:count'}}"},
        {"kept.x": json.dumps({"interface.promotion": "mine:promote"})},
        {"sweep.interface.ranking": "newest, 'mine:score'"},
        {"doubt.interface.ranking": "[newest, 'mine:score']"},
    ],
    ids=str,
)
def test_the_page_cannot_name_a_file_or_code(state, entries):
    after = state.edited(entries)
    assert not after.entries
    assert "cannot name a file or Python code" in next(iter(after.errors.values()))


@pytest.mark.parametrize("entries", [{"metric": "mine.py:most"}, {"both.extends": "reddit"}])
def test_nor_can_it_by_a_metric_or_a_parent(state, entries):
    assert state.edited(entries).errors.keys() == entries.keys()


def test_a_scenarios_own_code_takes_numbers_but_no_text_from_the_page():
    rule = {"kind": "custom", "function": "mine:score", "options": {"power": 1, "log": "a.txt"}}
    state = State.of(open_source({"interface.ranking": rule}), {})
    assert not typed(state, "interface.ranking.options.power", "2", VOTES, "9").errors
    for key, text in [
        ("interface.ranking.options.log", "b.txt"),
        ("interface.upcoming_ranking", "mine:score"),
    ]:
        assert "cannot name a file" in typed(state, key, text).errors[f"new.{key}"]


@pytest.mark.parametrize(
    ("name", "text", "what"),
    [
        ("new.users.count", "50_000_000", "50 million users"),
        ("both.time.duration", "50y", "hours"),
        ("new.stories.rate", "1e6", "stories"),
        ("new.users.visit_rate", "1e8", "visits"),
        ("new.audience", "{visit_rate: 1e9, size: 1e9}", "votes"),
        ("new.network", "{kind: networkx, generator: complete_graph, options: {n: 5000}}", "links"),
        ("new.changes", "[{at: 1, set: {users.visit_rate: 1e8}}]", "visits"),
        ("doubt.users.count", "1000 to 9_000_000", "users"),
        (f"sweep.{VOTES}", ", ".join(map(str, range(2, 99))), "97 designs"),
        ("pairs", "5000", "pairs"),
    ],
)
def test_what_is_too_large_is_refused_before_any_run(state, name, text, what):
    error = state.edited({name: text}).errors[name]
    assert error.startswith("Too large to explore")
    assert what in error


def test_the_bundled_sites_that_can_be_explored_are_offered(opening):
    names = list(with_bundled(opening))
    assert names[0] == "small"
    assert {"digg-2006", "hacker-news", "reddit", "musiclab"} <= set(names)
    assert not {"digg-full-size", "voting-ring"} & set(names)


@pytest.mark.parametrize("site", ["hacker-news", "own"])
def test_the_download_loads_as_the_same_experiment(site, opening, tmp_path):
    state = State.of(opening if site == "own" else open_source(site), {"pairs": "7"})
    state = typed(typed(state, VOTES, "9").kept("1.50"), RANKING, "formula", "time.duration", "30h")
    (file := tmp_path / "x.yaml").write_text(state.plan.to_yaml(), encoding="utf-8")
    loaded, ours = load_experiment(file), state.plan.experiment
    assert (loaded.seed, loaded.free_keys, loaded.plan.replications) == (
        ours.seed,
        ours.free_keys,
        7,
    )
    assert bool(ours.doubt.others) == (site == "hacker-news")
    for setting in range(len(ours.doubt.others) + 1):
        assert loaded.scenarios(setting) == ours.scenarios(setting)


KEYS = sorted({".".join(key) for key in all_keys(Scenario)})
TEXTS = [
    "",
    "0",
    "-1",
    "2.5",
    "1e300",
    "null",
    "{}",
    "[]",
    "[1, 2]",
    "{a: 1}",
    "1 to 2",
    "x",
    "*",
    "true",
]


@pytest.mark.slow
@settings(max_examples=300)
@given(
    st.dictionaries(
        st.tuples(
            st.sampled_from(["new", "both", "sweep", "doubt", "kept"]), st.sampled_from(KEYS)
        ).map(".".join),
        st.sampled_from(TEXTS) | st.text(st.characters(categories=["L", "N", "P"]), max_size=6),
        max_size=3,
    )
)
def test_any_address_opens_with_each_entry_in_force_or_refused(opening, entries):
    state = State.of(opening, entries)
    assert state.written == entries
    assert state.errors.keys() == state.refused.keys()
    html = "".join(panel.regions(state, {}, "", "", "").values())
    assert html.count('class="error"') == len(state.refused)
