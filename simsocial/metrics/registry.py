"""Finding metrics by name, registering your own, and measuring a run."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from simsocial.errors import InputError
from simsocial.metrics import (  # noqa: F401  (they add to BUILT_IN)
    further,
    readers,
    submitters,
    thread_page,
    vote_abuse,
)
from simsocial.metrics.built_in import BUILT_IN
from simsocial.metrics.cohort import Cohort
from simsocial.metrics.metric import BuiltIn, Metric
from simsocial.metrics.standard import STANDARD
from simsocial.scenario.experiment_schema import unknown_metric

if TYPE_CHECKING:
    from simsocial.site import Run

METRICS: dict[str, Metric] = dict(BUILT_IN)
"""Every metric that can be asked for by name."""

MetricLike = str | Metric | Callable[[Any], float]


def register_metric(**details: Any) -> Callable[[Callable[[Run], float]], Callable[[Run], float]]:
    """A decorator that lets studies ask for a function of a `Run` by its name.

    `details` are any of `Metric`'s fields. A name given again replaces your earlier metric.
    """

    def register(function: Callable[[Run], float]) -> Callable[[Run], float]:
        metric = _own(Metric(**{"name": function.__name__, **details}, function=function))
        METRICS[metric.name] = metric
        return function

    return register


def choose(metrics: Iterable[MetricLike] | None = None) -> tuple[Metric, ...]:
    """Metrics from their names, or from functions of a `Run`. The default is the standard set."""
    if metrics is None:
        return STANDARD
    chosen: dict[str, Metric] = {}
    for metric in map(_find, [metrics] if isinstance(metrics, str) else metrics):
        if chosen.setdefault(metric.name, metric) != metric:
            raise InputError(f"Two different metrics are named {metric.name!r}. Rename one.")
    if not chosen:
        raise InputError("The list of metrics is empty. Name one, or leave the list out.")
    return tuple(chosen.values())


def with_standard(chosen: Iterable[Metric]) -> tuple[Metric, ...]:
    """What a study takes from each run. The standard metrics are cheap, and may be wanted later."""
    others = [metric for metric in chosen if metric not in STANDARD]
    return (*STANDARD, *sorted(others, key=lambda metric: metric.name))


def measure(run: Run, metrics: Iterable[MetricLike] | None = None) -> dict[str, float]:
    """A run's metrics by name, with NaN for those that are undefined in it."""
    cohort = Cohort(run)
    return {metric.name: metric.of(cohort) for metric in choose(metrics)}


def _find(metric: MetricLike) -> Metric:
    if isinstance(metric, str):
        if metric not in METRICS:
            raise InputError(unknown_metric(metric, METRICS))
        return METRICS[metric]
    if isinstance(metric, Metric):
        return _own(metric)
    registered = (known for known in METRICS.values() if known.function is metric)
    return next(registered, None) or _own(Metric(getattr(metric, "__name__", ""), metric))


def _own(metric: Metric) -> Metric:
    if isinstance(METRICS.get(metric.name), BuiltIn) and not isinstance(metric, BuiltIn):
        raise InputError(f"{metric.name!r} is a built-in metric. Give yours another name.")
    return metric
