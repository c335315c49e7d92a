"""The keys of an experiment file."""

import math
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from simsocial.errors import InputError
from simsocial.scenario.keys import Where
from simsocial.scenario.mistakes import refusal, suggest
from simsocial.scenario.ranges import Ranges
from simsocial.scenario.settings import Layer
from simsocial.scenario.study_file import StudyFile, or_empty
from simsocial.scenario.units import Code, Conflict, Count, Number, Options, Section

BASELINE = "baseline"
MOST_ARMS = 2_000
MOST_RUNS = 5_000_000
MOST_METRICS = 1_000
MOST_SITES = 1_000
DEFAULT_DRAWS = 16
LEAST_PILOT = 20
DEFAULT_REPLICATIONS = 30
RUN_COLUMNS = (
    *("arm", "replication", "seed", "error", "setting"),
    *("part", "run", "network_seed", "stories_seed", "audience_seed"),
)


def check_metric_name(name: str) -> str:
    """Refuse a name that cannot head a metric's column."""
    if not name.isidentifier():
        raise InputError(
            f"{name!r:.60} cannot name a metric. Use letters, digits and underscores: "
            "from Python, a function with a name, or Metric(name, function)."
        )
    if name in RUN_COLUMNS:
        raise InputError(f"{name} is a column of a study's table. Give the metric another name.")
    return name


def unknown_metric(name: str, known: Collection[str]) -> str:
    """What to say of a metric that is not among those `known`."""
    return f"there is no metric {name!r:.60}. {suggest(name, known, 'metrics')}"


class OwnMetric(Section):
    """A metric of your own."""

    function: Code
    """A function from a `Run` to a number, as `module:name` or `file.py:name`. NaN is undefined."""
    name: str = ""
    """Its column's name. By default, the function's."""
    label: str = ""
    """What sentences and figures call it. By default, its name."""
    population: str = "not stated"
    """What it is taken over, such as `promoted stories`."""
    unit: str = ""
    """Its unit. A `share` is shown in percent."""
    selected: bool = False
    """Whether the design decides which stories it is taken over, so that arms compare others."""
    needs_logs: bool = True
    """Whether it reads `run.votes` or `run.comments`. Runs without them are faster."""
    better: Literal["higher", "lower"] | None = None
    """Which way is good for the site: `higher` or `lower`. Findings use it to rank the arms."""

    @property
    def column(self) -> str:
        """The name that it goes by."""
        if isinstance(self.function, str):
            return self.name or self.function.rpartition(":")[2].rpartition(".")[2]
        return self.name or getattr(self.function, "__name__", "")

    @model_validator(mode="after")
    def _named(self) -> Self:
        check_metric_name(self.column)
        return self


def check_metrics(
    listed: Iterable[str | OwnMetric] | None, known: Collection[str], where: Where
) -> list[str]:
    """Refuse a file's metric that is neither `known` nor its own. Gives the names of both."""
    own: list[str] = []
    for number, metric in enumerate(listed or ()):
        at = where(("metrics", str(number)))
        if isinstance(metric, str):
            if metric not in known:
                raise refusal(at, "metrics", unknown_metric(metric, known))
        elif metric.column in own:
            raise refusal(at, "metrics", f"two are named {metric.column}. Give one a `name`.")
        else:
            own.append(metric.column)
    return [*known, *own]


class Precision(Section):
    """Replicate until an interval is narrow enough. A pilot fixes the number, by Stein's rule."""

    metric: str
    """The metric whose effects must be precise, in every arm."""
    within: Number = Field(gt=0)
    """The half-width wanted of each 95% interval, in the metric's own unit."""
    pilot: Count = Field(LEAST_PILOT, ge=LEAST_PILOT)
    """The replications from which the rest are planned. They count towards the result."""
    cap: Count = Field(1000, ge=LEAST_PILOT)
    """The most replications to make, whatever the pilot asks for."""

    @model_validator(mode="after")
    def _room_for_pilot(self) -> Self:
        if self.cap < self.pilot:
            raise Conflict(f"this is under the pilot of {self.pilot}. Raise it.", "cap")
        return self


def _arms(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(name): or_empty(values) for name, values in value.items()}
    return or_empty(value)


def _sweep(value: Any) -> Any:
    """Nested keys as dotted ones."""
    if isinstance(value, Mapping):
        return {".".join(key): values for key, values in Layer(value).settings()}
    return or_empty(value)


def _sites(value: Any) -> Any:
    """A list of sites, by the names of their files."""
    if not isinstance(value, list | tuple):
        if isinstance(value, Mapping | None):
            return or_empty(value)
        raise ValueError("write a list of scenarios, as in [hacker-news, mine.yaml].")
    names = [str(each) if isinstance(each, str | Path) else "" for each in value]
    stems = [Path(name).stem for name in names]
    return {
        (stem if stems.count(stem) == 1 else name) or f"site {number}": each
        for number, (stem, name, each) in enumerate(zip(stems, names, value, strict=True), 1)
    }


def read_alternatives(value: Any) -> Any:
    if isinstance(value, bool | str):
        if str(value).lower() not in ("on", "true", "yes", "off", "false", "no", "none"):
            raise ValueError("write off, or a list whose items have scenario keys and values.")
        return None if str(value).lower() in ("on", "true", "yes") else ()
    return value


def read_metric(value: Any) -> Any:
    if callable(value) or (isinstance(value, str) and ":" in value):
        value = {"function": value}
    return OwnMetric.model_validate(value) if isinstance(value, Mapping) else value


class ExperimentFile(StudyFile):
    """A comparison of designs. Each arm is compared with the base, on the same seeds."""

    arms: Annotated[dict[str, Options], BeforeValidator(_arms)] = Field(default_factory=dict)
    """For each arm's name, the scenario keys and values in which it differs."""
    sweep: Annotated[dict[str, tuple[Any, ...]], BeforeValidator(_sweep)] = Field(
        default_factory=dict
    )
    """For some scenario keys, a list of values. Each combination is one more arm."""
    uncertain: Ranges = Field(default_factory=dict)
    """For some scenario keys, the range, distribution or list of values that may be true."""
    draws: Count | None = Field(None, ge=2, le=MOST_SITES)
    """How many settings to draw from `uncertain`, and the most `alternatives` to use."""
    sites: Annotated[dict[str, Any], BeforeValidator(_sites)] = Field(
        default_factory=dict, max_length=MOST_SITES
    )
    """Other scenarios that are as plausible as the base: a list, or a mapping that names them."""
    alternatives: Annotated[tuple[Options, ...] | None, BeforeValidator(read_alternatives)] = Field(
        None, max_length=MOST_SITES
    )
    """Other plausible settings of the base, each as keys and values, or `off` for none."""
    metrics: tuple[Annotated[str | OwnMetric, BeforeValidator(read_metric)], ...] | None = None
    """The metrics to compare, the most important first. By default, the standard ones."""
    replications: Count | None = Field(None, ge=2)
    """The runs of each arm: 30, unless this or `precision` is given."""
    precision: Precision | None = None
    """A precision to reach, in place of a number of replications."""
    controls: bool = True
    """Whether to adjust effects for the stories that the seeds drew, from 20 replications."""

    @property
    def most_replications(self) -> int:
        """The number of replications, or its cap."""
        return self.precision.cap if self.precision else self.replications or DEFAULT_REPLICATIONS

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.replications and self.precision:
            raise Conflict(
                "`precision` decides the number of replications. Keep one of the two.",
                "replications",
            )
        if self.arms.get(BASELINE):
            raise Conflict(
                "the baseline is the base itself. Move these keys to `set`, or rename the arm.",
                f"arms.{BASELINE}",
            )
        if self.sites and self.alternatives:
            raise Conflict("`sites` takes their place. Keep one of the two.", "alternatives")
        if self.metrics == ():
            raise Conflict("the list is empty. Name a metric, or remove the key.", "metrics")
        if len(self.metrics or ()) > MOST_METRICS:
            raise Conflict(f"the limit is {MOST_METRICS:,} metrics. Name fewer.", "metrics")
        self._check_size()
        return self

    def _check_size(self) -> None:
        for key, values in self.sweep.items():
            if not values:
                raise Conflict("the list is empty. Give some values to try.", f"sweep.{key}")
        points = math.prod(map(len, self.sweep.values())) if self.sweep else 0
        arms = len({BASELINE, *self.arms}) + points
        if arms == 1:
            raise Conflict(
                "there is nothing to compare with the base. Add an arm, as in "
                "`arms: {stricter: {interface.promotion.votes: 60}}`, or a sweep.",
                "arms",
            )
        if arms > MOST_ARMS:
            raise Conflict(
                f"that makes {_large(arms)} arms and {_large(arms * self.most_replications)} runs, "
                f"and the limit is {MOST_ARMS:,} arms. Use fewer keys or values.",
                "sweep" if points else "arms",
            )
        if arms * self.most_replications > MOST_RUNS:
            raise Conflict(
                f"with {arms:,} arms that makes {_large(arms * self.most_replications)} runs, and "
                f"the limit is {MOST_RUNS:,}. Use fewer replications or arms.",
                "precision.cap" if self.precision else "replications",
            )


def _large(count: int) -> str:
    return f"{count:,}" if count < 10**15 else f"about 10^{math.log10(count):.0f}"
