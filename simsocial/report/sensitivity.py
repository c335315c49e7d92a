"""The report of a sensitivity analysis."""

import numpy as np
from matplotlib.figure import Figure

from simsocial.metrics import Metric
from simsocial.report import style
from simsocial.report.page import Page
from simsocial.report.style import canvas, styled
from simsocial.scenario.labels import short_keys
from simsocial.studies.sensitivity.result import SensitivityResult
from simsocial.studies.sensitivity.tables import NOISE
from simsocial.studies.wording import capital, named

_MOST_METRICS, _MOST_BARS, _MOST_CURVES = 6, 20, 3
_SHARES = (
    "Shares of the variance between runs, with 95% intervals. “In all” counts what a key does "
    "together with others, so those shares can add up to more than the whole."
)
_CHANGES = "The typical change from a step in each key, or from another seed, with 95% intervals."


def sensitivity_page(result: SensitivityResult) -> Page:
    """For each metric, the keys in order, and its course along the first few."""
    page, plan = Page.of(result), result.analysis.plan
    for metric in result.metrics[:_MOST_METRICS]:
        rows = result.indices[result.indices["metric"] == metric.name]
        if rows.iloc[:, 2].isna().all():
            continue
        page.section(_subject(result, metric), metric.caption)
        page.figure(indices_plot(result, metric), _SHARES if plan.sobol else _CHANGES)
        keys = rows[: min(_MOST_CURVES, len(plan.vary))]
        for key in keys.loc[keys["total_low" if plan.sobol else "change_low"] > 0, "source"]:
            page.figure(
                curve_plot(result, metric, key),
                f"The mean along `{key}` while the other keys vary, with 95% intervals.",
            )
    page.section("All keys")
    page.table(result.summary, "The answer holds for the ranges given: a wider one gets more.")
    return page


@styled
def indices_plot(result: SensitivityResult, metric: Metric) -> Figure:
    """Each key's share of the variance, or its typical change, above that of the noise."""
    plan = result.analysis.plan
    rows = result.indices[result.indices["metric"] == metric.name].set_index("source")
    rows = rows.loc[[*rows.index[: min(len(plan.vary), _MOST_BARS)], NOISE]]
    label = "Share of the variance (%)" if plan.sobol else f"Typical change{_unit(metric)}"
    figure, axes = canvas(label, height=max(2.4, 1.1 + (0.4 if plan.sobol else 0.24) * len(rows)))
    scale = 100 if plan.sobol or metric.unit == "share" else 1
    bars = [("total", "in all", style.BLUE, -0.19), ("alone", "alone", style.SKY, 0.19)]
    for column, name, colour, shift in bars if plan.sobol else [("change", "", style.BLUE, 0)]:
        keys = rows.index != NOISE
        places = np.arange(len(rows)) + shift * keys
        colours = np.where(keys, colour, style.GREY)
        axes.barh(places, scale * rows[column], 0.38 if shift else 0.7, color=colours, label=name)
        ends = scale * rows[f"{column}_low"], scale * rows[f"{column}_high"]
        axes.hlines(places, *ends, color=style.INK, linewidth=1)
    short = short_keys(plan.vary)
    axes.set_yticks(range(len(rows)), [style.label(short.get(key, key)) for key in rows.index])
    axes.invert_yaxis()
    axes.grid(False, axis="y")
    if plan.sobol:
        style.legend(figure)
    return figure


@styled
def curve_plot(result: SensitivityResult, metric: Metric, key: str) -> Figure:
    """A metric, or the effect on it, along one key. All keys of a metric share a scale."""
    every = result.curves[result.curves["metric"] == metric.name]
    rows, scale = every[every["key"] == key], 100 if metric.unit == "share" else 1
    name = style.label(short_keys(result.analysis.ranges)[key], 44)
    effect = bool(result.analysis.plan.effect)
    what = "Effect" if effect else style.label(metric.name, 28)
    figure, axes = canvas(name, what + _unit(metric, level=not effect))
    places, choices = np.arange(len(rows)), result.analysis.ranges[key].choices
    margin = scale * (rows["high"] - rows["mean"])
    axes.errorbar(places, scale * rows["mean"], margin, fmt="o" if choices else "o-", linewidth=1.2)
    axes.plot([0, 0], scale * np.array([every["low"].min(), every["high"].max()]), alpha=0)
    axes.set_xlim(-0.5, len(rows) - 0.5)
    if effect:
        axes.axhline(0, color=style.INK, linewidth=0.8)
    labels = [style.label(text, 24) for text in rows["values"]]
    if choices:
        axes.set_xticks(places, labels, rotation=20, ha="right")
    else:
        axes.set_xticks(places, [text.replace(" to ", " to\n") for text in labels])
    return figure


def _subject(result: SensitivityResult, metric: Metric) -> str:
    return capital("the effect on " * bool(result.analysis.plan.effect) + named(metric))


def _unit(metric: Metric, level: bool = False) -> str:
    unit = ("%" if level else "points") if metric.unit == "share" else metric.unit
    return f" ({unit})" * bool(unit)
