"""Tuning keys of a scenario until several metrics meet their targets at once."""

import contextlib
import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from simsocial.errors import InputError
from simsocial.results.repeating import repeatable
from simsocial.running.inputs import Named
from simsocial.running.runs import replication_seeds
from simsocial.running.study import Options, Study
from simsocial.scenario import Scenario, load_scenario
from simsocial.scenario.levers import idle_lever
from simsocial.studies.calibration.result import Calibration
from simsocial.studies.calibration.search import Search, Values
from simsocial.studies.calibration.terms import (
    Range,
    Target,
    TunedKey,
    named_targets,
    targets_of,
    tuned_keys_of,
)
from simsocial.studies.horizon import settle
from simsocial.studies.wording import capital

_ATTEMPTS = 3  # each with three times the runs of the last
_LEAST_CHECKS = 8


@repeatable("calibrate")
def calibrate(
    scenario: Scenario | str | Path | Mapping[str, Any],
    tune: Iterable[str] | Mapping[str, Range | None] = (),
    targets: str | Mapping[Any, float | Range] | Sequence[tuple[Named, float | Range]] = (),
    overrides: Mapping[str, Any] | None = None,
    *,
    replications: int = 2,
    rounds: int = 30,
    seed: int | None = None,
    **options: Unpack[Options],
) -> Calibration:
    """Turn the keys in `tune` until each metric's mean meets its target, or is as near as can be.

    `tune` lists dotted keys, or maps each to the (low, high) that it must keep to. `targets` maps
    metrics to a value, which is met within 5%, or to (low, high), where None leaves an end open.
    `"digg-2006"` stands for the vote paper's figures.

    Every setting is tried on the same `replications` seeds, for at most `rounds` rounds. The result
    is then judged on fresh seeds. If only those show a miss, the search goes on with more.

    `scenario` may be a stored calibration, and the rest is as in `run_experiment`.
    """
    study = Study("calibrate", **options)
    base = load_scenario(scenario, overrides)
    tuned_keys = tuned_keys_of(base, tune)
    _check_levers(base, tuned_keys, options.get("network") is not None)
    targets = named_targets(targets) if isinstance(targets, str) else targets
    pairs = targets.items() if isinstance(targets, Mapping) else targets
    wanted = targets_of({study.inputs.metrics([metric])[0]: value for metric, value in pairs})
    if not (1 <= replications <= 10_000 and rounds >= 1):
        raise InputError("Give from 1 to 10,000 replications, and at least 1 round.")
    seed = base.seed if seed is None else seed
    asked = {
        "scenario": base,
        # Lists, since the order of the keys bears on the search.
        "tune": [(tuned.key, (tuned.low, tuned.high)) for tuned in tuned_keys],
        "targets": [(target.metric, (target.low, target.high)) for target in wanted],
        "replications": replications,
        "rounds": rounds,
        "seed": seed,
    }
    with study.asked(asked, counts={"rounds": rounds}, seed=seed):
        result = _Tuning(base, tuned_keys, wanted, study).run(seed, replications, rounds)
        # The scenario is the product, so its lifetime is questioned and never changed.
        cautions = settle(study, {"": result.scenario}, seed).cautions
        return study.finish(replace(result, site_cautions=cautions))


def _check_levers(base: Scenario, tuned_keys: list[TunedKey], network_given: bool) -> None:
    """Refuse a key that has nothing to act on, however the others are moved."""
    moved = {}
    for offset in (-1, 1):
        with contextlib.suppress(InputError):  # the search keeps away from what is not valid
            moved[str(offset)] = base.with_values(
                {tuned.key: tuned.value(offset) for tuned in tuned_keys}
            )
    if idle := idle_lever(base, moved, network_given):
        raise InputError(capital(str(idle)))


@dataclass
class _Tuning:
    """One calibration under way. A point is each key's offset from its start."""

    base: Scenario
    tuned_keys: list[TunedKey]
    targets: list[Target]
    study: Study
    history: list[dict[str, float]] = field(default_factory=list)
    runs: int = 0
    _seeds: Sequence[int] = ()
    _means: dict[tuple[float, ...], Values] = field(default_factory=dict)

    def run(self, seed: int, replications: int, rounds: int) -> Calibration:
        search, point = self._search(), np.zeros(len(self.tuned_keys))
        self.base.with_values(self._values(point))  # a start that is not valid is bad input
        for attempt in range(_ATTEMPTS):
            count = replications * 3**attempt
            self._seeds, self._means = replication_seeds(seed, count, "calibration"), {}
            if not self.history:
                self._record(point)
            start, left = point, rounds + 1 - len(self.history)
            for point in itertools.islice(search.rounds(start), left):
                self._record(point)
            fresh = replication_seeds(seed, max(_LEAST_CHECKS, 2 * count), f"check {attempt}")
            result = self._judge(point, fresh)
            if result.met or not self._meets(point) or len(self.history) > rounds:
                break
        return result

    def _search(self) -> Search:
        ends = np.array([(target.low, target.high) for target in self.targets]).T
        return Search(
            self._gaps,
            bounds=np.array([tuned.bounds() for tuned in self.tuned_keys]).T,
            open_ends=np.where(np.isinf(ends), 0, [[-np.inf], [np.inf]]),
        )

    def _values(self, point: Values) -> dict[str, float]:
        return {
            tuned.key: tuned.value(offset)
            for tuned, offset in zip(self.tuned_keys, point, strict=True)
        }

    def _gaps(self, points: Values) -> Values:
        means = self._means_at(points)
        return np.column_stack([t.gap(mean) for t, mean in zip(self.targets, means.T, strict=True)])

    def _meets(self, point: Values) -> bool:
        means = self._means_at(point[None])[0]
        return all(t.low <= mean <= t.high for t, mean in zip(self.targets, means, strict=True))

    def _means_at(self, points: Values) -> Values:
        """Each point's metrics. They are all NaN where the scenario would not be valid."""
        settings = [self._values(point) for point in points]
        new = {}
        for values in settings:
            if (key := tuple(values.values())) not in self._means:
                self._means[key] = np.full(len(self.targets), math.nan)
                try:
                    new[key] = _label(values), self.base.with_values(values)
                except InputError:
                    continue
        if new:
            stage = f"Round {len(self.history)}" if self.history else "Measuring the start"
            tables = self._run(dict(new.values()), self._seeds, stage)
            self._means.update(zip(new, (each.mean().to_numpy() for each in tables), strict=True))
        return np.array([self._means[tuple(values.values())] for values in settings])

    def _run(
        self, scenarios: dict[str, Scenario], seeds: Sequence[int], stage: str
    ) -> list[pd.DataFrame]:
        """Each scenario's metrics, with a row for each seed."""
        metrics = [target.metric for target in self.targets]
        results = self.study.run(scenarios, seeds, metrics, stage=stage)
        self.runs += len(scenarios) * len(seeds)
        for label, runs in results.items():
            for row, failure in sorted(runs.failures.items()):
                raise InputError(
                    f"The run with {label} and seed {seeds[row]} failed: {failure.error}"
                )
        return [runs.table().drop(columns="error") for runs in results.values()]

    def _record(self, point: Values) -> None:
        names = [target.metric.name for target in self.targets]
        means = dict(zip(names, self._means_at(point[None])[0], strict=True))
        self.history.append(self._values(point) | means)

    def _judge(self, point: Values, seeds: Sequence[int]) -> Calibration:
        values = self._values(point)
        tuned = self.base.with_values(values)
        (checks,) = self._run({_label(values): tuned}, seeds, "Checking on fresh seeds")
        history = pd.DataFrame(self.history).rename_axis("round")
        checks = checks.set_axis(pd.Index(seeds, name="seed"))
        return Calibration(
            tuned, tuple(self.tuned_keys), tuple(self.targets), history, checks, self.runs
        )


def _label(values: dict[str, float]) -> str:
    return ", ".join(f"{key}={value}" for key, value in values.items())
