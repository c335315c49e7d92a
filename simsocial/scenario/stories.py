"""The `stories` and `comments` sections: what is submitted, and how it is discussed."""

from typing import Annotated, Literal

from pydantic import Field

from simsocial.scenario.trees import Tree
from simsocial.scenario.units import (
    KINDS,
    SHORTHAND,
    Chance,
    Count,
    Hours,
    Number,
    Rate,
    Section,
    Span,
    UserId,
)


class LognormalInterest(Section):
    """Interest is lognormal, capped at 1."""

    kind: Literal["lognormal"] = "lognormal"
    mu: Number = Field(default=-4.55, ge=-100, le=100)
    """The mean of log interest."""
    sigma: Number = Field(default=1.43, ge=0, le=20)
    """The deviation of log interest."""


class FixedInterest(Section):
    """Every story is as interesting as any other."""

    kind: Literal["fixed"] = "fixed"
    value: Chance
    """The interest."""


class FanInterest(Section):
    """A story's interest to fans of its earlier voters, on whichever page they meet it.

    It is the general interest times a lognormal factor that each story draws once, capped at 1.
    """

    factor: Number = Field(default=1, ge=0, le=1e6)
    """The median factor."""
    sigma: Number = Field(default=0, ge=0, le=20)
    """The deviation of its log. Above 0, some stories are niche and others broad."""


class Planted(Section):
    """A story of your choosing, added to those that arrive by chance. They stay the same."""

    at: Hours
    """When it is submitted, counted from the start of the warm-up."""
    interest: Chance
    """Its interest."""
    submitter: UserId | None = None
    """The submitter's id. Without it she is drawn by activity."""


class Stories(Section):
    """The submissions."""

    rate: Rate = 54
    """Submissions an hour."""
    interest: Annotated[LognormalInterest | FixedInterest, KINDS, SHORTHAND] = LognormalInterest()
    """The chance that a user who sees a story votes for it, r. Each story draws it once."""
    fan_interest: FanInterest = FanInterest()
    """How fans' interest differs from everyone else's."""
    lifetime: Span = 96
    """The age at which a story closes and leaves every page."""
    planted: tuple[Planted, ...] = ()
    """Stories of your choosing."""


class Delay(Section):
    """A lognormal wait."""

    median: Span = 1
    """The median wait."""
    sigma: Number = Field(default=1, ge=0, le=20)
    """The deviation of its log."""


class Comments(Section):
    """The discussion under each story."""

    tree: Tree = Field(default="meneame", validate_default=True)
    """How a comment picks its parent: a site's name, or a model with its parameters."""
    voter_chance: Chance = 0.04
    """The chance that a user who votes at first sight also comments."""
    reader_chance: Chance = 0.003
    """The chance that a user who does not vote comments."""
    return_chance: Annotated[Chance, Field(le=0.99, json_schema_extra={"maximum": 0.99})] = 0.5
    """The chance that a comment's author comes back to comment again when someone else replies."""
    return_delay: Delay = Delay()
    """How long she takes to come back."""
    notifications: Chance = 0
    """The share of returning authors whom a notification leads to answer that very reply."""
    max_depth: Count | None = Field(default=None, ge=1, le=1_000_000_000)
    """The deepest level of nesting. A reply that would go deeper stands beside what it answers."""
