"""Metrics: the numbers that a study takes from each run, each over a stated population."""

from simsocial.metrics.metric import BuiltIn, Metric
from simsocial.metrics.ranked import for_sites, is_ranked, spoken
from simsocial.metrics.registry import (
    METRICS,
    MetricLike,
    choose,
    measure,
    register_metric,
    with_standard,
)
from simsocial.metrics.standard import STANDARD

__all__ = [
    "METRICS",
    "STANDARD",
    "BuiltIn",
    "Metric",
    "MetricLike",
    "choose",
    "for_sites",
    "is_ranked",
    "measure",
    "register_metric",
    "spoken",
    "with_standard",
]
