"""The `users` section: who comes, how often, how far they read and what sways them."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field

from simsocial.scenario.units import Chance, Rate, Section, Span

Code = str | Callable[..., Any]
UserId = int | str


class Depth(Section):
    """How far down a list a reader goes: an inverse-Gaussian depth."""

    mean: float = Field(0.6, gt=0)
    """The mean depth, µ."""
    shape: float = Field(0.6, gt=0)
    """The shape, λ. The variance is µ³/λ."""
    unit: Literal["pages", "stories"] = "pages"
    """What `mean` and `shape` count. In pages, a longer page is read further; in stories, not."""
    whole_pages: bool = False
    """Whether a reader finishes every page that she starts. If not, she stops at the nearest story."""


class PowerLawActivity(Section):
    """The user ranked i by fans is drawn in proportion to (1 + i/offset)^-exponent."""

    kind: Literal["power_law"] = "power_law"
    exponent: float = Field(1.5, ge=0, le=10)
    """How fast activity falls with rank."""
    offset: float = Field(140, gt=0)
    """The rank at which it starts to fall."""


class UniformActivity(Section):
    """Everyone is as active as anyone else."""

    kind: Literal["uniform"] = "uniform"


class Cycle(Section):
    """A rhythm, hour by hour, shared by visits, submissions and checks of the friends page.

    A week's totals stay the same. A run starts at midnight at the start of a Monday.
    """

    daily: Chance = 0
    """The amplitude of a cosine over the day: at 0.5 the peak is three times the trough."""
    peak_hour: float = Field(21, ge=0, le=24)
    """The busiest hour of the day."""
    weekend: Chance = 0
    """How much quieter Saturday and Sunday are than weekdays: at 0.3, by 30%."""


class UserClass(Section):
    """Some users, who run through Python as a subclass of `User`. Give `share` or `ids`."""

    type: Code
    """The class, as `module:Name` or `file.py:Name`."""
    share: Chance | None = None
    """The share of all users, drawn uniformly from those not yet given a class."""
    ids: tuple[UserId, ...] | None = None
    """The users' own ids."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Keyword arguments for the class."""


class Users(Section):
    """The audience."""

    count: int = Field(70_000, ge=1, le=100_000_000)
    """How many users there are. It is raised to fit a network that has more."""
    visit_rate: Rate = 600
    """Visits to the front list an hour, ν."""
    upcoming_share: Chance = 0.3
    """The chance that a visitor goes on to the upcoming list, c."""
    friends_rate: Rate = 0.12
    """How often each user checks her friends page, an hour, ω."""
    depth: Depth = Depth()
    """How far visitors read the front and upcoming lists."""
    friends_depth: Depth | None = None
    """How far users read the friends page. Without it they read all that they have not seen."""
    activity: Annotated[PowerLawActivity | UniformActivity, Field(discriminator="kind")] = (
        PowerLawActivity()
    )
    """Who submits, and who opens the upcoming list. Other visitors are drawn uniformly."""
    social_influence: float = Field(0, ge=-2, le=2)
    """The chance of a vote is multiplied by (the votes shown)^this, on every page."""
    novelty_half_life: Span | None = None
    """The story's age at which the chance of a vote has halved. Without it, nothing fades."""
    cycle: Cycle = Cycle()
    """The daily and weekly rhythm of activity."""
    classes: tuple[UserClass, ...] = ()
    """Users with rules of your own."""
