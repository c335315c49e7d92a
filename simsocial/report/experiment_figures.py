"""The figures of an experiment: forest plots and response curves."""

import math
import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes

from simsocial import words
from simsocial.errors import InputError
from simsocial.metrics import Metric
from simsocial.report import style
from simsocial.report.style import BLUE, COLOURS, GREY, INK, ORANGE, Chart, canvas, label, styled
from simsocial.scenario.experiment_schema import BASELINE
from simsocial.scenario.keys import value_at
from simsocial.scenario.labels import short_keys, value_text
from simsocial.scenario.mistakes import suggest
from simsocial.scenario.ranges import is_number
from simsocial.studies.effects import controlled_effect
from simsocial.studies.experiments.factors import Factor, factors_of
from simsocial.studies.experiments.result import ExperimentResult
from simsocial.studies.wording import capital, signed, step_unit

MOST_ROWS = 40
_MARKERS = "osD^vPX*"


@styled
def forest_plot(result: ExperimentResult, arm: str | None = None) -> Chart | None:
    """One arm's effect on each metric, in percent of the baseline. By default, the first arm's.

    A filled mark stands after Holm's correction. A metric whose baseline is 0 is left out.
    """
    arm = _one_of(arm, list(result.designs)[1:], "arm")
    every = with_relative_doubt(result)
    effects = every[(every["arm"] == arm) & (every["baseline"].abs() > 0)]
    if effects.empty:
        return None
    titles = {metric.name: metric_title(metric) for metric in result.metrics}
    names = [titles[name] for name in effects["metric"]]
    alone = len(result.designs) == 2
    figure, axes = _forest(arm, effects, names, 100 / effects["baseline"].abs(), wide=alone)
    # Every arm's plot has the same scale, so that they can be compared side by side. One huge
    # effect then makes the others look like none, so each has its number too.
    shares = effects["difference"] / effects["baseline"].abs()
    numbers = axes.secondary_yaxis("right")
    numbers.set_yticks(range(len(names)), [signed(words.percent(each), each) for each in shares])
    numbers.tick_params(length=0)
    numbers.spines[:].set_visible(False)
    ends = every.filter(["low", "high", "doubt_low", "doubt_high"])
    ends = ends.div(every["baseline"].abs() / 100, axis=0)
    axes.update_datalim([(end, 0) for end in ends.to_numpy().ravel()])
    axes.autoscale_view(scaley=False)
    axes.set_xlabel("Change from the baseline")
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:+,g}%" if value else "0")
    return figure


def with_relative_doubt(result: ExperimentResult) -> pd.DataFrame:
    """The effects, with the range of the settings' percentages in place of the interval with doubt.

    Settings differ in their levels, so that interval as a share of the base's could be many times
    the percentage at any of them.
    """
    effects, rows = result.effects, result.setting_effects
    if rows.empty:
        return effects
    rows = rows[(rows["setting"] > 0) | result.experiment.doubt.base_is_plausible]
    shares = rows.groupby(["arm", "metric"])["relative"].agg(["min", "max"])
    shares = effects[["arm", "metric"]].join(shares, on=["arm", "metric"])
    level = effects["baseline"].abs()
    return effects.assign(doubt_low=shares["min"] * level, doubt_high=shares["max"] * level)


@styled
def arms_plot(result: ExperimentResult, metric: str | None = None) -> Chart | None:
    """Each arm's effect on one metric, in its own unit. By default, on the first metric."""
    chosen = metric_named(result.metrics, metric)
    effects = result.effects[result.effects["metric"] == chosen.name].dropna(subset="difference")
    if effects.empty:
        return None
    effects = effects.loc[effects["difference"].abs().nlargest(MOST_ROWS).index].sort_index()
    scale = 100 if chosen.unit == "share" else 1
    figure, axes = _forest(metric_title(chosen), effects, list(effects["arm"]), scale)
    unit = step_unit(chosen).strip()
    axes.set_xlabel(f"Change, in {label(unit, 20)}" if unit else "Change")
    return figure


def _forest(
    title: str, effects: pd.DataFrame, names: list[str], scale: Any, wide: bool = False
) -> tuple[Chart, Axes]:
    names = [textwrap.fill(label(name, 84), 56 if wide else 28) for name in names]
    pitch = 0.26 + 0.14 * max(name.count("\n") for name in names)
    figure, axes = canvas(height=1.15 + pitch * len(names), wide=wide)
    figure.suptitle(label(title, 50), x=0.02, ha="left", fontsize=10, fontweight="bold")
    rows = np.arange(len(names))
    axes.axvline(0, color=INK, linewidth=0.8)
    if "doubt_low" in effects:
        ends = effects["doubt_low"] * scale, effects["doubt_high"] * scale
        axes.hlines(rows, *ends, color=BLUE, alpha=0.25, linewidth=9)
    axes.hlines(rows, effects["low"] * scale, effects["high"] * scale, color=BLUE)
    fills = np.where(effects["significant"], BLUE, "white")
    axes.scatter(effects["difference"] * scale, rows, 26, fills, edgecolors=BLUE, zorder=3)
    axes.set_yticks(rows, names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.xaxis.set_major_locator(ticker.MaxNLocator(8 if wide else 4))
    return figure, axes


@styled
def response_curve(
    result: ExperimentResult, metric: str | None = None, along: str | None = None
) -> Chart | None:
    """A metric along one key of the sweep, by default that with most values.

    There is a line for each value of the other keys, or one for their mean if they are too many.
    Bars are the paired intervals of the difference from the baseline, the dashed line.
    """
    chosen = metric_named(result.metrics, metric)
    if not result.experiment.plan.sweep:
        return None
    along = _one_of(along or keys_to_draw(result)[0], list(result.experiment.plan.sweep), "key")
    lines = _lines(result, along)
    curves = _curves(result, chosen, lines)
    if all(curve["difference"].isna().all() for curve in curves.values()):
        return None
    figure, axes = canvas(
        label(along, 48), axis_name(chosen), title=label(metric_title(chosen), 46)
    )
    places, ordered = _places(result, axes, along, next(iter(lines.values())))
    for number, (name, curve) in enumerate(curves.items()):
        aside = 0 if ordered else 0.08 * (number - (len(curves) - 1) / 2)
        rows = curve.iloc[np.argsort(places)]
        axes.errorbar(
            np.sort(places) + aside,
            rows["baseline"] + rows["difference"],
            rows["high"] - rows["difference"],
            color=COLOURS[number],
            marker=_MARKERS[number],
            linestyle="-" if ordered else "",
            label=label(name, 48),
        )
    baseline = pd.concat(curves.values())["baseline"].median()
    axes.axhline(baseline, color=GREY, linestyle="--", linewidth=1, label=BASELINE)
    if chosen.unit == "share":
        axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    style.legend(figure)
    return figure


def keys_to_draw(result: ExperimentResult) -> list[str]:
    """The swept key with most values, and the others too unless its curves already show them."""
    sweep = result.experiment.plan.sweep
    keys = sorted(sweep, key=lambda key: -len(sweep[key]))
    if math.prod(len(sweep[key]) for key in keys[1:]) <= len(COLOURS):
        return keys[:1]
    return [key for key in keys if len(sweep[key]) > 1]


def _curves(
    result: ExperimentResult, metric: Metric, lines: dict[str, list[str]]
) -> dict[str, pd.DataFrame]:
    """The effects along each line, or along their mean."""
    if len(lines) <= len(COLOURS):
        effects = result.effects[result.effects["metric"] == metric.name].set_index("arm")
        return {name: effects.loc[arms] for name, arms in lines.items()}
    runs = result.runs.pivot(index="replication", columns="arm", values=metric.name)
    means = np.mean([runs[arms].to_numpy() for arms in lines.values()], axis=0)
    curve = [
        controlled_effect(runs[BASELINE].to_numpy(), point, result.controls) for point in means.T
    ]
    return {"mean over the other keys": pd.DataFrame(curve)}


def _lines(result: ExperimentResult, along: str) -> dict[str, list[str]]:
    """The sweep's arms, grouped by their values of every key but one."""
    short = short_keys(result.experiment.plan.sweep)
    lines: dict[str, list[str]] = {}
    for name, arm in result.experiment.arms.items():
        if arm.swept:
            rest = [f"{short[k]}={value_text(v)}" for k, v in arm.changes.items() if k != along]
            lines.setdefault(", ".join(rest), []).append(name)
    return lines


def _places(result: ExperimentResult, axes: Axes, key: str, names: list[str]) -> tuple[Any, bool]:
    """Where some arms stand on the axis of a swept key, and whether its values are numbers."""
    arms = [result.experiment.arms[name] for name in names]
    # The scenario holds a number where the file has a time with its unit.
    values: list[Any] = [value_at(arm.scenario, key) for arm in arms]
    ticks = [label(value_text(arm.changes[key]), 24) for arm in arms]
    if not all(map(is_number, values)):
        axes.set_xticks(range(len(arms)), ticks, rotation=25, ha="right", rotation_mode="anchor")
        return np.arange(len(arms)), False
    if min(values) > 0 and max(values) >= 8 * min(values):
        axes.set_xscale("log")
    spacing = np.diff(np.sort(axes.xaxis.get_transform().transform(values)))
    if len(spacing) and spacing.min() > spacing.sum() / 11:  # room for each value as it was written
        axes.set_xticks(values, ticks)
    return np.array(values), True


@styled
def settings_plot(
    result: ExperimentResult, arm: str | None = None, metric: str | None = None
) -> Chart | None:
    """An arm's effect at each plausible setting, along the key that it depends on, if any."""
    chosen, arm = metric_named(result.metrics, metric), _one_of(arm, [*result.designs][1:], "arm")
    rows = result.setting_effects
    if rows.empty or (rows := rows[(rows["arm"] == arm) & (rows["metric"] == chosen.name)]).empty:
        return None
    factors = {each.name: each for each in factors_of(result.experiment.doubt.settings)}
    key = next(iter(factors)) if len(factors) == 1 else result.effect(arm, chosen.name).depends_on
    unit = step_unit(chosen).strip()
    figure, axes = canvas(
        label(key, 48) or "Settings, in the order of their effects",
        f"Change, in {label(unit, 20)}" if unit else "Change",
        title=f"{label(arm, 46)}\n{label(metric_title(chosen), 46)}",
    )
    if key:
        places = _along(axes, factors[key].among(rows["setting"].to_numpy()))
    else:
        places = rows["difference"].rank(method="first").to_numpy()
        axes.set_xticks([])
    low, middle, high = (
        rows[name] * (100 if chosen.unit == "share" else 1)
        for name in ("low", "difference", "high")
    )
    colours = np.where(rows["setting"] == 0, ORANGE, BLUE).tolist()
    axes.axhline(0, color=INK, linewidth=0.8)
    axes.vlines(places, low, high, colours)
    axes.scatter(places, middle, 22, colours, zorder=3)
    return figure


def _along(axes: Axes, factor: Factor) -> Any:
    """Where each setting stands on a factor's axis. Null stands apart, past the greatest number."""
    values = factor.values
    if not factor.is_ordered:
        names, places = np.unique(values, return_inverse=True)
        ticks = [label(name, 24) for name in names]
        axes.set_xticks(range(len(names)), ticks, rotation=25, ha="right", rotation_mode="anchor")
        axes.margins(x=0.2)
        return places
    numbers = values[np.isfinite(values)]
    if 0 < len(numbers) < len(values):
        apart = numbers.max() + (np.ptp(numbers) / 4 or 1)
        marks = ticker.MaxNLocator(4).tick_values(numbers.min(), numbers.max())
        marks = (
            [x for x in marks if numbers.min() <= x <= numbers.max()]
            if np.ptp(numbers)
            else numbers[:1]
        )
        axes.set_xticks([*marks, apart], [*(f"{mark:,g}" for mark in marks), "none"])
        return np.minimum(values, apart)
    return values


def metric_title(metric: Metric) -> str:
    """A metric's label, to head a figure or a row. † marks one that compares different stories."""
    return capital(metric.label.removeprefix("the ")) + ("†" if metric.selected else "")


def axis_name(metric: Metric) -> str:
    """The label of an axis that shows a metric. The ticks of a share speak for themselves."""
    return "" if metric.unit == "share" else label(capital(metric.unit))


def metric_named(metrics: tuple[Metric, ...], name: str | None) -> Metric:
    """One of a study's metrics: the first, if no name is given."""
    by_name = {metric.name: metric for metric in metrics}
    return by_name[_one_of(name, list(by_name), "metric")]


def _one_of(name: str | None, names: list[str], what: str) -> str:
    if name is not None and name not in names:
        raise InputError(f"The result has no {what} {name!r}. {suggest(name, names)}")
    return names[0] if name is None else name
