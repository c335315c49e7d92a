"""Which metrics suit a site. Where the front list is ranked, entering it is not being seen.

On a list that is newest first, every promoted story starts on the first page, and each metric of
promotion equals its counterpart. On a ranked list, "promoted" may only mean "got three votes".
"""

from collections.abc import Iterable, Sequence

from simsocial.metrics.metric import Metric
from simsocial.metrics.registry import MetricLike, choose
from simsocial.metrics.standard import STANDARD
from simsocial.scenario.schema import Scenario

COUNTERPARTS = {
    "promoted_share": "first_page_share",
    "time_to_promotion": "time_to_first_page",
    "best_missed": "first_page_best_missed",
    "promoted_votes": "first_page_votes",
}
"""For each metric of promotion, the one that asks the same of the first page."""

_RANKED_LEAD = ("votes_per_impression", "first_page_age", "first_page_hours")


def is_ranked(scenario: Scenario) -> bool:
    """Whether the front list is ever in another order than newest first."""
    orders = (phase.interface.ranking for _, phase in scenario.phases())
    return any(order.kind != "newest" or order.exploration for order in orders)


def for_sites(
    metrics: Iterable[MetricLike] | None, scenarios: Iterable[Scenario]
) -> tuple[Metric, ...]:
    """The metrics that a study of some sites reports, the most important first.

    If any of the sites is ranked, each metric of promotion comes after its counterpart.
    """
    ranked = any(map(is_ranked, scenarios))
    if metrics is None:
        of_first_page = {*_RANKED_LEAD, *COUNTERPARTS.values()}
        others = [metric for metric in STANDARD if metric.name not in of_first_page]
        metrics = [*(_RANKED_LEAD if ranked else ()), "mean_votes", *others]
    chosen = choose(metrics)
    if not ranked:
        return chosen
    return choose(
        each for metric in chosen for each in (COUNTERPARTS.get(metric.name, metric), metric)
    )


def spoken(metrics: Sequence[Metric], scenarios: Iterable[Scenario]) -> list[Metric]:
    """The metrics that findings speak of: on a ranked site, none whose counterpart can stand in."""
    names = {metric.name for metric in metrics} if any(map(is_ranked, scenarios)) else set()
    return [metric for metric in metrics if COUNTERPARTS.get(metric.name) not in names]
