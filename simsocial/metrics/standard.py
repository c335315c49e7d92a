"""The metrics that every study takes."""

from typing import Any

from simsocial.metrics.built_in import (
    ALL,
    BEST,
    BUILT_IN,
    DISCUSSED,
    FIRST_PAGE,
    PROMOTED,
    VIEWS,
    VOTES,
    built_in,
    of_first_page,
)
from simsocial.metrics.cohort import (
    Cohort,
    gini,
    mean,
    median,
    rank_correlation,
    ratio,
    top_share,
)


@built_in("the share of stories promoted", ALL, "share")
def promoted_share(cohort: Cohort) -> float:
    """The share that entered the front list. On a ranked site, see `first_page_share`."""
    return mean(cohort.promoted)


@built_in("the time to promotion", PROMOTED, "hours", better="lower")
def time_to_promotion(cohort: Cohort) -> float:
    """The median time from submission to promotion."""
    return median((cohort["promoted_at"] - cohort["submitted_at"])[cohort.promoted])


@built_in("the mean vote count", ALL, "votes", better="higher")
def mean_votes(cohort: Cohort) -> float:
    """The mean of final votes, the submitter's included."""
    return mean(cohort["votes"])


@built_in("the Gini of votes", ALL)
def vote_gini(cohort: Cohort) -> float:
    """The Gini coefficient of final votes: 0 if all are equal, near 1 if one story has them all."""
    return gini(cohort["votes"])


@built_in("the Gini among promoted stories", PROMOTED)
def promoted_vote_gini(cohort: Cohort) -> float:
    """The Gini coefficient of final votes. It can move against `vote_gini`."""
    return gini(cohort["votes"][cohort.promoted])


@built_in("the top 1%'s share of votes", ALL, "share")
def top_percent_share(cohort: Cohort) -> float:
    """The share of all votes that went to the 1% of stories with most."""
    return top_share(cohort["votes"], 0.01)


@built_in("the rank correlation of interest and votes", ALL, better="higher")
def interest_vote_correlation(cohort: Cohort) -> float:
    """Spearman's correlation of interest and final votes. Undefined if either is constant."""
    return rank_correlation(cohort["interest"], cohort["votes"])


@built_in("the share of the best stories missed", BEST, "share", better="lower")
def best_missed(cohort: Cohort) -> float:
    """The share never promoted. Stories that tie with the last of the 5% count too."""
    return mean(~cohort.promoted[cohort.best])


@built_in("the interest of what readers saw", VIEWS, better="higher")
def seen_interest(cohort: Cohort) -> float:
    """The mean interest of the story seen."""
    views = cohort["views"] - cohort.own
    return ratio((cohort["interest"] * views).sum(), views.sum())


def share_of_votes(cohort: Cohort, column: str, stories: Any = slice(None)) -> float:
    votes = cohort["votes"][stories]
    return ratio(cohort[column][stories].sum(), votes.sum() - cohort.own * len(votes))


@built_in("the front page's share of votes", VOTES, "share")
def front_vote_share(cohort: Cohort) -> float:
    """The share cast on the front list."""
    return share_of_votes(cohort, "votes_front")


@built_in("the upcoming page's share of votes", VOTES, "share")
def upcoming_vote_share(cohort: Cohort) -> float:
    """The share cast on the upcoming list."""
    return share_of_votes(cohort, "votes_upcoming")


@built_in("the friends page's share of votes", VOTES, "share")
def friends_vote_share(cohort: Cohort) -> float:
    """The share cast on the friends page."""
    return share_of_votes(cohort, "votes_friends")


@built_in("the concentration among submitters", PROMOTED, "share", better="lower")
def submitter_concentration(cohort: Cohort) -> float:
    """The chance that two share a submitter. It does not depend on how many are promoted."""
    counts = cohort.promotions_by_submitter
    total = counts.sum()
    return ratio((counts * (counts - 1)).sum(), total * (total - 1))


@built_in("the mean thread size", ALL, "comments", better="higher")
def thread_size(cohort: Cohort) -> float:
    """The mean number of comments."""
    return mean(cohort["comments"])


@built_in("the mean thread depth", DISCUSSED, "levels")
def thread_depth(cohort: Cohort) -> float:
    """The mean depth of the deepest comment. A reply to the story has depth 1."""
    return mean(cohort["thread_depth"][cohort.discussed])


@built_in("the mean thread width", DISCUSSED, "comments")
def thread_width(cohort: Cohort) -> float:
    """The mean number of comments on the fullest level."""
    return mean(cohort["thread_width"][cohort.discussed])


@built_in("repeat participation", "comments", "share")
def repeat_participation(cohort: Cohort) -> float:
    """The share whose author had already commented on that story."""
    return 1 - ratio(cohort["commenters"].sum(), cohort["comments"].sum())


@of_first_page("the share of stories that reach the first page", ALL, "share")
def first_page_share(cohort: Cohort) -> float:
    """The share that ever stood in the top `interface.page_size` places of the front list."""
    return mean(cohort.on_first_page)


@of_first_page("the time to the first page", FIRST_PAGE, "hours", better="lower")
def time_to_first_page(cohort: Cohort) -> float:
    """The median time from submission to first standing there."""
    return median((cohort["first_page_at"] - cohort["submitted_at"])[cohort.on_first_page])


@of_first_page("the stay on the first page", FIRST_PAGE, "hours")
def first_page_hours(cohort: Cohort) -> float:
    """The mean time that a story spends there in all."""
    return mean(cohort["first_page_hours"][cohort.on_first_page])


@of_first_page(
    "the age of the first page", "hours spent on the first page", "hours", better="lower"
)
def first_page_age(cohort: Cohort) -> float:
    """The mean age, since submission, of what the first page shows."""
    return ratio(cohort["first_page_age_hours"].sum(), cohort["first_page_hours"].sum())


@of_first_page(
    "the share of the best stories that miss the first page", BEST, "share", better="lower"
)
def first_page_best_missed(cohort: Cohort) -> float:
    """The share that never stood on the first page."""
    return mean(~cohort.on_first_page[cohort.best])


@built_in(
    "the vote rate of the front page",
    "places shown on the front list, or on a recommended page",
    "share",
    better="higher",
    column="impressions_front",
)
def votes_per_impression(cohort: Cohort) -> float:
    """Votes per place shown. A repeat view brings none, so a stale page scores low."""
    pages = [page for page in ("front", "recommended") if cohort.has(f"votes_{page}")]
    votes, shown = (
        sum(cohort[f"{count}_{page}"].sum() for page in pages) for count in ("votes", "impressions")
    )
    return ratio(votes, shown)


STANDARD = tuple(metric for metric in BUILT_IN.values() if metric.function.__module__ == __name__)
"""What a study measures unless told otherwise."""
