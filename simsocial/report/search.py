"""The report of a search."""

import itertools
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simsocial.metrics import Metric
from simsocial.report import style
from simsocial.report.page import Page
from simsocial.report.style import canvas, styled
from simsocial.scenario.labels import short_keys
from simsocial.studies.search.findings import interval
from simsocial.studies.search.result import SearchResult
from simsocial.studies.wording import capital, change, level, named

_MOST_KEYS, _MOST_PAIRS = 8, 4


def search_page(result: SearchResult) -> Page:
    """The winners on fresh seeds, the trade-off, the other settings, and what was tried."""
    plan, page = result.search.plan, Page.of(result)
    metrics = {metric.name: metric for metric in result.metrics}
    asked = [metrics[name] for name in dict.fromkeys([*plan.aims, *plan.constraints])]
    aims = asked[: len(plan.aims)]
    page.section("The winners" if len(result.winners) > 1 else "The winner")
    short = short_keys(plan.vary)
    page.table(result.designs.rename(columns=short), formats=dict.fromkeys(short.values(), _exact))
    page.table(
        result.summary,
        "Changes from the baseline. The search's own figure owes something to luck, and the fresh "
        "seeds' does not."
        + " A constraint is kept or broken only if its whole interval says so."
        * bool(plan.constraints),
    )
    pairs = [*itertools.combinations(aims, 2), *((aims[0], it) for it in asked[len(aims) :])]
    if pairs:
        page.section("The trade-off")
    for up, across in pairs[:_MOST_PAIRS]:
        page.figure(
            trade_off_plot(result, across, up),
            f"{capital(up.label)} against {across.label}. Dots are the nearer trials on the "
            "search's seeds, and crosses are winners on fresh seeds, with 95% intervals.",
        )
    if len(result.settings):
        page.section(
            "On the site's other plausible settings",
            "The winners were chosen on the site's own setting, and then tried on each of these.",
        )
        for metric in asked[:_MOST_KEYS]:
            page.figure(
                settings_plot(result, metric),
                f"The effect on {metric.label}, with 95% intervals. 0 is the site's own setting.",
            )
    page.section("The search")
    for key in list(plan.vary)[:_MOST_KEYS]:
        page.figure(key_plot(result, key, aims[0]), f"Every trial, by `{key}`.")
    page.figure(progress_plot(result, aims[0]), "Every trial in turn, and the best so far.")
    page.section("Other metrics")
    page.table(_other_metrics(result), "On fresh seeds. `clear` is after Holm's correction.")
    page.section("As scenarios")
    for name, text in result.texts.items():
        page.details(name, text)
    return page


@styled
def trade_off_plot(result: SearchResult, across: Metric, up: Metric) -> Figure:
    """Two metrics of every trial and winner, as changes from the baseline."""
    figure, axes = canvas(_axis(result, across), _axis(result, up), height=3.8)
    _trials(axes, result, _nearby(result, across), _nearby(result, up))
    axes.plot(0, 0, "s", color=style.INK, label="baseline")
    for number, design in enumerate(result.winners, 1):
        rows = result.effects[result.effects["design"] == design]
        (x, wide), (y, tall) = (_effects(result, rows, metric) for metric in (across, up))
        label = "winner" if number == 1 else None
        axes.errorbar(x, y, tall, wide, "o", color=style.ORANGE, label=label, zorder=4)
        if len(result.winners) > 1 and np.isfinite([x, y]).all():
            place: style.Look = {"xytext": (5, 5), "textcoords": "offset points"}
            axes.annotate(str(number), (x[0], y[0]), color=style.ORANGE, weight="bold", **place)
    for metric, line in ((across, axes.axvline), (up, axes.axhline)):
        for limit in _limits(result, metric):
            line(limit, color=style.GREY, linestyle="--", linewidth=1, label="limit")
    style.legend(figure)
    return figure


@styled
def settings_plot(result: SearchResult, metric: Metric) -> Figure:
    """Each winner's effect on one metric, on the site's own setting and on each of the others."""
    figure, axes = canvas("Setting", _axis(result, metric))
    both = pd.concat([result.effects.assign(setting=0), result.settings])
    axes.axhline(0, color=style.INK, linewidth=0.8)
    for number, design in enumerate(result.winners):
        rows = both[(both["design"] == design) & (both["metric"] == metric.name)]
        middle, margin = _effects(result, rows, metric)
        shift = 0.14 * (number - (len(result.winners) - 1) / 2)
        axes.errorbar(rows["setting"] + shift, middle, margin, fmt="o", label=design, linewidth=1)
    axes.locator_params(axis="x", integer=True)
    if len(result.winners) > 1:
        style.legend(figure)
    return figure


@styled
def key_plot(result: SearchResult, key: str, aim: Metric) -> Figure:
    """An aim in every trial, against one key."""
    each, values = result.search.ranges[key], result.trials[key][1:]
    name = style.label(short_keys(result.search.ranges)[key], 44)
    figure, axes = canvas(name, _axis(result, aim), xscale="log" if each.log else "linear")
    if each.choices:
        codes, names = pd.factorize(values)
        values = pd.Series(codes, values.index)
        axes.set_xticks(range(len(names)), map(style.label, names), rotation=20, ha="right")
    _trials(axes, result, values, _changes(result, aim), mark_winners=True)
    style.legend(figure)
    return figure


@styled
def progress_plot(result: SearchResult, aim: Metric) -> Figure:
    """An aim in every trial, in the order of the search."""
    figure, axes = canvas("Trial", _axis(result, aim))
    changes, sign = _changes(result, aim), result.search.plan.aims[aim.name]
    order = pd.Series(np.arange(len(changes)), changes.index)
    best = sign * (sign * changes.where(result.trials["feasible"])).cummax().ffill()
    axes.step(order, best, where="post", color=style.BLUE, linewidth=1)
    _trials(axes, result, order, changes, mark_winners=True)
    style.legend(figure)
    return figure


def _trials(
    axes: Axes, result: SearchResult, x: pd.Series, y: pd.Series, mark_winners: bool = False
) -> None:
    feasible = result.trials["feasible"][1:]
    kept = "within limits" if result.search.plan.constraints else "trial"
    for chosen, colour, label in [(~feasible, style.GREY, "outside"), (feasible, style.BLUE, kept)]:
        if (x.notna() & y.notna())[chosen].any():
            axes.plot(x[chosen], y[chosen], ".", color=colour, alpha=0.6, label=label, ms=6)
    if mark_winners:
        rows = [winner.trial + 1 for winner in result.winners.values()]
        axes.plot(x[rows], y[rows], "o", color=style.ORANGE, label="winner", markersize=6)
        axes.axhline(0, color=style.INK, linewidth=0.8)


def _in_percent(result: SearchResult, metric: Metric) -> bool:
    levels = [result.trials[metric.name][:1]] + [
        table.loc[table["metric"] == metric.name, "baseline"]
        for table in (result.effects, result.settings)
        if len(table)
    ]
    return bool((pd.concat(levels) > 0).all())


def _axis(result: SearchResult, metric: Metric) -> str:
    unit = "%" if _in_percent(result, metric) else metric.unit
    return f"{style.label(metric.name, 36)}\n(change{f', {unit}' * bool(unit)})"


def _scale(result: SearchResult, metric: Metric, baseline: Any) -> Any:
    return 100 / baseline if _in_percent(result, metric) else 1


def _changes(result: SearchResult, metric: Metric) -> pd.Series:
    means = result.trials[metric.name]
    return (means[1:] - means[0]) * _scale(result, metric, means[0])


def _nearby(result: SearchResult, metric: Metric) -> pd.Series:
    """The trials' changes, less those so far out that they would squeeze the winners together."""
    changes = _changes(result, metric)
    marks = [0, *changes[[winner.trial + 1 for winner in result.winners.values()]]]
    room = max(np.ptp(marks), 2 * changes.abs().median())
    return changes.where(changes.between(min(marks) - room, max(marks) + room))


def _effects(result: SearchResult, rows: pd.DataFrame, metric: Metric) -> tuple[Any, Any]:
    """The effects in some rows, and the half-widths of their intervals."""
    rows = rows[rows["metric"] == metric.name]
    scale = _scale(result, metric, rows["baseline"])
    margin = (rows["high"] - rows["difference"]) * scale
    return (rows["difference"] * scale).to_numpy(), margin.to_numpy()


def _limits(result: SearchResult, metric: Metric) -> list[float]:
    if (bounds := result.search.plan.constraints.get(metric.name)) is None:
        return []
    baseline = result.trials[metric.name][0]
    changes = [each - baseline for each in (bounds.at_least, bounds.at_most) if each is not None]
    for sign, share in ((-1, bounds.may_fall), (1, bounds.may_rise)):
        changes += [] if share is None else [sign * share * abs(baseline)]
    return [each * _scale(result, metric, baseline) for each in changes]


def _other_metrics(result: SearchResult) -> pd.DataFrame:
    metrics = {metric.name: metric for metric in result.metrics}
    return pd.DataFrame(
        {
            "design": row.design,
            "metric": named(metric := metrics[row.metric]),
            "baseline": level(metric, row.baseline),
            "change": change(metric, row.difference, row.baseline),
            "95% interval": interval(metric, row),
            "clear": row.clear,
        }
        for row in result.effects.query("aim == '' and constraint == '' and pairs > 1").itertuples()
    )


def _exact(value: Any) -> str:
    return value if isinstance(value, str) else f"{value:g}"
