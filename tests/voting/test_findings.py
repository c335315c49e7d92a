"""Every superlative, direction and figure that a fit or a forecast prints, against its tables."""

import dataclasses
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import simsocial
from simsocial import studies, voting
from simsocial.voting.fitting.niches import Niches
from simsocial.voting.fitting.population import Population
from simsocial.voting.fitting.ranks import RankFit

NUMBER = r"(-?\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?)"
SEEDS = st.integers(0, 2**32)
RATES = {
    "the visits an hour": "visit_rate",
    "the share who open the upcoming list": "upcoming_share",
    "the checks of the friends page an hour": "friends_rate",
    "the front list's speed": "front_speed",
}


def said(sentence, pattern):
    """The figures at each # of a pattern, if the sentence has it."""
    match = re.search(pattern.replace("#", NUMBER), sentence)
    return match and list(match.groups() or [""])


def agree(printed, values):
    """Whether each figure is its value, rounded as it was printed."""
    for text, value in zip(printed, values, strict=True):
        digits, _, exponent = text.replace(",", "").partition("e")
        half = 0.5001 * 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2]))
        if not abs(float(text.replace(",", "")) - value) <= half:
            return False
    return True


def assert_brief(findings):
    assert 1 <= len(findings) <= 5
    for sentence in findings:
        assert len(sentence.split()) <= 32
        assert not re.search(r"\. |\bnan\b|–", sentence)


@pytest.fixture(scope="module")
def small_fit():
    site = {"time.duration": 12, "time.warmup": 0, "stories.lifetime": 24, "stories.rate": 15}
    return voting.fit(
        studies.votes_of(simsocial.simulate(simsocial.load_scenario("digg-2006", site)))
    )


def check_fit(fit, sentence):
    """Check one finding. One that no clause here knows must hold no figure and no comparison."""
    site, judged = fit.site.set_index("parameter"), fit.stories.query("votes > 20")
    good, missed = judged[judged.fits], judged[~judged.fits]
    if got := said(sentence, "Of the # stories .* story # has the highest interest"):
        best = good.set_index("story").loc[int(got[1])]
        assert agree(got[:1], [len(good)])
        assert best.interest == good.interest.max()
        assert (good.interest == 1).sum() <= 1
        if fit.verdict == "relative":
            return agree(
                said(sentence, "# times their median"), [best.interest / good.interest.median()]
            )
        return agree(
            said(sentence, r": # \(95% interval # to #"), [best.interest, best.low, best.high]
        )
    if got := said(sentence, "Of the # stories .*, # have an interest of 1,"):
        return agree(got, [len(good), (good.interest == 1).sum()])
    if got := said(sentence, "misses # of the # stor.* with #% of their votes"):
        return agree(got, [len(missed), len(judged), 100 * missed.votes.sum() / judged.votes.sum()])
    if got := said(sentence, "furthest from the scenario's is (.*): # against #"):
        moves = np.log(site.value / site.scenario)[site.source == "fitted"].abs()
        return RATES[got[0]] == moves.idxmax() and agree(
            got[1:], site.loc[moves.idxmax(), ["value", "scenario"]]
        )
    if got := said(sentence, "a vote seems to (rise|fall) with"):
        return (got[0] == "rise") == (site.value["social_influence"] > 0)
    if got := said(sentence, "At rank # a story gains #% .* at rank # .95% interval #% to #%"):
        ranks = fit.ranks.visibility.set_index("rank")
        row = ranks.loc[int(got[0])]
        return ranks.visibility[int(got[2])] == 1 and agree(
            [got[1], *got[3:]], 100 * row[["visibility", "low", "high"]]
        )
    if got := said(sentence, "{mu: #, sigma: #}"):
        conditional = "if the site has" in sentence
        return agree(got, vars(fit.population).values()) and conditional == (
            fit.verdict == "relative"
        )
    if got := said(sentence, "niche.*{factor: #, sigma: #}"):
        return fit.niches.differ and agree(got, [fit.niches.factor, fit.niches.fan_sigma])
    if got := said(sentence, "halves every # hours"):
        return agree(got, [site.value["novelty_half_life"]])
    if got := said(sentence, "#% of views were repeats"):
        return agree(got, [100 * fit.repeats])
    if "No story gained" in sentence:
        return fit.verdict == "unchecked"
    return not re.search(r"\d|est\b(?<!nterest)|more|less|higher|lower", sentence)


def test_the_findings_of_a_real_fit_agree_with_its_tables(small_fit):
    assert_brief(small_fit.findings())
    assert all(check_fit(small_fit, sentence) for sentence in small_fit.findings())
    reversed_ = small_fit.stories.assign(interest=1 - small_fit.stories.interest)
    with pytest.raises(AssertionError):
        check_fit(dataclasses.replace(small_fit, stories=reversed_), small_fit.findings()[1])


def test_no_story_is_called_the_best_of_several_at_the_limit(small_fit):
    stories = small_fit.stories.assign(interest=1.0)
    fit = dataclasses.replace(small_fit, stories=stories)
    assert "have an interest of 1" in fit.findings()[1] and check_fit(fit, fit.findings()[1])


@settings(max_examples=60)
@given(
    seed=SEEDS,
    verdict=st.sampled_from(["alike", "rescaled", "relative", "unchecked", "misfit"]),
    extra=st.sampled_from([None, "novelty_half_life", "social_influence"]),
    ranked=st.booleans(),
    niche=st.booleans(),
)
def test_the_findings_of_any_fit_agree_with_its_tables(
    small_fit, seed, verdict, extra, ranked, niche
):
    random, size = np.random.default_rng(seed), len(small_fit.stories)
    interest = random.lognormal(-4, 1, size)
    stories = small_fit.stories.assign(
        interest=interest, low=interest / 2, high=interest * 3, fits=random.random(size) < 0.7
    )
    site = small_fit.site.assign(
        value=small_fit.site.scenario * random.lognormal(0, 1, len(small_fit.site))
    )
    site = site[site.parameter.isin(vars(voting.TABLE_1))]
    if extra:
        value = random.normal() if extra == "social_influence" else random.uniform(1, 99)
        site = pd.concat(
            [site, pd.DataFrame([{"parameter": extra, "value": value, "source": "fitted"}])]
        )
    seen = np.r_[1, random.lognormal(-1, 1, 9)]
    ranks = pd.DataFrame(
        {"rank": np.arange(3, 13), "visibility": seen, "low": seen / 2, "high": seen * 2}
    )
    fit = dataclasses.replace(
        small_fit,
        stories=stories,
        site=site,
        verdict=verdict,
        repeats=random.random(),
        population=Population(random.normal(-4), random.random()),
        niches=Niches(-4, 1, random.lognormal(), random.random(), niche),
        ranks=RankFit(ranks, interest, interest) if ranked else None,
    )
    assert_brief(fit.findings())
    for sentence in fit.findings():
        assert check_fit(fit, sentence), sentence
    if verdict in ("misfit", "unchecked"):
        assert not any("highest" in sentence for sentence in fit.findings())


@given(
    seed=SEEDS,
    size=st.integers(1, 9),
    errors=st.lists(st.tuples(*[st.sampled_from([0, 0.001, 0.5, 0.501, 0.7, 3])] * 2), max_size=2),
    intervals=st.booleans(),
    niche=st.booleans(),
)
def test_the_findings_of_any_forecast_agree_with_its_tables(seed, size, errors, intervals, niche):
    random = np.random.default_rng(seed)
    forecast = random.lognormal(3, 2, size)
    low = np.floor(forecast / 2) if intervals else np.nan
    stories = pd.DataFrame(
        {
            "story": random.permutation(size),
            "forecast": forecast,
            "low": low,
            "high": low + np.ceil(forecast),
        }
    )
    rows = [
        (group, method, size, error, random.random())
        for group, pair in zip(
            ["all stories", "stories with 5 votes by then"], errors, strict=False
        )
        for method, error in zip(["model", "baseline"], pair, strict=True)
    ]
    scores = pd.DataFrame(rows, columns=["group", "method", "stories", "error", "coverage"])
    stories = stories.assign(fan_interest=0.1) if niche else stories
    findings = voting.Prediction(stories, scores, 0.9, 96, 100, ()).findings()
    assert_brief(findings)
    story, votes = said(findings[0], "story # has the highest forecast: # vote")
    best = stories.set_index("story").loc[int(story)]
    assert best.forecast == forecast.max()
    assert agree(
        [votes, *(said(findings[0], "interval # to #") or [])],
        best[["forecast", "low", "high"]].dropna(),
    )
    compared = [sentence for sentence in findings if sentence.startswith("On ")]
    for sentence, (model, baseline) in zip(compared, errors, strict=True):
        assert agree(said(sentence, "error in log votes is #"), [model])
        if got := said(sentence, "#% (higher|lower) than"):
            assert (got[1] == "higher") == (model > baseline)
            assert agree(got[:1], [100 * abs(model / baseline - 1)])
        else:
            assert ("the same as" in sentence) == (abs(model - baseline) <= 0.005 * baseline)
    covered = said(findings[-1], "covered #%")
    assert bool(covered) == bool(errors and intervals)
    assert not covered or agree(covered, [100 * scores.coverage[0]])
