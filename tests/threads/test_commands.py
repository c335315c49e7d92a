"""`simsocial grow` and `simsocial fit threads`, and the four sites' scenarios."""

import json

import pandas as pd
import pytest

import simsocial
from simsocial import threads
from simsocial.cli import invoke
from simsocial.scenario.trees import MEAN_SIZES
from tests.threads import formats


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line):
        assert invoke([*line.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_from_grown_threads_to_a_fit_to_a_scenario(command, tmp_path):
    grown = command("grow barrapunto --threads 400 --size 50 --csv --out grown")
    assert (grown["threads"], grown["comments"]) == (400, 20_000)
    found = command("fit threads grown --model biased --model unbiased --bootstrap 20 --out fit")
    fit = threads.fit(threads.grow([50] * 400, "barrapunto"))
    assert found["best"] == "biased"
    assert found["fits"]["biased"]["params"] == pytest.approx(fit.params)
    assert len(pd.read_csv(tmp_path / "fit/bootstrap.csv")) == 3
    again = command("grow fit/scenario.yaml --like grown --out again")
    assert again["tree"].pop("kind") == "biased"
    assert again["tree"] == pytest.approx(fit.params, rel=1e-5)
    assert again["comments"] == 20_000


def test_baselines_are_fitted_and_written(command, tmp_path):
    forest = threads.Baseline("galton_watson", dict(mean=0.8, dispersion=1)).grow(300)
    forest.to_frame().to_csv("a.csv")
    found = command("fit threads a.csv --model biased --baselines --out fit")
    assert [row["model"] for row in found["baselines"]] == ["data", *threads.BASELINES]
    written = pd.read_csv(tmp_path / "fit/baseline_parameters.csv", index_col=[0, 1])["estimate"]
    assert written["galton_watson"].to_dict() == pytest.approx(threads.fit_baseline(forest).params)
    assert "stopping_t_model" in (tmp_path / "fit/report.html").read_text()


def test_both_commands_read_a_folder_of_json_and_say_that_it_is_incomplete(command, tmp_path):
    (tmp_path / "saved").mkdir()
    for story in formats.stories(threads.grow([20] * 10, "slashdot")):
        text = json.dumps({"thread": formats.thread_view(story, depth=2)})
        (tmp_path / f"saved/{story.id}.json").write_text(text, "utf-16")
    found = command("fit threads saved --encoding utf-16 --model biased --out fit")
    assert found["cautions"][0].startswith("The threads are incomplete")
    grown = command("grow slashdot --like saved --encoding utf-16 --out grown")
    assert grown["comments"] == found["comments"] < 200
    assert "incomplete" in " ".join(grown["cautions"])


def test_names_of_groups_stay_text(command, tmp_path):
    names = ["<script>alert(1)</script>", "=SUM(A1)", "$x^$"]
    frame = threads.grow([20] * 90, "slashdot").to_frame()
    frame.assign(topic=[names[story % 3] for story in frame["story"]]).to_csv("a.csv")
    found = command("fit threads a.csv --model biased --least-threads 30 --export --out fit")
    assert {row["group"] for row in found["groups"]} == set(names)
    assert "<script>alert" not in (tmp_path / "fit/report.html").read_text()
    assert "\n=SUM" not in (tmp_path / "fit/groups.csv").read_text()
    assert set(threads.read("fit").groups) == set(names)


@pytest.mark.parametrize("vectors", [[[0]], [[0] * 5] * 9, [range(6)] * 9])
def test_degenerate_threads_get_a_truthful_report_and_no_scenario(command, vectors, tmp_path):
    threads.Forest.from_parents(vectors).to_frame().to_csv("a.csv")
    found = command("fit threads a.csv --baselines --out fit")
    assert "cannot identify" in found["cautions"][0]
    assert "cannot identify" in (tmp_path / "fit/report.html").read_text()
    assert not (tmp_path / "fit/scenario.yaml").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit threads missing.csv", "missing.csv"),
        ("fit threads a.csv --model novel", "Did you mean novelty"),
        ("fit threads a.csv --model reciprocity", "no authors"),
        ("fit threads a.csv --held-out nan", "not nan"),
        ("fit threads empty.csv", "no comments"),
        ("grow slashdot --threads 1000000000000", "GB of memory"),
        ("grow slashdot --size 3 --like a.csv", "--like"),
    ],
)
def test_bad_input_exits_with_two(line, message, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    threads.grow([5], "slashdot").to_frame().to_csv("a.csv")
    (tmp_path / "empty.csv").write_text("id,parent\n")
    assert invoke(line.split()) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("site", MEAN_SIZES)
def test_each_sites_scenario_has_the_papers_parameters_and_mean_size(site):
    run = simsocial.simulate(simsocial.load_scenario(site))
    sizes = run.cohort["comments"]
    assert sizes[sizes > 0].mean() == pytest.approx(MEAN_SIZES[site], rel=0.1)
    assert (threads.fit(threads.read(run)).against(site)["z"].abs() < 4).all()
