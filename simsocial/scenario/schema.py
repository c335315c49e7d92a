"""A whole scenario."""

from typing import Any

from pydantic import Field

from simsocial.scenario.interface import Interface
from simsocial.scenario.network import Core, Network
from simsocial.scenario.stories import Comments, Stories
from simsocial.scenario.units import Hours, Section, Span
from simsocial.scenario.users import Users


class Time(Section):
    """How long a run lasts. It goes on for one more `stories.lifetime`, so the cohort can close."""

    warmup: Hours = 48
    """The time that the lists are given to fill. Stories submitted in it are not measured."""
    duration: Span = 168
    """The time during which the cohort, the stories that are measured, is submitted."""


class Change(Section):
    """New values for some keys, from a moment in the run on."""

    at: Hours
    """The moment, counted from the start of the warm-up."""
    set: dict[str, Any]
    """Dotted keys and their new values."""


class Scenario(Section):
    """Everything that defines a site and a run of it."""

    description: str = ""
    """A line on what the scenario is for."""
    seed: int = Field(1, ge=0, lt=2**63)
    """The seed, unless the run is given another."""
    time: Time = Time()
    users: Users = Users()
    network: Network = Core()
    """Who is a fan of whom."""
    stories: Stories = Stories()
    interface: Interface = Interface()
    comments: Comments = Comments()
    changes: tuple[Change, ...] = ()
    """Changes in mid-run."""

    @property
    def end(self) -> float:
        """The hour at which a run ends."""
        return self.time.warmup + self.time.duration + self.stories.lifetime

    def phases(self) -> list[tuple[float, "Scenario"]]:
        """The settings in force from hour 0, and from each later moment at which they change."""
        return [(0.0, self)]
