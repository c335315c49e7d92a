"""The claims of `run`, `explain`, `variance` and `calibrate`, read back against their tables."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from simsocial import Scenario, compare, load_scenario, simulate
from simsocial.metrics import choose
from simsocial.studies import Calibration, Gap, study_variance
from simsocial.studies.calibration.terms import Target, TunedKey
from simsocial.studies.gap.result import MEASURES
from simsocial.studies.gap.steps import STEPS

NUMBER = r"([+-]?\d[\d,]*(?:\.\d+)?(?:e[+-]\d+)?)"
generators = st.integers(0, 2**32).map(np.random.default_rng)
sites = st.fixed_dictionaries(
    {
        "seed": st.integers(0, 1000),
        "users.count": st.sampled_from([20, 500]),
        "users.visit_rate": st.sampled_from([0, 5, 40]),
        "interface.promotion.votes": st.sampled_from([1, 3, 8, 1000]),
        "interface.ranking": st.sampled_from(["newest", "most_voted"]),
    }
).map(
    load_scenario(
        {
            "time": {"warmup": 0, "duration": 24},
            "network.density": 2,
            "stories": {"rate": 2, "lifetime": 24, "interest": {"mu": -3, "sigma": 1}},
            "interface.page_size": 3,
        }
    ).with_values
)


def said(pattern, findings):
    """Whether a claim was made, with its numbers. A # in the pattern stands for one."""
    assert 1 <= len(findings) <= 5
    assert all(text.endswith(".") and ". " not in text for text in findings)
    found = re.search(pattern.replace("#", NUMBER), " ".join(findings))
    return found and [as_printed(text) for text in found.groups()] + [None] * (not found.groups())


def as_printed(text):
    """All the values that round to a number as it was printed."""
    if not re.fullmatch(NUMBER, text):
        return text
    digits, _, power = text.partition("e")
    last = 10.0 ** (int(power or 0) - len(digits.partition(".")[2]))
    return pytest.approx(float(text.replace(",", "")), abs=0.5001 * last)


@settings(max_examples=15, phases=[Phase.generate])
@given(sites)
def test_a_run(scenario):
    comparison = compare(simulate(scenario))
    stories, findings = comparison.run.cohort, comparison.findings
    page, at = ("first", "first_page_at") if comparison.far else ("front", "promoted_at")
    reached = stories[stories[at].notna()]
    if len(reached):
        claim = said(rf"Of # stories, # \(#%\) reached the {page} page.* with # votes", findings)
        share = 100 * len(reached) / len(stories)
        assert claim == [len(stories), len(reached), share, reached["votes"].mean()]
    else:
        assert said(f"none reached the {page} page", findings)
    if claim := said("mean story got # votes", findings):
        assert claim == [stories["votes"].mean()]
        alone = said("#% of stories got none", findings) or [0]
        assert alone == [100 * (stories["votes"] == 1).mean()]
    else:
        assert (stories["votes"] == 1).all()
    if claim := said("of most interest, #% never", findings):
        best = stories.nlargest(-(-len(stories) // 20), "interest", keep="all")
        assert claim == [100 * best[at].isna().mean()]
    if claim := said("got # times the votes that the rate equation predicts", findings):
        assert claim == [stories["votes"].sum() / comparison.votes.stories["measured_votes"].sum()]


@settings(max_examples=40)
@given(generators, st.booleans())
def test_an_explanation(rng, levers):
    steps = list(STEPS)[: None if levers else -1]
    shape = (len(steps), 1, len(MEASURES))
    moves = rng.normal(size=shape) + rng.choice([0.01, 2], shape) * rng.normal(
        size=(*shape[:1], 4, 4)
    )
    index = pd.MultiIndex.from_product([steps, range(4)], names=["step", "replication"])
    runs = pd.DataFrame((30 + moves.cumsum(axis=0)).reshape(-1, 4), index, list(MEASURES))
    runs["promoted_share"] /= 100
    gap = Gap(Scenario(), choose(MEASURES), runs.reset_index(), pd.DataFrame(), 0.1, 0, {}, [])
    findings, votes = gap.findings, gap.steps["mean_votes"]
    changes = gap.changes.set_index(["metric", "step"])
    changes["clear"] = (changes["low"] > 0) | (changes["high"] < 0)
    on_votes = changes.loc["mean_votes"]
    names = {name: step for step, (name, _) in STEPS.items()}

    assert said("gets # times", findings) == [votes.iloc[-1] / votes["equation"]]
    if not levers:
        assert said("or # times at the measured", findings) == [votes.iloc[-1] / votes["fans"]]
    assert said("remainder of #%", findings) == [100 * votes.diff()["remainder"] / votes.iloc[0]]
    causes = on_votes.drop("remainder").sort_values("change", key=abs, ascending=False)
    text = " ".join(findings[1:-2])
    listed = re.findall(rf"({'|'.join(names)}) \({NUMBER}%(, not clear)?", text)
    assert [names[name] for name, _, _ in listed] == causes.index[: len(listed)].tolist()
    assert not causes["clear"].iloc[len(listed) :].any()
    for name, size, unclear in listed:
        assert causes.at[names[name], "clear"] != bool(unclear)
        assert as_printed(size) == 100 * causes.at[names[name], "change"] / votes["equation"]
    if claim := said(r"largest step is (.*?) \(", findings):
        assert names[claim[0]] == on_votes["change"].abs().idxmax()
    if claim := said(r"largest step there is (.*?) \(# points", findings):
        on_share = changes.loc["promoted_share", "change"]
        assert [names[claim[0]], claim[1]] == [
            on_share.abs().idxmax(),
            100 * on_share[names[claim[0]]],
        ]


@settings(max_examples=8, phases=[Phase.generate])
@given(sites, st.sampled_from([0, 3]))
def test_a_variance_study(scenario, worlds):
    result = study_variance(scenario, worlds=worlds, blocks=4, workers=1)
    findings, spread = result.findings, result.spread.set_index("metric")
    if worlds:
        ranked = scenario.interface.ranking.kind != "newest"
        chance = result.stories["first_page_chance" if ranked else "promotion_chance"]
        claim = said("# always reached .*, # never did, and luck decided for #", findings)
        assert claim == [(chance == 1).sum(), (chance == 0).sum(), chance.between(0.1, 0.9).sum()]
    for metric in result.metrics:
        start = rf"(?i){metric.label} is \S+(?: \w+)? and varies by #%"
        if claim := said(f"{start}[^;]*; the largest source (.*?), with", findings):
            shares = result.shares.query("metric == @metric.name and kind == 'first_order'")
            top = shares.loc[shares["share"].idxmax()]
            assert re.search(r"interaction|network|stories|audience", claim[1])[0] == top["source"]
            assert claim[1].startswith("is") == (shares["high"].drop(top.name) <= top["low"]).all()
            assert (
                claim[0]
                == 100 * spread.at[metric.name, "deviation"] / spread.at[metric.name, "mean"]
            )
    if claim := said("; (?:[^;]*) takes the most, #", findings):
        assert claim == [spread["replications"].max()]


@settings(max_examples=40)
@given(generators, st.integers(1, 6))
def test_a_calibration(rng, count):
    metrics = choose(None)[:count]
    targets = [Target(metric, 10, rng.choice([12, np.inf])) for metric in metrics]
    checks = pd.DataFrame(rng.uniform(5, 17, count) + rng.normal(0, 0.1, (8, count)))
    checks.columns = [metric.name for metric in metrics]
    history = checks.head(2).assign(key=[1.0, 2.0])
    result = Calibration(
        Scenario(), (TunedKey("key", 1, 0, 9, False),), tuple(targets), history, checks, 9
    )
    findings, reached = result.findings, checks.mean()
    missed = [each for each in targets if not each.low <= reached[each.metric.name] <= each.high]
    assert bool(
        said("(?:All # targets are|The target is) met".replace("#", r"\d"), findings)
    ) != bool(missed)
    if claim := said("# of # targets are met", findings):
        assert claim == [count - len(missed), count]
    for target in targets:
        name = target.metric.name
        assert (f"`{name}`" in " ".join(findings)) == (target in missed)
        if claim := said(rf"`{name}` was missed: # is #% too (\w+)", findings):
            end, way = (10, "low") if reached[name] < 10 else (12, "high")
            assert claim == [reached[name], 100 * abs(reached[name] / end - 1), way]
