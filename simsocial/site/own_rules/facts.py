"""How compiled code finds each fact that `scenario/facts.py` names."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from simsocial.scenario.facts import Scope
from simsocial.site.engine.history import past_votes, recent_votes
from simsocial.site.engine.marks import DID, FAN
from simsocial.site.engine.scores import wilson_bound
from simsocial.site.rules.exposure import impressions_of, views_of
from simsocial.site.rules.first_page import hours_on_first_page
from simsocial.site.rules.friends import fan_count
from simsocial.site.rules.herding import is_hidden
from simsocial.site.rules.moderation import counted
from simsocial.site.rules.tastes import is_favourite
from simsocial.streams import draw, uniform

NAMESPACE: dict[str, Any] = {
    "math": math,
    "np": np,
    **{
        each.__name__: each
        for each in (
            *(past_votes, recent_votes, impressions_of, views_of, hours_on_first_page),
            *(fan_count, counted, draw, uniform, wilson_bound, is_hidden, is_favourite),
        )
    },
}
"""What the expressions below call."""

ARGUMENTS = "site, formula, number, user, marks"
"""What they read, beside `story`, which is the record of the story `number`."""

_FIELDS = (
    "promoted_at",
    "votes",
    "votes_by_fans",
    "comments",
    "topic",
    "submitter",
    "submitter_fans",
)
_RECENT = "1.0 * recent_votes(site, number, hours)[0]"
READERS_TALLIES = {
    f"reader_{name}": f"site.users[user].{name}" for name in ("views", "votes", "comments")
}
_EXPRESSIONS = {
    **{name: f"story.{name}" for name in (*_FIELDS, "interest", "fan_interest")},
    "time": "site.now",
    "story": "number",
    "age": "site.now - story.dated_at",
    "submitted_at": "story.dated_at",
    "promoted": "not math.isnan(story.promoted_at)",
    "views": "views_of(site, number)",
    "impressions": "impressions_of(site, number, -1)",
    "first_page_hours": "hours_on_first_page(site, number)",
    "error": "formula.errors[number]",
    "random": "uniform(draw(formula.key, np.float64(site.now).view(np.int64)), story.occasion)",
    "voters": "past_votes(site, number).user",
    "vote_times": "past_votes(site, number).time",
    "rank": "site.rank",
    "page": "site.page",
    "is_fan": f"marks & {FAN} != 0",
    "hidden": "is_hidden(site, story)",
    "match": "is_favourite(site, user, story)",
    "similar_votes": "site.recommending.tallies[number]",
    "reader": "user",
    "reader_fans": "fan_count(site, user)",
    **READERS_TALLIES,
    "voted": f"marks & {DID} != 0",
}


def _tallies(counted: str, downvotes: str) -> dict[str, str]:
    """The facts about votes, if `counted` says what `{}` of them count for."""
    votes = counted.format("1.0 * story.votes")
    return {
        "votes": votes,
        "recent_votes": f"lambda hours: {counted.format(_RECENT)}",
        "downvotes": downvotes,
        "net": f"{votes} - {downvotes}",
    }


_TRUSTED_DOWNVOTES = "story.downvotes * story.downvote_trust"
_TALLIES = {
    Scope.PROMOTION: _tallies("story.trust * {}", _TRUSTED_DOWNVOTES),
    Scope.RANKING: _tallies("counted(site, number, story.trust * {})", _TRUSTED_DOWNVOTES),
    **dict.fromkeys([Scope.SIGHT, Scope.REACTION], _tallies("{}", "story.downvotes")),
}
_TO_A_READER = {
    "interest": f"story.fan_interest if marks & {FAN} else story.interest",
    "random": "uniform(draw(formula.key, story.occasion), user)",
}
_PLACES = {"story": "number", "reader": "user", "submitter": "story.submitter"}

STEADY_BETWEEN_VOTES = {*_FIELDS, "interest", "fan_interest", "story", "error", "promoted"}


def expressions(scope: Scope, pages: list[str], variables: Mapping[str, str]) -> dict[str, str]:
    """Python for each fact, on a site with these pages, and variables of these holders."""
    found = _EXPRESSIONS | _TALLIES[scope] | (_TO_A_READER if scope >= Scope.SIGHT else {})
    for page, name in enumerate(pages):
        found[f"page__{name}"] = str(page)
        found[f"votes_{name}"] = f"site.pages[{page}].votes[number]"
        found[f"impressions_{name}"] = f"impressions_of(site, number, {page})"
    for index, (name, holder) in enumerate(variables.items()):
        values = found[f"all_{name}"] = f"site.variables.all[{index}].values"
        found[name] = f"{values}[{_PLACES[holder]}]"
        if holder != "story":
            for role in ("reader", "submitter"):
                found[f"{role}_{name}"] = f"{values}[{_PLACES[role]}]"
    return found
