"""Metrics of stories and votes that are taken when asked for, the vote paper's among them."""

import math
from functools import partial

from simsocial.metrics.built_in import (
    ALL,
    FIRST_PAGE,
    PROMOTED,
    PROMOTED_VOTES,
    built_in,
    of_first_page,
)
from simsocial.metrics.cohort import (
    Cohort,
    deviation,
    mean,
    ratio,
)
from simsocial.metrics.standard import share_of_votes

TOP_SUBMITTERS = 30
PAPER_SAMPLE = 2152  # the vote paper counted the submitters of this many stories


@built_in("the number of stories", ALL, "stories")
def stories(cohort: Cohort) -> float:
    """The size of the cohort."""
    return len(cohort)


@built_in("the mean audience", ALL, "users", better="higher")
def mean_views(cohort: Cohort) -> float:
    """The mean number of users who saw a story, the submitter included."""
    return mean(cohort["views"])


@built_in("the share of stories with one vote", ALL, "share", better="lower")
def one_vote_share(cohort: Cohort) -> float:
    """The share for which only the submitter voted."""
    return mean(cohort["votes"] == cohort.own)


@built_in("the number of submitters", f"the first {PAPER_SAMPLE:,} stories", "users")
def distinct_submitters(cohort: Cohort) -> float:
    """Distinct submitters, as the vote paper counted them. Undefined in a smaller cohort."""
    if len(cohort) < PAPER_SAMPLE:
        return math.nan
    return len(set(cohort["submitter"][:PAPER_SAMPLE]))


@built_in(
    f"the top {TOP_SUBMITTERS} submitters' share of promotions", PROMOTED, "share", better="lower"
)
def top_submitters_share(cohort: Cohort) -> float:
    """The share submitted by the 30 users with most promotions."""
    counts = cohort.promotions_by_submitter
    return ratio(counts[:TOP_SUBMITTERS].sum(), counts.sum())


@built_in("the following of promoted submitters", PROMOTED, "fans")
def promoted_submitter_fans(cohort: Cohort) -> float:
    """The mean number of fans that the submitter has."""
    return mean(cohort["submitter_fans"][cohort.promoted])


@built_in("the advantage of well-connected submitters", PROMOTED, "times", better="lower")
def fan_advantage(cohort: Cohort) -> float:
    """The submitter's mean number of fans, over that for all stories. Her skill counts too."""
    fans = cohort["submitter_fans"]
    return ratio(mean(fans[cohort.promoted]), mean(fans))


@built_in(
    "the share of views that are repeats",
    "places shown on any page",
    "share",
    better="lower",
    column="impressions",
)
def repeat_view_share(cohort: Cohort) -> float:
    """The share whose reader had already seen that story."""
    return 1 - ratio(cohort["views"].sum() - cohort.own * len(cohort), cohort["impressions"].sum())


@of_first_page("the mean vote count on the first page", FIRST_PAGE, "votes")
def first_page_votes(cohort: Cohort) -> float:
    """The mean of final votes."""
    return mean(cohort["votes"][cohort.on_first_page])


@built_in("the mean vote count of promoted stories", PROMOTED, "votes")
def promoted_votes(cohort: Cohort) -> float:
    """The mean of final votes."""
    return mean(cohort["votes"][cohort.promoted])


@built_in("the thread size of promoted stories", PROMOTED, "comments")
def promoted_comments(cohort: Cohort) -> float:
    """The mean number of comments."""
    return mean(cohort["comments"][cohort.promoted])


@built_in("the mean log interest of promoted stories", PROMOTED)
def promoted_log_interest_mean(cohort: Cohort) -> float:
    """The mean of the natural log of interest."""
    return mean(cohort.promoted_log_interest)


@built_in("the spread in log interest of promoted stories", PROMOTED)
def promoted_log_interest_deviation(cohort: Cohort) -> float:
    """The standard deviation of the natural log of interest."""
    return deviation(cohort.promoted_log_interest)


@built_in("fans' share of votes on promoted stories", PROMOTED_VOTES, "share")
def promoted_by_fan_share(cohort: Cohort) -> float:
    """The share cast by a fan of an earlier voter, on whichever page."""
    return share_of_votes(cohort, "votes_by_fans", cohort.promoted)


@built_in("the friends page's share on promoted stories", PROMOTED_VOTES, "share")
def promoted_via_friends_share(cohort: Cohort) -> float:
    """The share cast on the friends page."""
    return share_of_votes(cohort, "votes_friends", cohort.promoted)


def _new_fans(cohort: Cohort, first: int, last: int) -> float:
    number, new_fans = cohort.promoted_new_fans
    return mean(new_fans[(first <= number) & (number <= last)])


for _first, _last in zip(range(2, 42, 5), range(6, 42, 5), strict=True):
    built_in(
        f"new fans a vote, over votes {_first} to {_last}",
        PROMOTED,
        "users",
        name=f"new_fans_{_first}_{_last}",
        definition="The mean number who follow the voter and no earlier one.",
        needs_logs=True,
    )(partial(_new_fans, first=_first, last=_last))
