"""Each step from the equation to the site adds one thing, and nothing where it is absent."""

from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from simsocial import load_scenario, networks, simulate, voting
from simsocial.report import gap_page
from simsocial.studies import explain_gap
from simsocial.studies.gap.network import spread

COPIES = 4000
FAR = 4  # standard errors


def copies(interest, submitter=0):
    values = {"interest": interest, "fan_interest": interest, "submitted_at": 30.0}
    story = {"story": np.arange(COPIES), "submitter": submitter, "submitter_fans": 0}
    return pd.DataFrame(story | values)


def errors_apart(one, other):
    return abs(one.mean() - other.mean()) / np.hypot(one.std(), other.std()) * len(one) ** 0.5


@pytest.mark.parametrize("daily", [0, 0.8])
def test_with_no_links_the_network_step_is_the_random_process_with_no_fans(daily):
    scenario = load_scenario(
        "digg-2006", {"users.cycle.daily": daily, "interface.promotion.votes": 8}
    )
    parameters = voting.Parameters.from_scenario(scenario).replace(fan_scale=0)
    alone = networks.from_networkx(nx.empty_graph(100))
    votes, ages = spread(copies(0.2), scenario, alone, parameters, seed=1)

    def process(interest):
        return voting.sample(interest, 0, 96, parameters, replications=COPIES, submitted_at=30)

    right, wrong = process(0.2), process(0.22)
    assert 0.2 < right.promoted_share < 0.8
    assert errors_apart(np.isnan(ages), np.isnan(right.promoted_at)) < FAR
    assert errors_apart(votes, right.votes) < FAR < errors_apart(votes, wrong.votes)


def test_a_fan_of_several_voters_decides_once():
    """If all follow all, the submitter tells everyone, and later voters have nobody to tell."""
    everyone = networks.from_networkx(nx.complete_graph(101))
    parameters = voting.Parameters(visit_rate=0)
    votes, _ = spread(copies(0.3), load_scenario("digg-2006"), everyone, parameters, seed=1)
    assert abs(votes.mean() - (1 + 100 * 0.3)) < FAR * (100 * 0.3 * 0.7 / COPIES) ** 0.5


def relative_change(gap, step):
    row = gap.changes.set_index(["step", "metric"]).loc[step, "mean_votes"]
    return row[["low", "change", "high"]] / row["before"]


def test_the_audience_step_vanishes_as_the_audience_grows(short):
    def audience_step(users):
        """Every story is alike and promoted at once, and everyone has two fans on average."""
        site = {
            "time.duration": "10d",
            "users": {"count": users, "activity": {"kind": "uniform"}},
            "network": {"density": 2 / users, "fame_exponent": 0, "follow_exponent": 0},
            "stories": {"rate": 3, "interest": {"kind": "fixed", "value": 0.2}},
            "interface.promotion.votes": 1,
        }
        return relative_change(explain_gap(short(site), replications=6), "audience")

    small, large = audience_step(2000), audience_step(500_000)
    assert small["high"] < -0.1
    assert large["low"] < 0 < large["high"] < large["low"] + 0.1


def test_the_steps_run_from_the_equation_to_the_site_with_its_levers(short):
    scenario = short({"users.social_influence": 0.2})
    gap = explain_gap(scenario, replications=3)
    assert list(gap.steps.index) == ["equation", "noise", "speed", "network", "audience", "levers"]
    first = gap.runs[gap.runs["replication"] == 0].set_index("step")
    site = simulate(scenario, int(first["seed"].iloc[0])).cohort
    assert first.at["levers", "mean_votes"] == pytest.approx(site["votes"].mean())
    equation = voting.solve(site["interest"], site["submitter_fans"], 48).votes
    assert first.at["equation", "mean_votes"] == pytest.approx(equation.mean())
    changes = gap.changes.query("metric == 'mean_votes'")["change"]
    assert changes.sum() == pytest.approx(np.diff(gap.steps["mean_votes"].iloc[[0, -1]])[0])
    assert "largest step in votes is the design's other levers" in gap.findings[0]
    assert "`users.social_influence`" in gap.cautions[0]


def test_a_site_with_no_stories_has_a_report_with_no_empty_plot(short):
    page = gap_page(explain_gap(short({"stories.rate": 0}), replications=2))
    assert page.findings[0].startswith("No story was submitted")
    assert "<img" not in page.html()


def test_a_site_with_no_votes_has_no_gap(short):
    gap = explain_gap(short({"users.count": 1, "users.visit_rate": 0}), replications=2)
    assert (gap.steps["mean_votes"] == 1).all()
    assert all("no clear change to promotion or to votes" in t for t in gap_page(gap).findings[1:])


def test_the_command_writes_its_tables(command):
    result = command("explain", "well-mixed", "--set", "time.duration=12h", "--replications", 2)
    steps = pd.read_csv(Path(result["out"], "steps.csv"))
    assert steps["step"].tolist() == ["equation", "noise", "speed", "audience"]
    assert steps["mean_votes"].tolist() == pytest.approx([s["mean_votes"] for s in result["steps"]])
