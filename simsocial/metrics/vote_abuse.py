"""Downvotes and burying, what an attack buys, and what a defence costs honest users."""

import numpy as np

from simsocial.metrics.built_in import ALL, BEST, built_in
from simsocial.metrics.cohort import Cohort, Values, mean, ratio

TARGETS = "the stories that an attack targets"
OTHERS = "the stories that no attack targets"


def _or_zero(cohort: Cohort, column: str) -> Values:
    return cohort[column] if cohort.has(column) else np.zeros(len(cohort), int)


def _genuine(cohort: Cohort, count: str) -> Values:
    return _or_zero(cohort, count) - _or_zero(cohort, f"{count}_attack")


def _is_honest(cohort: Cohort) -> Values:
    return _or_zero(cohort, "targeted") == 0


@built_in("the share of downvotes", ALL, "share", better="lower")
def downvote_share(cohort: Cohort) -> float:
    """Downvotes over all votes and downvotes, those of submitters and attackers aside."""
    against = _genuine(cohort, "downvotes").sum()
    return ratio(against, against + (_genuine(cohort, "votes") - cohort.own).sum())


@built_in("the share of stories buried", ALL, "share", column="buried_at")
def buried_share(cohort: Cohort) -> float:
    """The share that downvotes took off every page."""
    return mean(~np.isnan(cohort["buried_at"]))


@built_in("the share of the best stories buried", BEST, "share", better="lower", column="buried_at")
def best_buried(cohort: Cohort) -> float:
    """The share that downvotes took off every page."""
    return mean(~np.isnan(cohort["buried_at"][cohort.best]))


@built_in("a target's genuine votes", TARGETS, "votes", column="targeted")
def target_votes(cohort: Cohort) -> float:
    """The mean of final votes, less those of the attack."""
    return mean(_genuine(cohort, "votes")[cohort["targeted"]])


@built_in("a target's genuine score", TARGETS, "votes", column="targeted")
def target_score(cohort: Cohort) -> float:
    """The mean of final votes less downvotes, both without those of the attack."""
    return mean((_genuine(cohort, "votes") - _genuine(cohort, "downvotes"))[cohort["targeted"]])


@built_in("a target's time on the first page", TARGETS, "hours", column="targeted")
def target_first_page_hours(cohort: Cohort) -> float:
    """The mean of its hours there, which are 0 if it never gets there."""
    return mean(cohort["first_page_hours"][cohort["targeted"]])


@built_in("an honest story's votes", OTHERS, "votes", better="higher")
def honest_votes(cohort: Cohort) -> float:
    """The mean of final votes."""
    return mean(cohort["votes"][_is_honest(cohort)])


@built_in(
    "an honest story's chance of the first page",
    OTHERS,
    "share",
    better="higher",
    column="first_page_at",
)
def honest_first_page_share(cohort: Cohort) -> float:
    """The share that reach the first page."""
    return mean(cohort.on_first_page[_is_honest(cohort)])


@built_in("the weight of an honest vote", OTHERS, "share", better="higher")
def honest_vote_weight(cohort: Cohort) -> float:
    """What `defences` let the mean vote count for."""
    votes = cohort["votes"] * _is_honest(cohort)
    weights = cohort["vote_weight"] if cohort.has("vote_weight") else 1
    return ratio((votes * weights).sum(), votes.sum())
