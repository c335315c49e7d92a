"""What the explorer can be opened on."""

import tarfile
from pathlib import Path

import pytest

import simsocial
from simsocial import InputError, studies
from simsocial.explorer.opening import open_source
from simsocial.explorer.state import State
from simsocial.scenario.experiment import bundled_experiments, load_experiment
from tests.explorer.sites import VOTES, typed


def opened(source, overrides=None):
    opening = open_source(source, overrides)
    state = State.of(opening, opening.entries)
    assert not state.errors
    return state.plan


def test_a_fitted_site_brings_its_other_settings(site_file, tmp_path):
    (tmp_path / "scenario.yaml").write_text(site_file.read_text())
    (tmp_path / "alternatives.yaml").write_text("alternatives: [{users.visit_rate: 77}]")
    for source in (tmp_path, tmp_path / "scenario.yaml"):
        plan = opened(source)
        assert plan.name == tmp_path.name
        assert plan.experiment.scenarios(1)["baseline"].users.visit_rate == 77


@pytest.mark.slow
def test_a_stored_run_and_a_stored_study_give_their_site(site_file, tmp_path):
    site = simsocial.load_scenario(site_file, {"users.count": 300})
    simsocial.save_run(simsocial.simulate(site), tmp_path / "run")
    studies.study_variance(site, worlds=2, blocks=0, workers=1, out=tmp_path / "variance")
    for source in ("run", "run/manifest.json", "variance"):
        plan = opened(tmp_path / source)
        assert (plan.baseline, plan.name) == (site, source.partition("/")[0])


@pytest.mark.slow
def test_a_stored_experiment_comes_back_with_its_designs_and_its_numbers(site_file, tmp_path):
    keys = {"base": str(site_file), "arms": {"strict": {VOTES: 9}}, "replications": 3, "seed": 5}
    keys |= {"sweep": {"interface.ranking": ["random", "reddit_hot"]}, "metrics": ["mean_votes"]}
    keys |= {"uncertain": {"users.visit_rate": "30 to 50"}, "draws": 2}
    stored = studies.run_experiment(keys, workers=1, out=tmp_path / "stored")
    again = studies.run_experiment(opened(tmp_path / "stored").experiment, workers=1)
    assert again.effects.equals(stored.effects)


def test_the_first_releases_folders_open_or_say_that_they_hold_no_site(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "runs/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    outcomes = {}
    for manifest in tmp_path.rglob("manifest.json"):
        kind = simsocial.results.read_manifest(manifest)["kind"]
        try:
            outcomes[kind] = opened(manifest.parent).name
        except InputError as error:
            outcomes[kind] = str(error)
            assert "holds no site" in str(error)
    assert all("holds no site" not in outcomes[kind] for kind in ("run", "experiment", "variance"))


@pytest.mark.parametrize("name", bundled_experiments())
def test_a_bundled_experiment_opens_with_its_arms(name):
    assert opened(name).experiment.scenarios() == load_experiment(name).scenarios()


def test_the_pages_own_download_opens_as_it_was(state, tmp_path):
    before = typed(typed(state, VOTES, "9").kept("strict"), "interface.ranking.kind", "formula")
    before = before.edited({"sweep.interface.page_size": "5, 9", "both.time.duration": "1d"})
    (file := tmp_path / "what-if.yaml").write_text(before.plan.to_yaml(), encoding="utf-8")
    assert opened(file).experiment.scenarios() == before.plan.experiment.scenarios()


def test_a_site_that_is_too_large_can_be_made_smaller():
    with pytest.raises(InputError, match=r"Too large to explore.*--set"):
        open_source("digg-full-size")
    assert opened("digg-2006", {"users.count": 500}).baseline.users.count == 500
