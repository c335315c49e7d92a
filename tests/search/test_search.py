"""The search, on metrics whose optimum is known, and on a site whose optimum a grid gives."""

import json

import numpy as np
import pytest

from analysis.search import against_grid
from simsocial import InputError, load_scenario, open_result, report
from simsocial.cli import invoke
from simsocial.running import replication_seeds
from simsocial.scenario import catalog, dump_yaml, load_alternatives
from simsocial.scenario.search import Constraint, load_search
from simsocial.studies import search_designs
from simsocial.studies.search import selection
from simsocial.studies.search.goal import Goal, Score

X, Y = "comments.voter_chance", "comments.return_chance"
QUICK = {"trials": 10, "replications": 1, "fresh": 3, "workers": 1}


def x_of(run):
    return run.scenario.comments.voter_chance


def hill(run):
    return 2 - (x_of(run) - 0.7) ** 2 - (run.scenario.comments.return_chance - 0.3) ** 2


def luck(run):
    """Pure noise, which no two designs share."""
    return 10 + np.random.default_rng([run.seed, int(1e9 * x_of(run))]).normal()


def sloped(run):
    """Rises with x on a site of 30 users, and falls with it on one of 40."""
    return 5 + x_of(run) * (35 - run.scenario.users.count)


@pytest.fixture
def plan(bare):
    ranges = {"interface.promotion.votes": "1 to 4", "users.upcoming_share": "0.1 to 0.9"}
    return {"base": bare, "vary": ranges, "maximize": "mean_votes"}


def test_it_finds_a_known_optimum_on_the_edge_of_a_constraint(bare):
    result = search_designs(
        bare,
        vary={X: "0 to 1", Y: "0 to 0.9"},
        maximize="hill",
        constraints={"x_of": {"at_most": 0.5}},
        metrics=[hill, x_of],
        **QUICK | {"trials": 60},
    )
    assert 0.44 < result.best.values[X] <= 0.5
    assert result.best.values[Y] == pytest.approx(0.3, abs=0.1)
    assert list(result.effects["constraint"][:2]) == ["", "kept"]
    assert len(result.trials) == 61


def test_two_aims_give_designs_along_their_trade_off(bare):
    keys = {"vary": {X: "0 to 1"}, "maximize": "hill", "minimize": "x_of"}
    result = search_designs(bare, **keys, metrics=[hill, x_of], **QUICK | {"trials": 24})
    xs = [winner.values[X] for winner in result.winners.values()]
    assert len(xs) == 5
    assert xs == sorted(xs, reverse=True)
    assert 0.6 < xs[0] < 0.8
    assert xs[-1] < 0.1
    assert max(-np.diff(xs)) < 0.35
    assert "The trade-off" in report.search_page(result).html()


@pytest.mark.slow
def test_luck_in_the_search_is_not_reported_as_merit(bare):
    sizes = QUICK | {"trials": 16, "fresh": 4}
    keys = {"vary": {X: "0 to 1"}, "maximize": "luck", "metrics": [luck]}
    promised, delivered = [], []
    for seed in range(12):
        result = search_designs(bare, **keys, seed=seed, **sizes)
        promised.append(result.trials["luck"][result.best.trial + 1] - 10)
        delivered.append(result.effects["level"][0] - 10)
    assert np.mean(promised) > 0.4  # the better half of normal draws averages 0.8
    assert abs(np.mean(delivered)) < 3 / np.sqrt(12 * 4)
    purposes = ("search", "shortlist", "fresh", "settings")
    assert len({seed for each in purposes for seed in replication_seeds(1, 99, each)}) == 4 * 99


@pytest.mark.slow
def test_workers_resuming_and_repeating_change_nothing(plan, tmp_path):
    whole = search_designs(plan, **QUICK | {"trials": 14, "workers": 2})
    first = search_designs(plan, **QUICK, out=tmp_path / "s")
    longer = search_designs(plan, **QUICK | {"trials": 14}, out=tmp_path / "s")
    assert first.reused == 0
    assert longer.reused >= 11
    assert longer.outcome() == whole.outcome()
    assert search_designs(tmp_path / "s", workers=1).outcome() == whole.outcome()
    assert open_result(tmp_path / "s").findings == whole.findings
    with pytest.raises(InputError):
        search_designs(plan, minimize="mean_votes", **QUICK | {"trials": 14}, out=tmp_path / "s")


def test_a_winner_is_written_as_a_scenario_with_its_choices_and_options(plan, tmp_path):
    rule = {"kind": "formula", "score": "votes / (age + 2) ** g", "options": {"g": 1}}
    plan["design"] = {"interface.ranking": rule}
    plan["vary"] = {
        "interface.ranking.options.g": "0.1 to 3 log",
        "interface.upcoming_ranking": ["newest", {"kind": "most_voted", "window": 1}],
    }
    result = search_designs(plan, **QUICK, out=tmp_path / "s", report=report.search_page)
    written = load_scenario(tmp_path / "s/design-1.yaml", {"description": ""})
    assert written == result.best.scenario
    assert (
        written.interface.ranking.options["g"] == result.designs["interface.ranking.options.g"][0]
    )
    assert result.search.base.interface.ranking.kind == "newest"
    assert result.trials["interface.upcoming_ranking"][1:].nunique() == 2


@pytest.mark.slow
def test_a_folder_follows_the_code_that_only_the_designs_use(plan, tmp_path):
    rule = tmp_path / "rule.py"
    rule.write_text("def rank(stories):\n    return stories.votes\n")
    plan["design"] = {"interface.ranking": f"{rule}:rank"}
    asked = QUICK | {"trials": 2, "allow_code": True, "out": tmp_path / "s"}
    search_designs(plan, **asked)
    assert search_designs(plan, **asked).computed == 0
    rule.write_text("def rank(stories):\n    return -stories.votes\n")
    with pytest.raises(InputError):
        search_designs(plan, **asked)


def test_the_winner_is_tried_on_the_other_settings_and_a_flip_comes_first(bare, tmp_path):
    (tmp_path / "scenario.yaml").write_text(dump_yaml(bare))
    others = [{"users.count": 31, "stories.rate": 9}, {"users.count": 40}]
    (tmp_path / "alternatives.yaml").write_text(dump_yaml({"alternatives": others}))
    keys = {"vary": {X: "0.5 to 1"}, "maximize": "sloped", "metrics": [sloped]}
    result = search_designs(tmp_path / "scenario.yaml", {"stories.rate": 1}, **keys, **QUICK)
    rise = result.best.values[X] - result.search.base.comments.voter_chance
    assert list(result.settings["difference"]) == pytest.approx([4 * rise, -5 * rise])
    assert result.search.plan.alternatives[0] == {"users.count": 31}
    assert result.findings[0].startswith("The answer depends on what is assumed")
    assert "clearly better in 1, clearly worse in 1" in result.findings[0]
    assert "other plausible settings" in report.search_page(result).html()


def test_values_that_cannot_stand_together_are_passed_over(bare):
    base = load_scenario(bare, {"moderation.second_chance": {"min_age": 0.1, "max_age": 1.9}})
    ages = {f"moderation.second_chance.{end}_age": "0.2 to 1.8" for end in ("min", "max")}
    base = base.with_values({"moderation.second_chance.rate": 1})
    result = search_designs(base, vary=ages, maximize="mean_votes", **QUICK)
    low, high = result.best.values.values()
    assert low <= high
    assert any("trials could not be run" in each for each in result.cautions)


def test_an_aim_that_is_never_defined_is_refused(plan):
    plan["vary"] = {"interface.promotion.votes": "500 to 900"}
    with pytest.raises(InputError, match="No design that was tried gave a value"):
        search_designs(plan, minimize="time_to_promotion", **QUICK)


@pytest.mark.parametrize(
    ("bounds", "verdict"),
    [
        ({"may_fall": "2%"}, "broken"),
        ({"may_fall": "5%"}, "unsure"),
        ({"may_fall": "8%"}, "kept"),
        ({"may_rise": 0}, "kept"),
        ({"at_least": 99}, "broken"),
        ({"at_least": 80, "at_most": 95}, "unsure"),
        ({"at_least": 80, "at_most": 110}, "kept"),
    ],
)
def test_a_constraint_is_kept_or_broken_only_beyond_doubt(bounds, verdict):
    baseline = np.array([99.0, 101, 100, 100])
    design = {"m": baseline - [4, 6, 4, 6]}  # 5% less, give or take 1.8
    table = Goal({}, {"m": Constraint(**bounds)}).effects({"m": baseline}, {"d": design})
    assert table["constraint"][0] == verdict


def test_a_safe_design_wins_over_a_better_one_on_the_edge():
    def score(gain, slack, sure):
        return Score(np.array([gain]), np.array([slack]), np.array([sure]))

    scores = {0: score(9, -1, -2), 1: score(5, 0.1, -1), 2: score(3, 2, 1), 3: score(1, 3, 2)}
    assert selection.shortlist(scores, 2) == [2, 1]
    assert selection.shortlist(scores, 9) == [2, 1, 3, 0]
    assert selection.winners(scores, 1) == [2]
    crowded = {n: score(20 - n, 0.01 * n, -1) for n in range(10)} | {10: score(5, 1, -1)}
    assert 10 in selection.shortlist(crowded, 4)
    assert selection.winners({0: scores[0], 4: score(1, -0.5, -1)}, 1) == [4]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"vary": {}}, "name the keys to vary"),
        ({"vary": {"users.cont": "1 to 2"}}, "Did you mean count"),
        ({"vary": {"seed": "1 to 2"}}, "chooses the seeds"),
        ({"vary": {"users.upcoming_share": "0 to 2"}}, "at most 1"),
        ({"maximize": []}, "name a metric to raise"),
        ({"maximize": "mean_vots"}, "Did you mean mean_votes"),
        ({"minimize": "mean_votes"}, "twice"),
        ({"constraints": {"stories": {"may_fall": 2}}}, "as a percentage"),
        ({"constraints": {"stories": {}}}, "give `at_least`"),
        ({"constraints": {"storys": {"at_least": 1}}}, "Did you mean stories"),
        ({"replications": 10**9}, "over 5,000,000 runs"),
        ({"design": {"interface.ranking": "newst"}}, "Did you mean newest"),
        ({"base": "slashdot", "vary": {"interface.promotion.votes": "2 to 9"}}, "mean anything"),
    ],
)
def test_check_names_the_line_and_the_cause(keys, message, plan, tmp_path, capsys):
    (tmp_path / "s.yaml").write_text(dump_yaml(plan | keys))
    assert invoke(["check", tmp_path / "s.yaml"]) == 2
    said = capsys.readouterr().err
    assert message in said
    assert "s.yaml, line" in said


def test_constraints_can_be_given_as_options(plan, tmp_path, capsys):
    (tmp_path / "s.yaml").write_text(dump_yaml(plan | {"trials": 2, "replications": 1, "fresh": 2}))
    command = ["search", tmp_path / "s.yaml", "--workers", "1", "--out", tmp_path / "out"]
    limits = ["--constraint", "stories.at_least=1e6", "--constraint", "stories.may_fall=2%"]
    assert invoke([*command, *limits]) == 0
    assert "and at most 2% lower" in " ".join(capsys.readouterr().out.split())
    assert invoke([*command, "--constraint", "stories=3"]) == 2
    assert "stories.may_fall=2%" in capsys.readouterr().err


@pytest.mark.parametrize("name", catalog.of_kind("search"))
def test_a_bundled_search_is_valid_and_listed(name, capsys):
    assert invoke(["check", name]) == 0
    assert "valid search" in capsys.readouterr().out
    assert invoke(["scenarios", "--json"]) == 0
    assert name in json.loads(capsys.readouterr().out)["searches"]
    assert invoke(["run", name]) == 2
    assert f"simsocial search {name}" in capsys.readouterr().err


def test_the_bundled_search_brings_its_sites_settings():
    assert [*load_search("better-ranking").plan.alternatives] == load_alternatives("hacker-news")


@pytest.mark.slow
def test_it_finds_a_grids_optimum_in_a_tenth_of_the_runs():
    table, near = against_grid("gravity", searches=5, judging=100)
    grid, found = (table[table["method"] == method] for method in ("grid", "search"))
    assert near < 0.03
    assert (10 * found["runs"] <= grid["runs"].min()).all()
    assert (found["shortfall"] - 2 * found["standard_error"]).median() < 0.01
