"""From an experiment file to the scenario of each of its arms."""

import itertools
import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from simsocial.errors import InputError
from simsocial.scenario import catalog
from simsocial.scenario.alternatives import alternatives_of
from simsocial.scenario.documents import read_document
from simsocial.scenario.experiment_schema import (
    BASELINE,
    DEFAULT_DRAWS,
    DEFAULT_REPLICATIONS,
    MOST_RUNS,
    ExperimentFile,
    check_metrics,
    unknown_metric,
)
from simsocial.scenario.experiment_settings import (
    Doubt,
    Setting,
    unpinned,
    with_settings,
)
from simsocial.scenario.horizon import free_keys
from simsocial.scenario.keys import Where, under
from simsocial.scenario.labels import short_keys, value_text
from simsocial.scenario.levers import idle_lever
from simsocial.scenario.loading import inherited
from simsocial.scenario.mistakes import refusal
from simsocial.scenario.ranges import read_ranges
from simsocial.scenario.schema import Scenario
from simsocial.scenario.settings import without
from simsocial.scenario.study_file import read_keys
from simsocial.scenario.workload import Workload, check_workload


class Arm(NamedTuple):
    """One design of an experiment."""

    scenario: Scenario
    changes: dict[str, Any]
    """The keys and values in which it differs from the baseline, as they were written."""
    swept: bool = False
    """Whether it is a point of the sweep."""
    place: str = ""
    """The file and line at which it was written."""


@dataclass(frozen=True)
class Experiment:
    """An experiment whose every arm is a valid scenario. `plan` holds its keys as given."""

    name: str
    plan: ExperimentFile
    arms: dict[str, Arm]
    """By name, the baseline first."""
    free_keys: tuple[str, ...] = ()
    """Which of the warm-up and the lifetime may be lengthened, if they decide the answer."""
    doubt: Doubt = Doubt()  # noqa: RUF009 (it is immutable)
    """The other plausible settings, each with its own scenario of every arm."""

    @property
    def description(self) -> str:
        return self.plan.description

    @property
    def seed(self) -> int:
        return self.arms[BASELINE].scenario.seed if self.plan.seed is None else self.plan.seed

    @property
    def most_runs(self) -> int:
        """The number of runs, or its cap under a target precision."""
        most = self.plan.most_replications
        return len(self.arms) * (most + len(self.doubt.others) * self.replications_elsewhere(most))

    def replications_elsewhere(self, replications: int) -> int:
        """Those of each other setting. Together the settings get about as many as the base."""
        share = math.ceil(replications / max(len(self.doubt.others), 1))
        return max(share, 2 if replications < DEFAULT_REPLICATIONS else 3)

    def scenarios(self, setting: int = 0) -> dict[str, Scenario]:
        """Each arm's scenario, by the arm's name. Setting 0 is the base."""
        if not 0 <= setting <= (last := len(self.doubt.others)):
            raise InputError(f"There is no setting {setting}. They count from 0 to {last}.")
        if setting:
            return self.doubt.settings[setting].scenarios
        return {name: arm.scenario for name, arm in self.arms.items()}

    def check_levers(self, network_given: bool = False) -> None:
        """Refuse an arm, or a whole sweep, that changes a key which has nothing to act on."""
        (_, baseline), *arms = self.arms.items()
        groups = [{name: arm.scenario} for name, arm in arms if not arm.swept]
        groups.append({name: arm.scenario for name, arm in arms if arm.swept})
        for group in groups:
            if idle := idle_lever(baseline.scenario, group, network_given):
                raise refusal(self.arms[idle.arm].place, f"in the arm {idle.arm!r:.60}, {idle}")

    def with_values(self, *values: Mapping[str, Any]) -> "Experiment":
        """The experiment with new values in every arm. Give one mapping, or one a setting."""
        each = values * max(len(self.doubt.settings), 1) if len(values) == 1 else values
        arms = {
            name: arm._replace(scenario=arm.scenario.with_values(each[0]))
            for name, arm in self.arms.items()
        }
        settings = tuple(
            old._replace(scenarios={k: arm.with_values(new) for k, arm in old.scenarios.items()})
            for old, new in zip(self.doubt.settings, each, strict=False)
        )
        return replace(self, arms=arms, doubt=self.doubt._replace(settings=settings))


ExperimentSource = str | Path | Mapping[str, Any] | Experiment


def bundled_experiments() -> dict[str, Path]:
    """The files of the bundled experiments, by name."""
    return catalog.bundled(experiment=True)


def load_experiment(
    source: str | Path | Mapping[str, Any],
    overrides: Mapping[str, Any] | None = None,
    known_metrics: Collection[str] | None = None,
    **keys: Any,
) -> Experiment:
    """Load an experiment by its bundled name, from a YAML file, or from a mapping of its keys.

    `overrides` are scenario keys for every arm, laid over `set`. `keys` replace the experiment's
    own, such as `replications`, unless they are None, and `uncertain` adds to its own. No code is
    imported and no network read.
    """
    path, data, where = _read(source)
    given = {key: value for key, value in keys.items() if value is not None}
    if given.keys() & {"replications", "precision"}:
        data = {key: data[key] for key in data if key not in ("replications", "precision")}
    added = read_ranges(given.pop("uncertain", None))

    plan, place = read_keys(ExperimentFile, data, where, given)
    if known_metrics is not None:
        _check_metrics(plan, known_metrics, place)
    plan = plan.model_copy(update={"uncertain": unpinned(plan.uncertain | added, overrides or {})})

    folder = path.parent if path else None
    base = plan.load_site(plan.base, ("base",), folder, where, overrides)
    check_workload(_workloads(plan, base), where(("sweep" if plan.sweep else "arms",)))
    arms = {BASELINE: Arm(base, {})}
    for name, arm, at in _arms(plan, base, where):
        if arm.scenario.seed != base.seed:
            raise refusal(at(("seed",)), "all arms run on the same seeds. Remove `seed` here.")
        if name in arms and name != BASELINE:
            raise refusal(where(("sweep",)), f"the arm {name!r} stands twice. Keep one.")
        arms[name] = arm._replace(place=at(()))
    sites = {
        name: plan.load_site(source, ("sites", name), folder, where, overrides)
        for name, source in plan.sites.items()
    }
    doubt = Doubt(
        ranges=plan.uncertain,
        sites=sites,
        alternatives=_alternatives(plan, folder, overrides or {}),
    )
    doubt = with_settings(doubt, base, plan.draws or DEFAULT_DRAWS, place)
    name = path.stem if path else "experiment"
    return _crossed(Experiment(name, plan, arms, _free(plan, overrides), doubt), where)


def one_change(scenario: str | Path, change: Mapping[str, Any]) -> dict[str, Any]:
    """The keys of an experiment that compares a scenario with one changed version of it."""
    short = short_keys(change)
    name = ", ".join(f"{short[key]}={value_text(value)}" for key, value in change.items())
    arm = name if len(name) <= 60 else "changed"
    question = f"What would {name if arm == name else 'this change'} do?"
    return {"description": question, "base": scenario, "arms": {arm: dict(change)}}


def _read(source: Any) -> tuple[Path | None, Mapping[str, Any], Where]:
    if isinstance(source, Mapping):
        return None, source, lambda key: ""
    if not isinstance(source, str | Path):
        raise InputError(f"{source!r:.60} is not an experiment. Give a name, a path or a mapping.")
    document = read_document(catalog.find(source, experiment=True))
    if "extends" in document.data:
        raise refusal(
            document.where(("extends",)),
            "`extends` belongs in a scenario. Run the file with `simsocial run`, "
            "or write `base` if it is an experiment.",
        )
    keys = document.data.keys()
    if keys - ExperimentFile.model_fields.keys() and keys <= Scenario.model_fields.keys():
        raise InputError(
            f"{document.path} is a scenario. Say what to compare it with, as in "
            "`--change interface.ranking=newest`, or name it as the `base` of an experiment."
        )
    return document.path, document.data, document.where


def _alternatives(
    plan: ExperimentFile, folder: Path | None, overrides: Mapping[str, Any]
) -> tuple[dict[str, Any], ...]:
    """The base's other settings, less the keys that the experiment decides for every arm."""
    found: Iterable[Mapping[str, Any]] = plan.alternatives or ()
    if plan.alternatives is None and not plan.sites:
        found = alternatives_of(plan.base, folder)
    decided = [plan.set, overrides, dict.fromkeys(plan.uncertain, 0)]
    return tuple(filter(None, (without(values, decided) for values in found)))[: plan.draws]


def _crossed(experiment: Experiment, where: Where) -> Experiment:
    """The experiment with every arm laid over each of its other settings."""
    doubt, arms = experiment.doubt, experiment.arms
    if not doubt.settings:
        return experiment
    cause = f"with {len(doubt.others):,} other settings"
    fix = "For fewer settings, see `draws`, `sites` and `alternatives: off`."
    if experiment.most_runs > MOST_RUNS:
        runs = f"{experiment.most_runs:,} runs, and the limit is {MOST_RUNS:,}"
        raise refusal(where(()), f"{cause} that makes {runs}. {fix}")
    sizes = [inherited(each.scenarios[BASELINE]) for each in doubt.others]
    try:
        check_workload(sizes * len(arms), "")
    except InputError as error:
        raise refusal(where(()), f"{cause}, {error} {fix}") from None

    def with_arms(setting: Setting) -> Setting:
        site, scenarios = setting.scenarios[BASELINE], {}
        for name, arm in arms.items():
            try:
                scenarios[name] = site.with_values(arm.changes)
            except InputError as error:
                cause = f"the arm {name!r:.60} does not fit {setting.name}: {error}"
                raise refusal(arm.place, cause) from None
        return setting._replace(scenarios=scenarios)

    settings = (doubt.settings[0], *map(with_arms, doubt.others))
    return replace(experiment, doubt=doubt._replace(settings=settings))


def _free(plan: ExperimentFile, overrides: Mapping[str, Any] | None) -> tuple[str, ...]:
    points = [{key: value} for key, values in plan.sweep.items() for value in values]
    changes = [plan.set, overrides or {}, *plan.arms.values(), *points]
    changes += [dict.fromkeys(plan.uncertain, 0), *(plan.alternatives or ())]
    return free_keys(plan.base, changes, plan.lengthen)


def _workloads(plan: ExperimentFile, base: Scenario) -> list[Workload]:
    """The size of each arm, without making any."""
    shared = inherited(base)
    sizes = [shared, *(shared.plus(Workload.of(changes)) for changes in plan.arms.values())]
    if plan.sweep:
        axes = [[Workload.of({key: each}) for each in values] for key, values in plan.sweep.items()]
        # A key with one value is in every point, and adding it once keeps the product short.
        shared = shared.plus(*(axis[0] for axis in axes if len(axis) == 1))
        varied = itertools.product(*(axis for axis in axes if len(axis) > 1))
        sizes += [shared.plus(*point) for point in varied]
    return sizes


def _arms(plan: ExperimentFile, base: Scenario, where: Where) -> Iterator[tuple[str, Arm, Where]]:
    for name, changes in plan.arms.items():
        at = under(where, "arms", name)
        yield name, Arm(base.with_values(changes, at), changes), at
    if plan.sweep:
        short, at = short_keys(plan.sweep), under(where, "sweep")
        brief = {
            key: len(set(map(value_text, values))) == len(values)  # unless files share a name
            for key, values in plan.sweep.items()
        }
        for values in itertools.product(*plan.sweep.values()):
            changes = dict(zip(plan.sweep, values, strict=True))
            name = ", ".join(
                f"{short[key]}={value_text(changes[key], brief[key])}" for key in changes
            )
            yield name, Arm(base.with_values(changes, at), changes, swept=True), at


def _check_metrics(plan: ExperimentFile, known: Collection[str], where: Where) -> None:
    names = check_metrics(plan.metrics, known, where)
    if plan.precision and plan.precision.metric not in names:
        cause = unknown_metric(plan.precision.metric, names)
        raise refusal(where(("precision", "metric")), f"precision.metric: {cause}")
