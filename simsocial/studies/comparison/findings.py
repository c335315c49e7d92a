"""What a comparison found, in sentences."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from simsocial.studies.comparison.assumptions import outside_the_tree_model
from simsocial.words import count, listing, number, percent

if TYPE_CHECKING:
    from simsocial.studies.comparison.result import Comparison
    from simsocial.studies.comparison.threads import ThreadComparison

_MISSED = 3  # standard errors; chance alone puts one of three parameters there in 1 run of 120


def findings(comparison: Comparison) -> Iterator[str]:
    """The site first, then its votes against the equation, then its threads."""
    if not comparison.metrics["stories"]:
        yield "No story was submitted during `time.duration`, so there is nothing to compare."
        return
    yield _site(comparison)
    if comparison.votes.stories["promoted_after"].notna().any() or _expected(comparison):
        yield _promotion(comparison)
    yield _votes(comparison)
    if not math.isnan(comparison.metrics["promoted_via_friends_share"]):
        yield _fans(comparison.metrics)
    if comparison.threads:
        yield _recovery(comparison.threads)
        if comparison.threads.parameters["z"].notna().any():
            yield _structure(comparison, comparison.threads)
    elif not comparison.metrics["thread_size"]:
        yield "Nobody commented on the cohort's stories, so there are no threads to compare."


def _expected(comparison: Comparison) -> int:
    return int(comparison.votes.stories["measured_promoted_after"].notna().sum())


def _site(comparison: Comparison) -> str:
    metrics, stories = comparison.metrics, comparison.votes.stories
    promoted = int(stories["promoted_after"].notna().sum())
    start = f"Of {count(len(stories), 'story', 'stories')},"
    if metrics["one_vote_share"] == 1 and not promoted:
        return f"{start} none was promoted, and none got a vote besides its submitter's."
    alone = f"{percent(metrics['one_vote_share'])} got no vote but the submitter's."
    if not promoted:
        return f"{start} none was promoted. The best got {stories['votes'].max():,} votes; {alone}"
    return (
        f"{start} {promoted:,} ({percent(metrics['promoted_share'])}) reached the front page, "
        f"typically after {number(metrics['time_to_promotion'], 2)} hours, and ended with "
        f"{number(metrics['promoted_votes'])} votes on average. Of all stories, {alone}"
    )


def _promotion(comparison: Comparison) -> str:
    printed, measured = (row for _, row in comparison.votes.scores.iterrows())
    both, missed, wrong = (int(measured[name]) for name in ("both", "site_only", "equation_only"))
    foreseen = f"foresees {both:,} of {count(both + missed, 'promotion')}, and "
    verdict = ", so it does worse than that guess" if wrong > both else ""
    return (
        f"The rate equation gets promotion right for {percent(measured.accuracy, 3)} of stories at "
        f"the values measured in this run, and for {percent(printed.accuracy, 3)} at Table 1's. "
        f'Always guessing "not promoted" scores {percent(measured.guess_accuracy, 3)}. At the '
        f"measured values the equation {foreseen if both + missed else ''}expects "
        f"{count(wrong, 'promotion')} that did not happen{verdict}."
    )


def _votes(comparison: Comparison) -> str:
    printed, measured = (row for _, row in comparison.votes.scores.iterrows())
    if not measured.vote_ratio:
        return "At the measured values the equation's cascades grow without bound."
    if not _expected(comparison):
        return (
            f"At the measured values the equation promotes no story. The cohort got "
            f"{_times(measured.vote_ratio)} the votes that it predicts."
        )
    return (
        f"The stories that the equation promotes got {_times(measured.promoted_vote_ratio)} the "
        f"votes that it predicts at the measured values, and half of them missed their prediction "
        f"by over {percent(measured.promoted_typical_error)}. The whole cohort got "
        f"{_times(measured.vote_ratio)} its predicted votes, and {_times(printed.vote_ratio)} "
        "those at Table 1's values. `simsocial explain` traces the gap."
    )


def _times(ratio: float) -> str:
    return f"{ratio:.2f} times" if 0.1 <= ratio < 100 else f"{number(ratio, 2)} times"


def _fans(metrics: dict[str, float]) -> str:
    return (
        f"On promoted stories, {percent(metrics['promoted_via_friends_share'])} of votes came "
        "through the friends page (half or more in the paper's equations), and "
        f"{percent(metrics['promoted_by_fan_share'])} from fans of an earlier voter "
        "(6% in its data)."
    )


def _recovery(threads: ThreadComparison) -> str:
    fit, gaps = threads.fit, threads.parameters["z"].drop("ln_beta", errors="ignore").dropna()
    sample = f"{count(fit.threads + fit.choices, 'comment')} in {count(fit.threads, 'thread')}"
    if gaps.empty:
        return f"With {sample}, the `{fit.model}` model's parameters cannot be estimated."
    missed = [
        f"{name} is {number(fit.params[name])} against "
        f"{number(threads.parameters.loc[name, 'put_in'])}, {abs(gap):.0f} standard errors away"
        for name, gap in gaps.items()
        if abs(gap) > _MISSED
    ]
    start = f"Fitted to {sample}, the `{fit.model}` model"
    if missed:
        return f"{start} does not give back what was put in: {'; '.join(missed)}."
    which = listing(list(gaps.index)) + " as" if fit.unidentified else "the parameters"
    return (
        f"{start} gives back {which} put in: none is more than "
        f"{math.ceil(10 * gaps.abs().max()) / 10} standard errors away."
    )


def _structure(comparison: Comparison, threads: ThreadComparison) -> str:
    scenario, distances = comparison.run.scenario, threads.judgement.distances
    sentence = " ".join(threads.judgement.findings())
    returns = any(phase.comments.return_chance for _, phase in scenario.phases())
    if distances["differs"].any() and returns and not outside_the_tree_model(scenario):
        sentence += (
            " The likely cause is returning commenters, whom the tree model does not have: "
            "`comments.return_chance: 0` turns them off."
        )
    return sentence
