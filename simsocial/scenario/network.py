"""The `network` section: who is a fan of whom."""

import inspect
import math
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from simsocial.scenario.generators import MOST_SIZE, SIZES
from simsocial.scenario.mistakes import suggest
from simsocial.scenario.units import (
    KINDS,
    SHORTHAND,
    Conflict,
    Count,
    Number,
    Options,
    Section,
    absolute,
)

Column = Annotated[int, Field(strict=True, ge=1)] | str


class Core(Section):
    """A dense core of users who follow one another, and a wide fringe with few links.

    With users ranked from 0, j is a fan of i with chance
    1 - exp(-density (1 + i/fame_offset)^-fame_exponent (1 + j/follow_offset)^-follow_exponent).
    """

    kind: Literal["core"] = "core"
    density: Number = Field(default=13, ge=0, le=1e9)
    """The scale of every link's chance."""
    fame_offset: Number = Field(default=2, gt=0)
    """The rank at which the number of fans starts to fall."""
    fame_exponent: Number = Field(default=0.8, ge=0, le=10)
    """How fast the number of fans falls with rank."""
    follow_offset: Number = Field(default=21, gt=0)
    """The rank at which the number of users followed starts to fall."""
    follow_exponent: Number = Field(default=1.5, ge=0, le=10)
    """How fast the number of users followed falls with rank."""


class WellMixed(Section):
    """No network: vote N tells about a N^-b users, drawn uniformly, as the theory assumes."""

    kind: Literal["well_mixed"] = "well_mixed"
    a: Number = Field(default=51, ge=0, le=1e6)
    """The scale of new fans a vote."""
    b: Number = Field(default=0.62, ge=0, le=10)
    """How fast new fans a vote fall with the number of votes."""
    submitter_fans: Count = Field(default=40, ge=0, le=100_000_000)
    """The fans of every submitter, S."""


class EdgeList(Section):
    """An edge list, or a network in GraphML, GEXF, GML, Pajek's format or Matrix Market's."""

    kind: Literal["file"] = "file"
    path: Path
    """The file, relative to the scenario file."""
    direction: Literal["fan_first", "fan_second", "both"] = "fan_first"
    """Which of a row's two users is the fan. With `both`, each follows the other."""
    columns: tuple[Column, Column] | None = None
    """The two users' columns, by name or by position from 1, if the file leaves that in doubt."""
    encoding: str | None = None
    """The encoding of its text, such as `cp1252` or `utf-16`, if that is not UTF-8."""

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

    @field_validator("generator")
    @classmethod
    def _known(cls, name: str) -> str:
        if name not in SIZES:
            raise ValueError(
                f"{name!r:.60} is not a generator that a scenario can name. "
                f"{suggest(name, SIZES, 'generators')} From Python, any graph can be passed."
            )
        return name

    def size(self, users: int) -> float:
        """About how many nodes and edges the graph has. One that cannot be made is refused."""
        keys = ("network.options", "network.generator", "users.count")
        estimate, options = SIZES[self.generator], {"n": users, **self.options}
        try:
            inspect.signature(estimate).bind(**options)
        except TypeError as error:
            raise Conflict(f"{self.generator} is {error}. Add it.", *keys) from None
        try:
            if not all(0 <= number < math.inf for number in _numbers(options)):
                raise ValueError
            size = estimate(**options)
        except (TypeError, ValueError, ZeroDivisionError):
            raise Conflict(
                f"these are not arguments that {self.generator} can take. Give numbers that are "
                "not negative, NaN or infinite, as networkx's manual describes.",
                *keys,
            ) from None
        except OverflowError:
            size = math.inf
        if size > MOST_SIZE:
            raise Conflict(
                f"{self.generator} would make over {MOST_SIZE:,.0f} nodes and edges, which is "
                "the limit. Lower its options or users.count, or use the kind core.",
                *keys,
            )
        return size


def _numbers(value: Any) -> list[float]:
    if isinstance(value, dict | list | tuple):
        items = value.values() if isinstance(value, dict) else value
        return [number for item in items for number in _numbers(item)]
    if isinstance(value, str):
        raise TypeError
    return [] if value is None else [value]


Network = Annotated[Core | WellMixed | EdgeList | Generated, KINDS, SHORTHAND]
