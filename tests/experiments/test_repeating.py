"""Stored experiments: repeated from their manifests, and never left with parts of another."""

import networkx as nx
import pytest
from pandas.testing import assert_frame_equal

from simsocial import InputError, report
from simsocial.cli import invoke
from simsocial.studies import run_experiment

MINE = "def most(run):\n    return run.cohort['votes'].max()\n"


def test_a_manifest_alone_repeats_an_experiment(plan, write, edges, tmp_path):
    write(MINE, "mine.py")
    plan |= {
        "set": {"network": {"kind": "file", "path": edges.name}},
        "sweep": {"users.visit_rate": ["10/h", "30/h"]},
        "metrics": ["mean_votes", "mine.py:most"],
    }
    file, options = write(plan), {"allow_code": True, "workers": 1}
    first = run_experiment(file, {"stories.rate": 3}, seed=5, out=tmp_path / "a", **options)
    file.unlink()
    manifest = (tmp_path / "a" / "manifest.json").rename(tmp_path / "manifest.json")
    again = run_experiment(manifest, **options)
    assert_frame_equal(again.effects, first.effects, check_exact=True)
    assert again.experiment.name == "what-if"

    edges.write_text(edges.read_text() + "u1,u299\n")
    assert invoke(["experiment", manifest, "--allow-code", "--out", tmp_path / "b"]) == 2


def test_metrics_and_a_network_from_python_are_not_forgotten(plan, tmp_path):
    graph, out = nx.star_graph(50), tmp_path / "out"
    first = run_experiment(plan, metrics=["mean_views"], network=graph, workers=1, out=out)
    assert_frame_equal(run_experiment(out, network=graph, workers=1).effects, first.effects)
    with pytest.raises(InputError, match="given from Python"):
        run_experiment(out)


def test_a_larger_result_does_not_keep_the_old_report(plan, tmp_path):
    out = tmp_path / "out"
    run_experiment(plan, metrics=["mean_votes"], workers=1, out=out, report=report.experiment_page)
    (out / "notes.txt").write_text("mine")
    run_experiment(plan, metrics=["mean_votes"], replications=8, workers=1, out=out)
    assert (out / "notes.txt").exists() and not (out / "report.html").exists()
