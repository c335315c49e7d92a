"""A fit of votes, told in sentences."""

from typing import Literal, Protocol

import numpy as np
import pandas as pd

from simsocial.voting.fitting.diagnostics import INFORMATIVE, MISFIT, informative
from simsocial.voting.fitting.niches import Niches
from simsocial.voting.fitting.population import Population
from simsocial.voting.fitting.ranks import RankFit
from simsocial.voting.history import History
from simsocial.words import count, listing, number, percent

Verdict = Literal["alike", "rescaled", "relative", "unchecked", "misfit"]

MOST_FINDINGS = 5
_DISTRUST = "Do not trust these values of interest"
_NAMES = {
    "visit_rate": "the visits an hour",
    "upcoming_share": "the share who open the upcoming list",
    "friends_rate": "the checks of the friends page an hour",
    "upcoming_speed": "the upcoming list's speed",
    "front_speed": "the front list's speed",
    "fan_factor": "the fans' interest over the others'",
}


class Fit(Protocol):
    """What the sentences are made from."""

    @property
    def stories(self) -> pd.DataFrame: ...
    @property
    def verdict(self) -> Verdict: ...
    @property
    def site(self) -> pd.DataFrame: ...
    @property
    def population(self) -> Population | None: ...
    @property
    def niches(self) -> Niches | None: ...
    @property
    def ranks(self) -> RankFit | None: ...
    @property
    def repeats(self) -> float: ...
    @property
    def history(self) -> History: ...


def findings(fit: Fit) -> list[str]:
    """What a fit found, the verdict first."""
    parts = [_verdict, _visibility]
    if fit.verdict not in ("misfit", "unchecked"):
        parts += [_best_story, _population, _fans, _fading, _repeats]
    return [sentence for part in parts if (sentence := part(fit))][:MOST_FINDINGS]


def _verdict(fit: Fit) -> str:
    site, judged = fit.site.set_index("parameter"), fit.stories[informative(fit.history)]
    if fit.verdict == "unchecked":
        return (
            f"No story gained {INFORMATIVE} votes, which the model needs to be checked, "
            "so interest gets no intervals."
        )
    if fit.verdict == "misfit":
        if "social_influence" in site.index:
            way = "rise" if site.value["social_influence"] > 0 else "fall"
            return f"{_DISTRUST}: the chance of a vote seems to {way} with the votes shown."
        share = percent(np.average(~judged.fits, weights=judged.votes))
        return (
            f"{_DISTRUST}: the model misses {(~judged.fits).sum():,} of the "
            f"{count(len(judged), 'story', 'stories')} that gained {INFORMATIVE} votes or more, "
            f"with {share} of their votes."
        )
    if fit.verdict == "relative":
        return (
            "Interest is relative: these data cannot separate it from the site's traffic, "
            "so only its ratios hold."
        )
    if fit.verdict == "alike":
        return "The model fits, and the site's votes agree with the scenario's rates."
    fitted = site[(site.source == "fitted") & (site.scenario > 0)]
    ratios = fitted.value / fitted.scenario
    if not (np.abs(np.log(ratios)) > 0.1).any():
        return "The model fits, but the site is unlike the scenario."
    name = np.abs(np.log(ratios)).idxmax()
    return (
        "The model fits with its own rates, and furthest from the scenario's is "
        f"{_NAMES[name]}: {number(site.value[name])} against {number(site.scenario[name])}."
    )


def _best_story(fit: Fit) -> str:
    judged = fit.stories[informative(fit.history) & fit.stories.fits & fit.stories.interest.notna()]
    if len(judged) < 2 or not judged.interest.median():
        return ""
    best = judged.loc[judged.interest.idxmax()]
    among = f"Of the {len(judged):,} stories that fit and gained {INFORMATIVE} votes or more"
    if (tied := int((judged.interest == 1).sum())) > 1:
        return f"{among}, {tied:,} have an interest of 1, the most that there can be."
    if fit.verdict == "relative":
        size = f"{number(best.interest / judged.interest.median(), 2)} times their median"
    else:
        size = f"{number(best.interest)} (95% interval {number(best.low)} to {number(best.high)})"
    return f"{among}, story {judged.story[best.name]} has the highest interest: {size}."


def _population(fit: Fit) -> str:
    if (everyone := fit.population) is None:
        return ""
    scale = ""
    if fit.verdict == "relative":
        visits = fit.site.set_index("parameter").value["visit_rate"]
        scale = f", if the site has {number(visits)} visits an hour"
    return (
        f"Over all submissions, `stories.interest` is {{mu: {everyone.mu:.2f}, sigma: "
        f"{everyone.sigma:.2f}}}{scale}."
    )


def _fans(fit: Fit) -> str:
    if (fit.site.source == "no sign").any():
        return "The votes show no sign of a friends page."
    if (niches := fit.niches) is None or not niches.differ:
        return ""
    return (
        "Some stories are niche, and `interest` is that of non-fans: `stories.fan_interest` is "
        f"{{factor: {number(niches.factor, 2)}, sigma: {niches.fan_sigma:.2f}}}"
        f"{' at that traffic' * (fit.verdict == 'relative')}."
    )


def _fading(fit: Fit) -> str:
    values = fit.site.set_index("parameter").value
    if "novelty_half_life" not in values:
        return ""
    hours = number(values["novelty_half_life"], 2)
    return (
        f"The chance of a vote halves every {hours} hours, and `interest` is that of a new story."
    )


def _repeats(fit: Fit) -> str:
    if not fit.repeats >= 0.01:
        return ""
    share = percent(round(fit.repeats, 2))
    return f"About {share} of views were repeats, which the estimates leave out."


def _visibility(fit: Fit) -> str:
    if fit.ranks is None:
        return ""
    first, last = fit.ranks.visibility.iloc[[0, -1]].itertuples()
    return (
        f"At rank {last.rank} a story gains {percent(last.visibility)} of the votes that it "
        f"would at rank {first.rank} "
        f"(95% interval {percent(last.low)} to {percent(last.high)})."
    )


def cautions(fit: Fit) -> list[str]:
    """What the data cannot separate, and what reading and fitting assumed."""
    sources = fit.site.set_index("parameter").source
    said = [_scale(fit, sources)]
    if fit.verdict == "misfit" and "social_influence" not in sources:
        said.append(
            f"A story is missed if over {percent(MISFIT)} of its votes came too early or "
            "too late, or it has more votes than views."
            + " For a list that is ranked by votes, give snapshots with their ranks."
            * (fit.ranks is None)
        )
    if "social_influence" in sources and sources["friends_rate"] != "no sign":
        said.append(
            "That is no proof of social influence: fans who look seldom, or never, can give the "
            "same sign."
        )
    if fit.ranks is not None:
        said.append(
            "Visibility is inferred from stories that moved, and is no experiment. Its interval "
            "is for chance alone: on simulated sites a week of snapshots can be off by 15% or more."
        )
    elif sources["fan_scale"] == "not fixed":
        said.append(
            "No fans are counted, so late votes were put down to a friends page. The site may "
            "have none: lists that fade slowly would give the same votes. To tell, give --network."
        )
    if fit.ranks is None and np.isnan(fit.repeats):
        said.append(
            "These data cannot show repeat views. Any that there were make interest too low."
        )
    if unfixed := [
        _NAMES[n]
        for n in ("upcoming_share", "upcoming_speed", "front_speed")
        if sources[n] == "not fixed"
    ]:
        said.append(f"These votes do not fix {listing(unfixed)}: other values fit about as well.")
    if lists := [name for name in ("upcoming", "front") if sources[f"{name}_speed"] == "measured"]:
        said.append(
            f"The record was taken to hold every story that entered the {listing(lists)} "
            f"list{'s' * (len(lists) - 1)}. If it holds only some, give --sample."
        )
    return [*filter(None, said), *fit.history.notes]


def _scale(fit: Fit, sources: pd.Series) -> str:
    """What the scale of interest rests on."""
    know = "If you know the site's traffic, give --parameter visit_rate=N --known-traffic."
    if fit.verdict == "misfit" or fit.ranks is not None or not fit.history.from_submission:
        return ""
    if sources["visit_rate"] == "fitted":
        return (
            "Votes by fans set the scale of interest. It holds if they are as keen, and as many "
            f"look, as the scenario says: keener fans would pass for less traffic. {know}"
        )
    visits = number(fit.site.set_index("parameter").value["visit_rate"])
    said = f"The scale of interest rests on {visits} visits an hour."
    return f"{said} {know}" if fit.verdict in ("relative", "unchecked") else said
