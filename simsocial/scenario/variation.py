"""What the files of a search and of a sensitivity analysis share: a base, and keys to vary."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Generic, Self, TypeVar

from pydantic import BeforeValidator, Field, model_validator

from simsocial.scenario import catalog
from simsocial.scenario.documents import read_document
from simsocial.scenario.experiment_schema import (
    BASELINE,
    MOST_METRICS,
    OwnMetric,
    check_metrics,
    read_metric,
)
from simsocial.scenario.horizon import free_keys, own_keys
from simsocial.scenario.keys import Where, under
from simsocial.scenario.labels import short_keys, value_text
from simsocial.scenario.levers import idle_lever
from simsocial.scenario.loading import inherited, with_layers
from simsocial.scenario.mistakes import refusal
from simsocial.scenario.ranges import Distribution, Ranges, ranges_to_data
from simsocial.scenario.schema import Scenario
from simsocial.scenario.settings import Layer
from simsocial.scenario.study_file import Listed, StudyFile, read_keys
from simsocial.scenario.units import Conflict
from simsocial.scenario.workload import Workload, check_workload

Source = str | Path | Mapping[str, Any] | Scenario

MOST_CHOICES = 100
_TAILS = (0.01, 0.99)  # stand for the ends of a distribution that has none


class VariationFile(StudyFile):
    """The keys that both kinds of file have."""

    vary: Ranges = Field(default_factory=dict)
    """For each scenario key to vary, a range or a list of values."""
    metrics: Annotated[
        tuple[Annotated[str | OwnMetric, BeforeValidator(read_metric)], ...] | None, Listed
    ] = Field(None, min_length=1, max_length=MOST_METRICS)
    """The metrics to report, the most important first."""

    @model_validator(mode="after")
    def _has_something_to_vary(self) -> Self:
        if not self.vary:
            raise Conflict(
                "name the keys to vary, as in `vary: {interface.promotion.votes: 20 to 80}`, "
                "or with --vary interface.promotion.votes=20..80.",
                "vary",
            )
        for key, each in self.vary.items():
            if key == "seed":
                raise Conflict("the study chooses the seeds. Remove this key.", "vary.seed")
            if len(each.choices or ()) > MOST_CHOICES:
                raise Conflict(f"the limit is {MOST_CHOICES} values. Give a range.", f"vary.{key}")
        return self

    @property
    def fixed(self) -> dict[str, Any]:
        """The changes that every varied scenario has, and the base has not."""
        return {}

    @property
    def changes(self) -> list[dict[str, Any]]:
        """Every mapping of scenario keys that the file holds."""
        return [self.set, self.fixed]


Plan = TypeVar("Plan", bound=VariationFile)


@dataclass(frozen=True)
class Variation(Generic[Plan]):
    """A study's file, loaded. A point is a share from 0 to 1 of each varied key's range."""

    plan: Plan
    base: Scenario
    ranges: dict[str, Distribution]
    free_keys: tuple[str, ...]
    """Which of the warm-up and the lifetime may be lengthened."""
    where: Where
    folder: Path | None
    """That of the study's file, if it has one."""

    @property
    def seed(self) -> int:
        return self.base.seed if self.plan.seed is None else self.plan.seed

    def values(self, point: Iterable[float]) -> dict[str, Any]:
        """Each varied key's value at a point."""
        pairs = zip(self.ranges.items(), point, strict=True)
        return {key: each.at(float(share)) for (key, each), share in pairs}

    def scenario(self, values: Mapping[str, Any], base: Scenario | None = None) -> Scenario:
        """The base, or another, with the plan's fixed changes and then these values."""
        return with_layers(base or self.base, [Layer(self.plan.fixed), Layer(values)])

    def with_values(self, values: Mapping[str, Any]) -> Self:
        """The study with new values for some keys of its base."""
        return replace(self, base=self.base.with_values(values))

    def ends(self) -> dict[str, Scenario]:
        """A scenario for each end or choice of each key, with the other keys as they start."""
        found, short = {}, short_keys(self.ranges)
        for key, each in self.ranges.items():
            values = each.choices or [
                end if math.isfinite(end) else each.at(share)
                for end, share in zip((each.low, each.high), _TAILS, strict=True)
            ]
            for value in values:
                text = f"{value:g}" if isinstance(value, float) else value_text(value)
                found[f"{short[key]}={text}"] = self.scenario({key: value})
        return found

    def corners(self) -> dict[str, Scenario]:
        """The scenarios on which the warm-up and the lifetime are tried."""
        return {BASELINE: self.base} | self.ends()

    def check_levers(self, network_given: bool = False) -> None:
        """Refuse a key that has nothing to act on anywhere in the ranges."""
        if idle := idle_lever(self.scenario({}), self.ends(), network_given):
            raise refusal(self.where(("vary", idle.key)), str(idle))

    def check_metrics(self, known: Collection[str]) -> list[str]:
        """Refuse a metric that is not `known`, nor the file's own. Gives the names of both."""
        return check_metrics(self.plan.metrics, known, self.where)

    def keys(self) -> dict[str, Any]:
        """The keys of a file for this study, with its base resolved and without its metrics."""
        resolved = {"base", "set", "vary", "metrics", "seed", "lengthen"}
        own = self.plan.model_dump(mode="json", exclude=resolved, exclude_none=True)
        ranges = ranges_to_data(self.plan.vary)
        return own | dict(base=self.base, vary=ranges, seed=self.seed, lengthen=self.free_keys)


Loaded = TypeVar("Loaded", bound=Variation[Any])


def load_variation(
    kind: type[Loaded],
    model: type[VariationFile],
    command: str,
    source: Source,
    overrides: Mapping[str, Any] | None,
    keys: Mapping[str, Any],
) -> Loaded:
    """Load a study's file, or a scenario to serve as its base. `keys` replace the file's own."""
    path, data, written = _read(source, command)
    plan, where = read_keys(model, data, written, keys)
    folder = path.parent if path else None
    base = plan.load_site(plan.base, ("base",), folder, where, overrides)
    sizes = [inherited(base).plus(Workload.of(plan.fixed))]
    check_workload(sizes * sum(len(it.choices or "..") for it in plan.vary.values()), where(()))
    start = with_layers(base, [Layer(plan.fixed, under(where, "design"))])
    ranges = {key: each.on(start, key, under(where, "vary")) for key, each in plan.vary.items()}
    changes = [*plan.changes, overrides or {}, dict.fromkeys(plan.vary, 0)]
    stated = plan.base if path or isinstance(source, Mapping) else own_keys(source)
    return kind(plan, base, ranges, free_keys(stated, changes, plan.lengthen), where, folder)


def _read(source: Source, command: str) -> tuple[Path | None, Mapping[str, Any], Where]:
    if isinstance(source, str | Path):
        document = read_document(catalog.find_kind(source, catalog.kinds_for(command)))
        if document.data.keys() & {"base", "vary"}:
            return document.path, document.data, document.where
    elif isinstance(source, Mapping) and source.keys() & {"base", "vary"}:
        return None, source, lambda key: ""
    return None, {"base": source}, lambda key: ""
