"""The keys of a search's file, and loading one."""

import dataclasses
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PlainSerializer, model_validator

from simsocial.scenario.alternatives import alternatives_of
from simsocial.scenario.experiment_schema import (
    MOST_ARMS,
    MOST_RUNS,
    read_alternatives,
    unknown_metric,
)
from simsocial.scenario.keys import under
from simsocial.scenario.mistakes import refusal
from simsocial.scenario.settings import without
from simsocial.scenario.study_file import Changes, Listed
from simsocial.scenario.units import Amount, Chance, Conflict, Count, Options, Section
from simsocial.scenario.variation import (
    Source,
    Variation,
    VariationFile,
    load_variation,
)

MOST_AIMS = 3
SHORTLIST, WINNERS = 8, 5
LONGER = 3  # the shortlist runs on this many times the search's replications


def _in_percent(value: Any) -> Any:
    """A bare 2 could be meant as 2 votes, 2% or 200%."""
    if value != 0 and not (isinstance(value, str) and value.strip().endswith("%")):
        raise ValueError(
            f"write {value!r:.60} as a percentage of the baseline, such as 2%. "
            "For a level, use `at_least` or `at_most`."
        )
    return value


Percent = Annotated[
    Chance, BeforeValidator(_in_percent), PlainSerializer(lambda share: f"{100 * share:.12g}%")
]


class Constraint(Section):
    """What a design must keep a metric's mean to."""

    at_least: Amount | None = None
    """The lowest level allowed, in the metric's own unit."""
    at_most: Amount | None = None
    """The highest."""
    may_fall: Percent | None = None
    """How far it may lie under the baseline's, in percent of that."""
    may_rise: Percent | None = None
    """How far above."""

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if all(value is None for _, value in self):
            raise Conflict("give `at_least`, `at_most`, `may_fall` or `may_rise`.")
        if self.at_least is not None and self.at_most is not None and self.at_least > self.at_most:
            raise Conflict("this is above `at_most`. Lower it.", "at_least")
        return self


class SearchFile(VariationFile):
    """A search for the best design. Each is compared with the base, on the same seeds."""

    design: Changes = Field(default_factory=dict)
    """Scenario keys and values for every design and not for the baseline, such as a formula."""
    maximize: Annotated[tuple[str, ...], Listed] = ()
    """The metrics to raise."""
    minimize: Annotated[tuple[str, ...], Listed] = ()
    """The metrics to lower."""
    constraints: dict[str, Constraint] = Field(default_factory=dict)
    """For some metrics, what a design must keep them to."""
    trials: Count = Field(60, ge=2, le=MOST_ARMS)
    """The designs to try."""
    replications: Count = Field(4, ge=1)
    """The runs of each."""
    batch: Count = Field(4, ge=1, le=MOST_ARMS)
    """The designs that are proposed at once. Raise it to fill a large cluster."""
    fresh: Count = Field(30, ge=2)
    """The fresh seeds on which the winners are judged."""
    alternatives: Annotated[tuple[Options, ...] | None, BeforeValidator(read_alternatives)] = Field(
        None, max_length=MOST_ARMS
    )
    """Other plausible settings of the site, or `off`. By default, the base's own."""

    @property
    def fixed(self) -> dict[str, Any]:
        return self.design

    @property
    def aims(self) -> dict[str, int]:
        """For each aim's metric, 1 if it is to rise and -1 if it is to fall."""
        return dict.fromkeys(self.maximize, 1) | dict.fromkeys(self.minimize, -1)

    @property
    def most_winners(self) -> int:
        return WINNERS if len(self.aims) > 1 else 1

    @property
    def fresh_elsewhere(self) -> int:
        """The seeds for each of the other settings."""
        return min(self.fresh, max(4, self.fresh // 3))

    @property
    def most_runs(self) -> int:
        searching = (1 + self.trials + LONGER * (1 + SHORTLIST)) * self.replications
        judging = self.fresh + len(self.alternatives or ()) * self.fresh_elsewhere
        return searching + (1 + self.most_winners) * judging

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.aims:
            raise Conflict(
                "name a metric to raise, as in `maximize: mean_votes`, or one to `minimize`.",
                "maximize",
            )
        if len(self.aims) < len(self.maximize) + len(self.minimize):
            raise Conflict("a metric stands twice among the aims. Keep one.", "minimize")
        if len(self.aims) > MOST_AIMS:
            raise Conflict(
                f"the limit is {MOST_AIMS} aims. Make the others constraints.", "maximize"
            )
        if "seed" in self.design:
            raise Conflict("all designs run on the same seeds. Remove this key.", "design.seed")
        if self.most_runs > MOST_RUNS:
            raise Conflict(
                f"the search would take over {MOST_RUNS:,} runs. Use fewer trials, replications "
                "or fresh seeds.",
                "replications",
            )
        return self


@dataclasses.dataclass(frozen=True)
class Search(Variation[SearchFile]):
    """A search's file, loaded. Its plan has the site's other settings."""

    def check_aims(self, known: Collection[str]) -> None:
        """Refuse an aim or a constraint whose metric is not `known`."""
        for key in ("maximize", "minimize", "constraints"):
            for name in getattr(self.plan, key):
                if name not in known:
                    advice = "list your own metric under `metrics`, and give only its name here."
                    cause = advice if ":" in name else unknown_metric(name, known)
                    raise refusal(self.where((key, name)), f"{key}: {cause}")


def load_search(source: Source, overrides: Mapping[str, Any] | None = None, **keys: Any) -> Search:
    """Load a search by its bundled name, from a file or a mapping, or from a scenario and `keys`.

    `overrides` are scenario keys for every run. `keys` replace the search's own, unless they are
    None. An aim among them replaces all of its aims.
    """
    if keys.get("maximize") or keys.get("minimize"):
        keys |= {aim: keys.get(aim) or () for aim in ("maximize", "minimize")}
    search = load_variation(Search, SearchFile, "search", source, overrides, keys)
    plan = search.plan
    found = (
        alternatives_of(plan.base, search.folder)
        if plan.alternatives is None
        else plan.alternatives
    )
    others = tuple(without(values, [plan.set, overrides or {}]) for values in found)
    for number, values in enumerate(others):
        search.base.with_values(values, under(search.where, "alternatives", str(number)))
    return dataclasses.replace(search, plan=plan.model_copy(update={"alternatives": others}))
