"""The `network` section: who is a fan of whom."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from simsocial.scenario.units import Section


class Core(Section):
    """A dense core of users who follow one another, and a wide fringe with few links.

    With users ranked from 0, j is a fan of i with chance
    1 - exp(-density (1 + i/fame_offset)^-fame_exponent (1 + j/follow_offset)^-follow_exponent).
    """

    kind: Literal["core"] = "core"
    density: float = Field(18, ge=0)
    """The scale of every link's chance."""
    fame_offset: float = Field(2, gt=0)
    """The rank at which the number of fans starts to fall."""
    fame_exponent: float = Field(0.84, ge=0, le=10)
    """How fast the number of fans falls with rank."""
    follow_offset: float = Field(21, gt=0)
    """The rank at which the number of users followed starts to fall."""
    follow_exponent: float = Field(1.5, ge=0, le=10)
    """How fast the number of users followed falls with rank."""


class WellMixed(Section):
    """No network: vote number N tells about a N^-b users, drawn uniformly, as the theory assumes."""

    kind: Literal["well_mixed"] = "well_mixed"
    a: float = Field(51, ge=0, le=1e6)
    """The scale of new fans a vote."""
    b: float = Field(0.62, ge=0, le=10)
    """How fast new fans a vote fall with the number of votes."""
    submitter_fans: int = Field(40, ge=0, le=100_000_000)
    """The fans of every submitter, S."""


class EdgeList(Section):
    """A file with a link on each row."""

    kind: Literal["file"] = "file"
    path: Path
    """The file, relative to the scenario file."""
    direction: Literal["fan_first", "fan_second", "both"] = "fan_first"
    """Which of a row's two users is the fan."""


class Generated(Section):
    """A graph from one of networkx's generators. An edge runs from the fan to the user followed."""

    kind: Literal["networkx"] = "networkx"
    generator: str
    """The generator's name, such as `barabasi_albert_graph`."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Its keyword arguments. `n` defaults to `users.count`, and `seed` comes from the run's."""


Network = Annotated[Core | WellMixed | EdgeList | Generated, Field(discriminator="kind")]
