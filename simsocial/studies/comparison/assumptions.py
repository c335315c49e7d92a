"""The settings that put a site outside what the rate equation, or the tree model, assumes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from simsocial.scenario import Scenario
from simsocial.scenario.keys import value_at


class Lever(NamedTuple):
    """Something that a site has and a model does not, and the key that sets it."""

    what: str
    key: str
    plain: Any = None
    """The key's value on a site such as the model assumes."""

    def __str__(self) -> str:
        return f"{self.what} (`{self.key}`)"


def outside_the_equation(scenario: Scenario) -> list[Lever]:
    """What the site has, at any time, that the rate equation does not."""
    own = list(_vote_levers(scenario))
    if any(
        _constants(phase) != _constants(scenario) or list(_vote_levers(phase)) != own
        for _, phase in scenario.phases()
    ):
        own.append(Lever("rules that change during the run", "changes", []))
    return own


def as_the_equation_assumes(scenario: Scenario) -> Scenario:
    """The scenario without those levers."""
    return scenario.with_values({each.key: each.plain for each in outside_the_equation(scenario)})


def _settings() -> list[tuple[str, Any]]:
    """Each scenario key, and what its rule says of it."""
    from simsocial.site.rulebook import RULES  # importing the rules takes a moment

    return [setting for rule in RULES for setting in rule.settings.items()]


def _constants(scenario: Scenario) -> list[object]:
    """What the equation holds fixed. It follows timed changes of rates by itself."""
    return [value_at(scenario, key) for key, verdict in _settings() if verdict.steady]


def _vote_levers(scenario: Scenario) -> Iterator[Lever]:
    for key, verdict in _settings():
        if verdict.is_broken_by(scenario, value_at(scenario, key)):
            off = verdict.off(scenario) if callable(verdict.off) else verdict.off
            yield Lever(verdict.what, key, off)


def outside_the_tree_model(scenario: Scenario) -> list[Lever]:
    """What picks parents, at any time, besides the tree model that the run starts with."""
    phases, found = [phase.comments for _, phase in scenario.phases()], []
    if any(phase.max_depth for phase in phases):
        found.append(Lever("a limit on nesting", "comments.max_depth"))
    if any(phase.notifications and phase.return_chance for phase in phases):
        found.append(Lever("authors led back to the very reply", "comments.notifications"))
    if any(phase.page and phase.page.reply_to_read for phase in phases):
        found.append(Lever("authors who answer what they have read", "comments.page"))
    if any(phase.tree != phases[0].tree for phase in phases):
        found.append(Lever("a tree model that changes during the run", "changes"))
    return found
