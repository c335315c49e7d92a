"""Levers that cannot mean anything on a site, because what they act on is absent there.

A study of one would report "no effect", or the effect of a site that has stopped working, as if it
had learnt something about the design.
"""

import itertools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from simsocial.scenario.keys import value_at
from simsocial.scenario.own_rules import formulas, list_rules
from simsocial.scenario.schema import Scenario
from simsocial.scenario.users import NO_DOWNVOTES, STOCK_COMMENT

_ABSENT: Any = object()


class Absence(NamedTuple):
    """Something that a site can lack, and the keys that then have nothing to act on."""

    holds: Callable[[Scenario], bool]
    causes: tuple[str, ...]
    """The keys that decide whether it holds. An arm that changes one has made the lack itself."""
    idle: tuple[str, ...]
    reason: str
    remedy: str


class IdleLever(NamedTuple):
    """The first arm that changes an idle key, and why the key is idle."""

    arm: str
    key: str
    absence: Absence

    def __str__(self) -> str:
        reason, remedy = self.absence.reason, self.absence.remedy
        return f"changing {self.key} cannot mean anything on this site: {reason}. {remedy}."


def _value(scenario: Scenario, key: str) -> Any:
    return value_at(scenario, key, _ABSENT)


def promotes_everything(site: Scenario) -> bool:
    """Whether the submitter's own vote takes a story to the front list."""
    return _value(site, "interface.promotion.votes") == 1


def waits_for_absent_voters(site: Scenario) -> bool:
    """Whether promotion goes by votes, though nobody reads the list on which they are gathered."""
    by_votes = site.interface.promotion.kind in ("threshold", "best")
    further = (page for page in site.interface.pages.values() if page.stories != "promoted")
    read = site.users.upcoming_share or any(page.chance for page in further)
    return by_votes and not (read or promotes_everything(site) or site.stories.catalogue)


def _has_no_fans(site: Scenario) -> bool:
    network = site.network
    if network.kind == "well_mixed":
        return not (network.a or network.submitter_fans)
    return network.kind == "core" and not network.density


def _pages_change_nothing(site: Scenario) -> bool:
    depths = filter(None, [site.users.depth, site.users.friends_depth])
    return (
        all(depth.unit == "stories" and not depth.whole_pages for depth in depths)
        and "power_law" not in _kinds_of_attention(site)
        and not (formulas(site) or site.code() or site.moderation.second_chance.rate)
    )


def _kinds_of_attention(site: Scenario) -> set[str]:
    further = (page.attention for page in site.interface.pages.values())
    return {
        each.kind
        for each in (site.users.attention, site.users.upcoming_attention, *further)
        if each
    }


def _ignores_votes(site: Scenario) -> bool:
    orders = (rule for key, rule in list_rules(site).items() if key != "interface.promotion")
    return all(order.kind in ("newest", "random") for order in orders)


def _has_no_comments(site: Scenario) -> bool:
    chances = site.comments.voter_chance or site.comments.reader_chance
    return not chances and site.users.comment_chance == STOCK_COMMENT


def _page_lacks(*keys: str) -> Callable[[Scenario], bool]:
    """Whether a site has a thread page on which all of these are 0."""
    return lambda site: not any(_value(site, key) for key in _on_page(*keys))


def _on_page(*keys: str) -> tuple[str, ...]:
    return tuple(f"comments.page.{key}" for key in keys)


_COMMENT_VOTES = ("upvote_chance", "downvote_chance")
_FRIENDS = ("interface.friends_window", "users.friends_depth", "users.friends_share")
_RETURNS = ("comments.return_delay", "comments.notifications")
_ANOTHER_BASE = "or start from another base"

ABSENCES = (
    Absence(
        lambda site: not (site.users.visit_rate or site.audience.visit_rate),
        ("users.visit_rate", "audience.visit_rate"),
        ("interface.ranking", "interface.upcoming_ranking", "users.depth", "users.upcoming_share"),
        "nobody visits the lists",
        "Set users.visit_rate above 0",
    ),
    Absence(
        waits_for_absent_voters,
        ("users.upcoming_share", "interface.pages"),
        ("interface.promotion",),
        "nobody reads the upcoming list, so a story has no readers to win its promotion from",
        f"Set users.upcoming_share above 0, {_ANOTHER_BASE}",
    ),
    Absence(
        lambda site: not site.users.upcoming_share,
        ("users.upcoming_share",),
        ("interface.upcoming_ranking", "users.upcoming_attention"),
        "nobody reads the upcoming list",
        f"Set users.upcoming_share above 0, {_ANOTHER_BASE}",
    ),
    Absence(
        promotes_everything,
        ("interface.promotion.votes", "interface.promotion.kind"),
        (
            *("interface.upcoming_ranking", "interface.upcoming_window", "users.upcoming_share"),
            *("interface.late_promotion", "interface.promotion.fan_weight"),
            "interface.promotion.within",
        ),
        "the submitter's own vote promotes every story, so the upcoming list is empty",
        f"Set interface.promotion.votes above 1, {_ANOTHER_BASE}",
    ),
    Absence(
        lambda site: (
            site.interface.promotion.kind == "none"
            and not (site.moderation.second_chance.rate or site.stories.catalogue)
        ),
        ("interface.promotion.kind", "moderation.second_chance.rate"),
        ("interface.ranking", "interface.late_promotion"),
        "nothing is promoted, so the front list is empty",
        "Choose another interface.promotion",
    ),
    Absence(
        _pages_change_nothing,
        ("users.depth", "users.friends_depth", "users.attention"),
        ("interface.page_size",),
        "readers stop after a number of stories, wherever a page ends",
        "Set users.depth.whole_pages, or count users.depth in pages",
    ),
    Absence(
        lambda site: "depth" not in _kinds_of_attention(site),
        ("users.attention", "users.upcoming_attention"),
        ("users.depth",),
        "attention does not go by depth",
        "Change users.attention instead",
    ),
    Absence(
        _ignores_votes,
        ("interface.ranking", "interface.upcoming_ranking"),
        ("moderation.penalty", "moderation.second_chance.boost"),
        "no list is ranked by votes",
        "Choose another interface.ranking",
    ),
    Absence(
        lambda site: bool(site.stories.catalogue),
        ("stories.catalogue",),
        (
            "interface.promotion",
            "interface.upcoming_ranking",
            "interface.upcoming_window",
            "stories.interest",
        ),
        "its stories are a catalogue, which stands on the front list from the start",
        "Change stories.catalogue or interface.ranking instead",
    ),
    Absence(
        lambda site: not site.audience.visit_rate,
        ("audience.visit_rate",),
        ("audience.size",),
        "it has no wide audience",
        "Set audience.visit_rate above 0, or change users.count",
    ),
    Absence(
        lambda site: site.interface.friends_page == "off",
        ("interface.friends_page",),
        (*_FRIENDS, "users.friends_rate"),
        "the friends page is off",
        "Set interface.friends_page to votes",
    ),
    Absence(
        lambda site: not (site.users.friends_rate and site.users.friends_share),
        ("users.friends_rate", "users.friends_share"),
        (*_FRIENDS, "interface.friends_page"),
        "nobody checks the friends page",
        "Set users.friends_rate and users.friends_share above 0",
    ),
    Absence(
        _has_no_fans,
        ("network",),
        (
            *(*_FRIENDS, "users.friends_rate", "interface.friends_page"),
            *("stories.fan_interest", "interface.promotion.fan_weight"),
        ),
        "nobody has a fan",
        f"Give it a network with links, {_ANOTHER_BASE}",
    ),
    Absence(
        lambda site: not site.users.herding and not formulas(site),
        ("users.herding",),
        ("interface.scores", "interface.scores_hidden_for"),
        "no reader is moved by a score",
        "Set users.herding above 0",
    ),
    Absence(
        lambda site: site.interface.scores == "hidden",
        ("interface.scores",),
        ("users.herding", "interface.scores_hidden_for"),
        "scores are always hidden",
        "Set interface.scores to shown",
    ),
    Absence(
        lambda site: site.users.downvote_chance == NO_DOWNVOTES and not site.attacks.brigade,
        ("users.downvote_chance", "attacks.brigade"),
        ("interface.bury", "stories.controversy_sigma"),
        "nobody votes against a story",
        "Set users.downvote_chance above 0",
    ),
    Absence(
        lambda site: not site.users.visit_rate,
        ("users.visit_rate",),
        ("interface.recommended", "tastes", "defences"),
        "its readers are all played in bulk, and have no tastes or history of their own",
        "Move some of audience.visit_rate to users.visit_rate",
    ),
    Absence(
        _has_no_comments,
        ("comments.voter_chance", "comments.reader_chance", "users.comment_chance"),
        (
            *(*_RETURNS, "comments.return_chance", "comments.tree", "comments.max_depth"),
            "comments.page",
        ),
        "nobody comments",
        "Set comments.voter_chance above 0",
    ),
    Absence(
        lambda site: not site.comments.return_chance,
        ("comments.return_chance",),
        _RETURNS,
        "no commenter comes back",
        "Set comments.return_chance above 0",
    ),
    Absence(
        _page_lacks(*_COMMENT_VOTES),
        _on_page(*_COMMENT_VOTES),
        _on_page("herding", "scores", "scores_hidden_for"),
        "nobody votes on comments",
        "Set comments.page.upvote_chance above 0",
    ),
    Absence(
        _page_lacks("herding"),
        _on_page("herding"),
        _on_page("scores", "scores_hidden_for"),
        "nobody herds on comments' scores",
        "Set comments.page.herding above 0",
    ),
    Absence(
        lambda site: _value(site, "comments.page.scores") == "hidden",
        _on_page("scores"),
        _on_page("herding", "scores_hidden_for"),
        "comments' scores are never shown",
        "Set comments.page.scores to shown",
    ),
    Absence(
        _page_lacks("downvote_chance", "trial.downvoted"),
        _on_page("downvote_chance", "trial.downvoted"),
        _on_page("bury_below"),
        "no comment is downvoted",
        "Set comments.page.downvote_chance above 0",
    ),
)


def idle_lever(
    baseline: Scenario, arms: Mapping[str, Scenario], network_given: bool = False
) -> IdleLever | None:
    """A key that some arms change, and that has nothing to act on in any of them.

    A key that works in one arm may idle in others, as it does in a corner of a grid. Users of your
    own can do anything, so no key is idle where there are some.
    """
    if baseline.users.classes:
        return None
    before = _phases(baseline)
    after = {name: _phases(arm) for name, arm in arms.items()}
    for absence in ABSENCES:
        if network_given and absence.holds is _has_no_fans:
            continue
        for key in absence.idle:
            changed = {name: _with_new(key, phases, before) for name, phases in after.items()}
            phases = [phase for each in changed.values() for phase in each]
            if (
                phases
                and all(absence.holds(phase) and not phase.users.classes for phase in phases)
                and not any(_with_new(cause, phases, before) for cause in absence.causes)
            ):
                return IdleLever(next(name for name in changed if changed[name]), key, absence)
    return None


def _phases(scenario: Scenario) -> list[Scenario]:
    return [phase for _, phase in scenario.phases()]


def _with_new(key: str, phases: list[Scenario], before: list[Scenario]) -> list[Scenario]:
    """The phases in which a key has a value that it never has in the baseline."""
    known = [value for value, _ in itertools.groupby(_value(phase, key) for phase in before)]
    if known == [_ABSENT]:  # it came with a new `kind`, and was not itself turned
        return []
    return [phase for phase in phases if _value(phase, key) not in [*known, _ABSENT]]
