"""The keys of a sensitivity analysis's file, and loading one."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from simsocial.scenario.experiment_schema import BASELINE
from simsocial.scenario.keys import under
from simsocial.scenario.levers import idle_lever
from simsocial.scenario.mistakes import refusal
from simsocial.scenario.schema import Scenario
from simsocial.scenario.study_file import Changes
from simsocial.scenario.units import Conflict, Count
from simsocial.scenario.variation import (
    Source,
    Variation,
    VariationFile,
    load_variation,
)

CHANGED = "changed"
MOST_FOR_SOBOL = 6  # keys, unless the method is named
MOST_RUNS = 200_000  # each pair of runs has a scenario of its own, which is held in memory


class SensitivityFile(VariationFile):
    """Which of some keys decide a metric, or the effect of a change on it."""

    effect: Changes = Field(default_factory=dict)
    """Scenario keys and values. With them, what is explained is the effect of that change."""
    method: Literal["sobol", "screening"] | None = None
    """By default, Sobol indices for up to six keys, and screening for more."""
    samples: Count | None = Field(None, ge=8)
    """The points from which each key is changed: a power of 2. By default 128, or 16 to screen."""

    @property
    def sobol(self) -> bool:
        return self.method == "sobol" if self.method else len(self.vary) <= MOST_FOR_SOBOL

    @property
    def chosen_samples(self) -> int:
        return self.samples or (128 if self.sobol else 16)

    @property
    def changes(self) -> list[dict[str, Any]]:
        return [self.set, self.effect]

    @property
    def most_runs(self) -> int:
        points = self.chosen_samples * (len(self.vary) + 1 + self.sobol)
        return 2 * points * (1 + bool(self.effect))

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if "seed" in self.effect:
            raise Conflict("both sides run on the same seeds. Remove this key.", "effect.seed")
        if self.most_runs > MOST_RUNS:
            raise Conflict(
                f"that makes over {MOST_RUNS:,} runs. Use fewer samples, or screen the keys first.",
                "samples",
            )
        if (samples := self.chosen_samples).bit_count() > 1:
            above = 2 ** samples.bit_length()
            raise Conflict(
                f"Sobol points are even only in powers of 2. Write {above // 2} or {above}.",
                "samples",
            )
        return self


class Sensitivity(Variation[SensitivityFile]):
    """A sensitivity analysis's file, loaded."""

    def sides(self, values: Mapping[str, Any]) -> dict[str, Scenario]:
        """The scenario at some values of the keys, and for an effect the same with the change."""
        site, effect = self.scenario(values), self.plan.effect
        at = under(self.where, "effect")
        return {BASELINE: site} | ({CHANGED: site.with_values(effect, at)} if effect else {})

    def corners(self) -> dict[str, Scenario]:
        return super().corners() | self.sides({})

    def check_levers(self, network_given: bool = False) -> None:
        super().check_levers(network_given)
        if not self.plan.effect:
            return
        sites = [self.base, *self.ends().values()]
        found = [
            idle_lever(site, {CHANGED: site.with_values(self.plan.effect)}, network_given)
            for site in sites
        ]
        if all(found):
            raise refusal(self.where(("effect",)), f"effect: {found[0]}")


def load_sensitivity(
    source: Source, overrides: Mapping[str, Any] | None = None, **keys: Any
) -> Sensitivity:
    """Load an analysis from a file or a mapping, or from a scenario and `keys`.

    `overrides` are scenario keys for every run. `keys` replace the file's own, unless None.
    """
    analysis = load_variation(Sensitivity, SensitivityFile, "sensitivity", source, overrides, keys)
    analysis.sides({})
    return analysis
