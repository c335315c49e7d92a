"""The `network` section: who is a fan of whom."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, field_validator

from simsocial.scenario.units import (
    KINDS,
    SHORTHAND,
    Count,
    Number,
    Options,
    Section,
    absolute,
)


class Core(Section):
    """A dense core of users who follow one another, and a wide fringe with few links.

    With users ranked from 0, j is a fan of i with chance
    1 - exp(-density (1 + i/fame_offset)^-fame_exponent (1 + j/follow_offset)^-follow_exponent).
    """

    kind: Literal["core"] = "core"
    density: Number = Field(18, ge=0, le=1e9)
    """The scale of every link's chance."""
    fame_offset: Number = Field(2, gt=0)
    """The rank at which the number of fans starts to fall."""
    fame_exponent: Number = Field(0.84, ge=0, le=10)
    """How fast the number of fans falls with rank."""
    follow_offset: Number = Field(21, gt=0)
    """The rank at which the number of users followed starts to fall."""
    follow_exponent: Number = Field(1.5, ge=0, le=10)
    """How fast the number of users followed falls with rank."""


class WellMixed(Section):
    """No network: vote N tells about a N^-b users, drawn uniformly, as the theory assumes."""

    kind: Literal["well_mixed"] = "well_mixed"
    a: Number = Field(51, ge=0, le=1e6)
    """The scale of new fans a vote."""
    b: Number = Field(0.62, ge=0, le=10)
    """How fast new fans a vote fall with the number of votes."""
    submitter_fans: Count = Field(40, ge=0, le=100_000_000)
    """The fans of every submitter, S."""


class EdgeList(Section):
    """A file with a link on each row."""

    kind: Literal["file"] = "file"
    path: Path
    """The file, relative to the scenario file."""
    direction: Literal["fan_first", "fan_second", "both"] = "fan_first"
    """Which of a row's two users is the fan. With `both`, each follows the other."""
    columns: tuple[int | str, int | str] | None = None
    """The two users' columns, by name or by position from 1, if the file leaves that in doubt."""

    @field_validator("path")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return absolute(path)


class Generated(Section):
    """A graph from one of networkx's generators. An edge runs from the fan to the user followed."""

    kind: Literal["networkx"] = "networkx"
    generator: str
    """The generator's name, such as `barabasi_albert_graph`."""
    options: Options = Field(default_factory=dict)
    """Its keyword arguments. `n` defaults to `users.count`, and `seed` comes from the run's."""


Network = Annotated[Core | WellMixed | EdgeList | Generated, KINDS, SHORTHAND]
