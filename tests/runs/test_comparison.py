"""The comparison counts what it says it counts, and says when it should not be trusted."""

import dataclasses
import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import simsocial
from simsocial import compare, simulate, voting
from simsocial.report import run_figures, run_page, site_figures, thread_figures
from simsocial.studies.comparison import threads as comparison_threads
from simsocial.studies.comparison.assumptions import (
    as_the_equation_assumes,
    outside_the_equation,
    outside_the_tree_model,
)
from simsocial.studies.diagnosis import runaways


@pytest.fixture(scope="module")
def digg():
    return compare(simulate("digg-2006"))


def test_each_story_is_solved_at_table_1_and_as_measured(digg):
    stories, cohort = digg.votes.stories, digg.run.cohort
    assert stories["story"].tolist() == cohort["story"].tolist()
    for reading, parameters in [
        ("table_1", voting.Parameters()),
        ("measured", digg.votes.measured),
    ]:
        expected = voting.solve(cohort["interest"], cohort["submitter_fans"], 96, parameters)
        np.testing.assert_allclose(stories[f"{reading}_votes"], expected.votes)
    promotions = (digg.run.stories["promoted_at"] >= 48).sum()
    assert digg.votes.measured.front_speed == pytest.approx(promotions / (168 + 96) / 15)


def test_the_confusion_matrix_and_the_score_of_guessing(digg):
    stories, score = digg.votes.stories, digg.votes.scores.loc["measured"]
    equation, site = stories["measured_promoted_after"].notna(), stories["promoted_after"].notna()
    assert digg.votes.confusion().loc["promoted", "not promoted"] == (equation & ~site).sum()
    assert (score.both, score.site_only) == ((equation & site).sum(), (~equation & site).sum())
    assert score.accuracy == pytest.approx((equation == site).mean())
    assert score.guess_accuracy == pytest.approx(1 - site.mean())


def test_fans_counted_a_part_at_a_time_are_those_of_the_whole_log(digg, monkeypatch):
    votes = digg.run.votes_on(digg.run.cohort.dropna(subset="promoted_at")["story"])
    expected = votes["new_fans"].groupby(votes.groupby("story").cumcount() + 1).mean()
    monkeypatch.setattr(simsocial.site.run, "_PART", 5000)
    np.testing.assert_allclose(compare(digg.run).votes.growth.mean, expected.loc[2:46])


def test_curves_run_from_one_vote_to_the_final_count(digg):
    curves, stories = digg.votes.curves.groupby("story"), digg.votes.stories.set_index("story")
    assert len(curves) == 3 and (curves["simulated"].first() == 1).all()
    for column, final in (("simulated", "votes"), ("measured", "measured_votes")):
        ends = curves[column].last()
        np.testing.assert_allclose(ends, stories.loc[ends.index, final], rtol=1e-5)


def test_a_long_run_fits_its_first_threads_whole(digg, monkeypatch):
    monkeypatch.setattr(comparison_threads, "MOST_COMMENTS", 5000)
    threads = comparison_threads.compare_threads(digg.run)
    sizes = digg.run.cohort["comments"].head(round(threads.share * len(digg.run.cohort)))
    assert sizes.sum() - sizes.iloc[-1] < 5000 <= sizes.sum()
    assert threads.judgement.data.threads["size"].tolist() == sizes[sizes > 0].tolist()


def test_the_default_site_needs_no_caution(digg):
    assert digg.cautions == []


def test_runaway_cascades_are_named(short):
    everyone_has_ten_fans = nx.fast_gnp_random_graph(5000, 0.002, seed=1, directed=True)
    run = simulate(short({"users.count": 5000}), network=everyone_has_ten_fans)
    assert any(text.startswith("Cascades run away") for text in compare(run).cautions)


def test_a_runaway_is_a_cascade_whose_votes_replace_themselves(short):
    """With ten fans a head, that takes an interest of a tenth. A star's broadcast is none."""

    def runaway_share(graph, interest, **options):
        site = {"users.count": 5000, "stories.interest": {"kind": "fixed", "value": interest}}
        site |= {"stories.rate": 1, "interface.promotion": "none", "users.visit_rate": 60}
        run = simulate(short(site), network=graph, **options)
        spread = (run.cohort["votes_friends"] >= 20).sum()
        assert spread
        return len(runaways(run)) / spread

    ten_fans = nx.fast_gnp_random_graph(5000, 0.002, seed=1, directed=True)
    star = nx.DiGraph((fan, famous) for fan in range(10, 2000) for famous in range(10))
    assert runaway_share(ten_fans, 0.2) == runaway_share(ten_fans, 0.2, logs=False) == 1
    assert runaway_share(ten_fans, 0.06) == runaway_share(star, 0.2) == 0


def test_a_small_cohort_is_named(short):
    cautions = " ".join(compare(simulate(short({"time.duration": 2}))).cautions)
    assert "cohort is too small" in cautions and "threads are too few" in cautions


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("interface.ranking", {"kind": "hacker_news"}),
        ("interface.upcoming_ranking", {"kind": "newest", "exploration": 0.1}),
        ("interface.promotion", {"kind": "editors"}),
        ("interface.promotion", {"kind": "threshold", "fan_weight": 0}),
        ("interface.friends_page", "votes_and_comments"),
        ("interface.friends_window", 4),
        ("users.depth.whole_pages", True),
        ("users.friends_depth", {"mean": 1}),
        ("users.social_influence", 0.1),
        ("users.novelty_half_life", 10),
        ("users.classes", [{"type": simsocial.User, "share": 0.1}]),
        ("changes", [{"at": 5, "set": {"interface.promotion.votes": 20}}]),
        ("changes", [{"at": 5, "set": {"users.social_influence": 0.1}}]),
    ],
)
def test_a_lever_that_the_equation_lacks_is_named_and_can_be_taken_off(short, key, value):
    scenario = short({key: value})
    assert [lever.key for lever in outside_the_equation(scenario)] == [key]
    assert not outside_the_equation(as_the_equation_assumes(scenario))


def test_what_the_models_can_follow_is_not_named(short):
    followed = {
        "users.cycle.daily": 0.5,
        "interface.promotion.votes": 20,
        "interface.late_promotion": True,
        "changes": [{"at": 5, "set": {"users.visit_rate": 100}}],
    }
    assert outside_the_equation(short(followed)) == outside_the_tree_model(short(followed)) == []


def test_levers_reach_the_cautions(short):
    comparison = compare(simulate(short({"comments.max_depth": 1, "users.novelty_half_life": 20})))
    assert "`comments.max_depth`" in comparison.cautions[-1]
    assert any("`users.novelty_half_life`" in text for text in comparison.cautions)


@pytest.mark.parametrize(
    ("changes", "truth"),
    [
        (
            {"network.density": 0, "stories.interest.mu": -3},
            " 0% of votes came through the friends",
        ),
        ({"users.visit_rate": 0, "users.friends_rate": 0}, "No story got a vote besides"),
        ({"interface.promotion": {"kind": "none"}}, "the equation promotes no story"),
        ({"interface.promotion.votes": 1}, "(100%) reached the front page"),
        ({"comments.voter_chance": 0, "comments.reader_chance": 0}, "Nobody commented"),
        ({"users.count": 1}, "No story got a vote besides"),
        ({"users.count": 30}, "does worse than that guess"),
        ({"stories.rate": 0}, "No story was submitted"),
    ],
)
def test_degenerate_sites_are_reported_truthfully(short, changes, truth):
    comparison = compare(simulate(short(changes)))
    page = run_page(comparison)
    assert truth in " ".join([*page.findings, *comparison.against_papers])
    prose = re.sub(r'src="[^"]*"|(?s:<pre.*</pre>)', "", page.html())
    assert not re.search(r"\b(nan|inf|None)\b|–%| – ", prose)


def test_the_site_comes_first_and_far_from_the_papers_it_stands_alone(digg, short):
    assert ["equation" in text for text in digg.findings] == [False, False, False, True, False]
    ranked = compare(simulate(short({"interface.ranking": "hacker_news"})))
    page = run_page(ranked)
    assert "reached the first page" in page.findings[0]
    assert not re.search("equation|model|promot", " ".join([*page.findings, *page.cautions]))
    html = page.html()
    assert html.index(">The site<") < html.index("The rate equation assumes otherwise")


def test_a_wide_audience_counts_towards_the_equations_visits(short):
    wide = compare(simulate(short({"users.visit_rate": 100, "audience.visit_rate": 500})))
    assert wide.votes.measured.visit_rate == 600


def test_a_catalogue_is_not_compared_with_the_equation(short):
    entries = [{"interest": 0.2}, {"interest": 0.1}]
    page = run_page(
        simulate(short({"time.warmup": 0, "stories": {"rate": 0, "catalogue": entries}}))
    )
    assert "equation" not in page.html() and "submitter" not in " ".join(page.findings)


def test_a_legend_hides_no_point(digg):
    figures = (run_figures.predicted_votes, run_figures.vote_curves, run_figures.new_fans)
    others = [
        site_figures.votes_by_interest(digg.run),
        thread_figures.direct_replies(digg.threads.judgement),
    ]
    for figure in [*(draw(digg) for draw in figures), *others]:
        figure.draw_without_rendering()
        (legend,), (axes,) = figure.legends, figure.axes
        assert not legend.get_window_extent().overlaps(axes.get_window_extent())


def test_an_id_from_a_file_does_not_change_the_comparison(digg):
    renamed = digg.run.comments.assign(user=lambda table: "u" + table["user"].astype(str))
    run = dataclasses.replace(digg.run, logs={**digg.run.logs, "comments": renamed})
    pd.testing.assert_frame_equal(compare(run).threads.parameters, digg.threads.parameters)


@pytest.mark.slow
def test_cascades_run_away_on_the_slashdot_network(data):
    network = {"kind": "file", "path": data / "soc-Slashdot0902.txt.gz"}
    scenario = simsocial.load_scenario(
        "digg-2006", {"network": network, "stories.interest.mu": -6.297}
    )
    comparison = compare(simulate(scenario))
    assert 0.04 < comparison.metrics["promoted_share"] < 0.06
    assert comparison.cautions[0].startswith("Cascades run away")
