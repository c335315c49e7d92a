"""Planning a test: run the site as it is, the changed site and each design, on shared seeds."""

import functools
import math
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from simsocial.errors import InputError
from simsocial.metrics import Metric
from simsocial.results.repeating import repeatable
from simsocial.running.inputs import Named
from simsocial.running.runner import Runner
from simsocial.running.runs import Runs, replication_seeds
from simsocial.running.study import Options, Study
from simsocial.scenario import Scenario
from simsocial.scenario.units import absolute, plain
from simsocial.studies.horizon import settle
from simsocial.studies.planning import measures, rollout
from simsocial.studies.planning.analysis import analyse
from simsocial.studies.planning.designs import DAY, SPLIT, Floats
from simsocial.studies.planning.measures import COUNTED, Counted
from simsocial.studies.planning.record import Record, read_activity, read_daily
from simsocial.studies.planning.request import PlanFile, Request, load_request
from simsocial.studies.planning.result import Plan
from simsocial.studies.planning.rollout import AS_IT_IS

_LEAST_RUNS = 5


@repeatable("plan-test")
def plan_test(
    scenario: str | Path | Scenario | Mapping[str, Any],
    change: Mapping[str, Any] | None = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    metric: Named | None = None,
    designs: Collection[str] | None = None,
    power: float | None = None,
    alpha: float | None = None,
    share: float | None = None,
    period: int | None = None,
    days: int | None = None,
    replications: int | None = None,
    data: Any = None,
    daily: Any = None,
    columns: Mapping[str, str | int] | None = None,
    time_unit: str | None = None,
    encoding: str | None = None,
    seed: int | None = None,
    lengthen: Collection[str] | None = None,
    description: str | None = None,
    **options: Unpack[Options],
) -> Plan:
    """Say how many days a real test of `change` needs, and what it would measure.

    `scenario` is a site, a plan's file or mapping, or a stored plan. `change` and `overrides` map
    dotted keys to values. The test is two-sided at the level `alpha` (0.05), on `metric` ("votes"),
    and should have the `power` 0.8. `designs` are some of "split", "alternating" and
    "before_after": by default, all that are possible. A split puts `share` (0.5) of the readers in
    its test group, and alternating periods last `period` (1) days. Each design is simulated
    `replications` (20) times for `days` (28) days.

    The site's own noise comes from `data`, a log of votes or snapshots, or from `daily`, the
    metric's value on each day. `columns`, `time_unit` and `encoding` are those of
    `voting.read_votes`. The rest is as in `run_experiment`.
    """
    given = {name: value for name, value in locals().items() if name in PlanFile.model_fields}
    study = Study("plan-test", **options)
    request = load_request(scenario, overrides, **given)
    keys = request.keys
    is_counted = measures.is_counted(keys.metric)
    chosen = COUNTED[keys.metric] if is_counted else study.inputs.metrics([keys.metric])[0]
    record, source = _record(study, keys, chosen)
    of_runs = ("designs", "share", "period", "days", "replications")
    analysis = {name: getattr(keys, name) for name in ("power", "alpha", "description")}
    asked = {
        "scenario": request.as_given,
        "change": plain(keys.change),
        "metric": keys.metric if is_counted else chosen,
        "lengthen": request.free_keys,
        **{name: getattr(keys, name) for name in of_runs},
        **analysis,
        **source,
    }
    free = [*analysis, "data", "daily", "columns", "time_unit", "encoding"]
    arms = {"changed": study.inputs.design(request.changed)}
    with study.asked(asked, counts={"replications": keys.replications}, free=free, arms=arms):
        both = {"as it is": request.base, "changed": request.changed}
        horizon = settle(study, both, request.base.seed, request.free_keys)
        sites = sites_of(request, horizon.values, request.days, is_counted)
        seeds = replication_seeds(request.base.seed, keys.replications)
        whole, split = observe_days(study, sites, seeds, request.days, chosen, keys.share)
        tables = analyse(request, chosen, whole, split, record)
        return study.finish(Plan(request, chosen, record, horizon, sites, **tables))


def _record(
    study: Study, keys: PlanFile, metric: Counted | Metric
) -> tuple[Record | None, dict[str, Any]]:
    """The site's own daily values, and the arguments that give them again."""
    name, source = ("daily", keys.daily) if keys.data is None else ("data", keys.data)
    if source is None:
        return None, {}
    reading: dict[str, Any] = keys.model_dump(include={"columns", "time_unit", "encoding"})
    read = functools.partial(read_daily, source, **reading)
    if name == "data":
        if metric.name not in ("votes", "comments") or not isinstance(metric, Counted):
            raise InputError(
                f"`data` gives the votes or the comments of each day, and not {metric.name}. "
                "Give that metric's daily values, as `daily`."
            )
        read = functools.partial(read_activity, source, metric.column, **reading)
    if not isinstance(source, str | Path):
        record = read()
        table = {"time": record.values.index.tolist(), "value": record.values.tolist()}
        return record, {"daily": table}
    path = absolute(source)
    return study.inputs.read([path], read), {name: str(path), **reading}


def sites_of(
    request: Request, horizon: Mapping[str, float], days: int, is_counted: bool
) -> dict[str, Scenario]:
    """The scenarios to run, for a test of so many days."""
    base, keys = request.base.with_values(horizon), request.keys
    lifetime = base.stories.lifetime
    # Votes on the first day need stories of every age, and none need wait for the last to close.
    time = {
        "time.warmup": DAY * math.ceil(max(base.time.warmup, lifetime) / DAY),
        "time.duration": max(DAY * days - lifetime * is_counted, 1),
    }
    base, changed = (it.with_values({**horizon, **time}) for it in (base, request.changed))
    return rollout.scenarios(base, changed, request.designs, keys.share, keys.period)


def observe_days(
    runner: Runner,
    sites: Mapping[str, Scenario],
    seeds: range,
    days: int,
    metric: Counted | Metric,
    share: float,
) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """For each site, by run and day: the metric, and under a split its value in each group.

    A seed on which any run failed is left out.
    """
    if isinstance(metric, Counted):
        observe, logs = functools.partial(measures.count_activity, days=days), False
    else:
        observe = functools.partial(measures.measure_stories, days=days, metric=metric)
        logs = metric.needs_logs
    runs = runner.run(sites, seeds, observe=observe, logs=logs, stage="simulating the tests")
    done = _done(runs)
    if not isinstance(metric, Counted):
        return {name: each["values"][done] for name, each in runs.items()}, {}
    whole = {name: measures.whole_site(metric, each)[done] for name, each in runs.items()}
    parted = (AS_IT_IS, SPLIT) if SPLIT in runs else ()
    return whole, {it: measures.by_group(metric, runs[it], share)[done] for it in parted}


def _done(runs: Mapping[str, Runs]) -> Any:
    done = np.all([each.done for each in runs.values()], axis=0)
    if done.sum() < min(_LEAST_RUNS, len(done)):
        error = next(failure.error for each in runs.values() for failure in each.failures.values())
        raise InputError(f"Too many runs failed to plan a test. {error:.300}")
    return done
