"""The two commands and their reports."""

import json
from pathlib import Path

import pandas as pd
import pytest

from simsocial import open_result, report
from simsocial.cli import invoke
from simsocial.scenario.experiment import bundled_experiments
from simsocial.studies import run_experiment, study_variance


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def as_json(capsys, *arguments):
    assert invoke([*arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_experiment_writes_its_tables_and_leads_with_the_answer(plan, write, capsys):
    printed = as_json(capsys, "experiment", write(plan), "--replications", 8, "--seed", 3)
    out = Path(printed["out"])
    runs, effects = pd.read_parquet(out / "metrics.parquet"), pd.read_csv(out / "effects.csv")
    assert {"arm", "replication", "promoted_share", "mean_votes", "vote_gini"} <= set(runs)
    assert list(effects)[:6] == ["arm", "metric", "baseline", "difference", "low", "high"]
    expected = run_experiment(plan, replications=8, seed=3, workers=1).effects["low"].tolist()
    assert [row["low"] for row in printed["effects"]] == expected
    assert effects["low"].tolist() == pytest.approx(expected)
    page = (out / "report.html").read_text(encoding="utf-8")
    assert page.index(printed["findings"][0]) < page.index("<img")
    manifest = json.loads((out / "manifest.json").read_text(encoding="utf-8"))
    assert (manifest["format"], manifest["seed"], manifest["counts"]) == (1, 3, {"replications": 8})


def test_a_scenario_with_a_change_is_an_experiment_of_one_arm(small, write, capsys):
    change = {"interface.promotion.votes": 9}
    options = ["--change", "interface.promotion.votes=9", "--replications", 3, "--out", "o"]
    printed = as_json(capsys, "experiment", site := write(small, "site.yaml"), *options)
    plan = {"base": site, "arms": {"promotion.votes=9": change}}
    expected = run_experiment(plan, replications=3, workers=1)
    assert printed["findings"] == expected.findings
    assert as_json(capsys, "experiment", "o")["findings"] == expected.findings


def test_a_folder_with_a_scenario_is_a_result_only_to_the_command_that_wrote_it(
    small, write, capsys
):
    aim = ["--tune", "stories.rate", "--target", "stories=1..", "--workers", 1]
    tuned = as_json(capsys, "calibrate", write(small, "site.yaml"), *aim, "--out", "tuned")
    assert as_json(capsys, "calibrate", "tuned")["findings"] == tuned["findings"]
    whole = as_json(capsys, "check", "tuned/scenario.yaml")["scenario"]
    assert as_json(capsys, "check", "tuned")["scenario"] == whole
    assert as_json(capsys, "run", "tuned")["out"].startswith("results/tuned-")
    change = ["--change", "interface.promotion.votes=9", "--replications", 2]
    assert as_json(capsys, "experiment", "tuned", *change)["out"].startswith("results/tuned-")


def test_a_narrow_terminal_gets_a_wide_table_in_parts_with_no_cell_broken(
    plan, write, capsys, monkeypatch
):
    printed = as_json(capsys, "experiment", write(plan))
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("COLUMNS", "80")
    assert invoke(["show", printed["out"]]) == 0
    shown, summary = capsys.readouterr().out, open_result(printed["out"]).summary
    assert all(str(cell) in shown for cell in [*summary["effect"], *summary["95% interval"]])
    assert shown.count("interest_vote_correlation") > 1


def test_raising_replications_finds_the_saved_runs_without_out(plan, write, capsys):
    plan["metrics"] = ["mean_votes"]
    as_json(capsys, "experiment", write(plan))
    assert as_json(capsys, "experiment", write(plan | {"replications": 7}))["computed"] == 2


def test_a_run_of_either_study_is_replayed_in_full(plan, small, write):
    file, scenario = write(plan), write(small, "site.yaml")
    assert invoke(["experiment", file, "--replay", "stricter:2", "--out", "a"]) == 0
    assert invoke(["variance", scenario, "--replay", "crossed:9", "--out", "b"]) == 0
    for out, expected in [
        ("a", run_experiment(file, workers=1).replay("stricter", 2)),
        ("b", study_variance(small, worlds=2, blocks=0, workers=1).replay("crossed", 9)),
    ]:
        assert pd.read_parquet(f"{out}/votes.parquet")["time"].equals(expected.votes["time"])


def test_variance_writes_its_tables(small, write, capsys):
    file = write(small, "site.yaml")
    options = ["--worlds", 3, "--blocks", 4, "--metric", "mean_votes", "--out", "out"]
    printed = as_json(capsys, "variance", file, *options)
    assert (printed["worlds"], len(printed["shares"]), printed["spread"][0]["blocks"]) == (3, 7, 4)
    assert {path.name for path in Path("out").glob("[!.]*")} == {
        *("metrics.parquet", "stories.parquet", "luck.csv", "spread.csv", "shares.csv"),
        *("manifest.json", "report.html"),
    }
    assert invoke(["variance", file, *options]) == 0
    assert "The Gini of votes" in capsys.readouterr().out


def test_failed_runs_give_exit_code_1_and_a_traceback(plan, write, capsys):
    write("def broken(run):\n    return {}['key']", "mine.py")
    command = ["experiment", write(plan), "--metric", "mine.py:broken"]
    assert invoke(command) == 2
    assert invoke([*command, "--allow-code"]) == 1
    printed = capsys.readouterr()
    assert "12 of 12 runs failed" in printed.out
    assert "line 2, in broken" in printed.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--replay", "strictr:1"], "Did you mean stricter"),
        (["--replay", "stricter"], "as in baseline:0"),
        (["--replications", 1], "at least 2"),
        (["--metric", "votes"], "no metric 'votes'"),
        (["--set", "users.cont=3"], "Did you mean count"),
    ],
)
def test_bad_options_exit_with_2(plan, write, capsys, arguments, message):
    assert invoke(["experiment", write(plan), *arguments]) == 2
    assert message in capsys.readouterr().err


def test_names_stay_text(plan, write, capsys):
    name = "=[red]<script>$x^$\x1b[2J"
    plan |= {"arms": {name: plan["arms"]["stricter"]}, "description": name}
    assert invoke(["experiment", write(plan), "--metric", "mean_votes", "--out", "out"]) == 0
    assert r"=[red]<script>$x^$\x1b[2J" in capsys.readouterr().out
    assert "<script>" not in Path("out/report.html").read_text(encoding="utf-8")
    assert not pd.read_csv("out/effects.csv")["arm"][0].startswith("=")


def test_a_response_curve_has_a_line_for_each_value_of_the_shorter_list(plan):
    plan["sweep"] = {
        "interface.friends_page": ["votes", "off"],
        "interface.upcoming_window": ["1d", "30min", "2h"],
    }
    result = run_experiment(plan, metrics=["mean_votes"], workers=1)
    (axes,) = report.response_curve(result).axes
    lines = {bars.get_label(): bars.lines[0].get_xydata() for bars in axes.containers}
    assert list(lines) == ["friends_page=votes", "friends_page=off"]
    means = result.runs.groupby("arm")["mean_votes"].mean()
    assert lines["friends_page=off"][:, 0].tolist() == [0.5, 2, 24]
    assert lines["friends_page=off"][1, 1] == pytest.approx(
        means["friends_page=off, upcoming_window=2h"]
    )


def test_a_large_grid_is_drawn_as_the_mean_along_each_key(plan):
    plan["sweep"] = {
        "interface.page_size": [1, 2, 3],
        "users.upcoming_share": [0.1, 0.5, 1],
        "interface.promotion.votes": [3, 6, 9],
    }
    result = run_experiment(plan, metrics=["mean_votes"], replications=2, workers=1)
    (bars,) = report.response_curve(result, along="users.upcoming_share").axes[0].containers
    half = result.runs[result.runs["arm"].str.contains("upcoming_share=0.5")]
    assert bars.lines[0].get_xydata()[1] == pytest.approx([0.5, half["mean_votes"].mean()])


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
@pytest.mark.parametrize(
    ("site", "finding"),
    [
        ({"stories.rate": 0}, "nothing to replay"),
        ({"users.count": 1}, "same votes in every world"),
        ({"stories.interest": {"kind": "fixed", "value": 0}}, "same votes in every world"),
        ({"interface.promotion": "none", "users.visit_rate": 0}, "0 always reached"),
    ],
)
def test_degenerate_sites_are_reported_truthfully(small, site, finding):
    options = {"metrics": ["promoted_share", "time_to_promotion"], "workers": 1}
    variance = study_variance(small, site, worlds=3, blocks=4, **options)
    sweep = {"base": small, "set": site, "sweep": {"interface.upcoming_window": [12, 24]}}
    experiment = run_experiment(sweep, replications=2, **options)
    assert finding in report.variance_page(variance).html()
    page = report.experiment_page(experiment).html()
    assert "Too few pairs" in page or "No arm changes any of the metrics" in page
    assert "some leave a metric undefined" in page
    for result in (variance, experiment):
        assert "nan" not in repr(result).lower()
        assert result._repr_html_().startswith("<ul><li>")


@pytest.mark.slow
@pytest.mark.parametrize("name", bundled_experiments())
def test_a_bundled_experiment_finds_an_effect_on_its_first_metric(name):
    result = run_experiment(name, {"time.duration": "2d"}, replications=10, alternatives=False)
    first = result.effects[result.effects["metric"] == result.metrics[0].name]
    assert first["significant"].any()
    assert result.failures.empty
