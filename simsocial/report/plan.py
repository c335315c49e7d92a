"""The report of a test's plan."""

import calendar

import numpy as np
import pandas as pd
from matplotlib import dates, ticker
from matplotlib.figure import Figure

from simsocial import words
from simsocial.report import style
from simsocial.report.page import Page
from simsocial.report.style import canvas, styled
from simsocial.studies.planning.designs import ALTERNATING, BEFORE_AFTER, MOST_DAYS, SPLIT
from simsocial.studies.planning.result import Plan

_COLOURS = {SPLIT: style.BLUE, ALTERNATING: style.ORANGE, BEFORE_AFTER: style.GREEN}
_LABELS = {SPLIT: "split", ALTERNATING: "alternating", BEFORE_AFTER: "before and after"}
_ANALYSES = {
    SPLIT: "Split: assign each reader to a group once, at random. Each day, take the test group's "
    "value less the others', with counts divided by each group's share of the readers. The "
    "estimate is the mean of those differences.",
    ALTERNATING: "Alternating: begin with the change, and switch after each period. Regress "
    "the daily values on whether it was in force and on the day of the week.",
    BEFORE_AFTER: "Before and after: make the change after half of the days. Regress the daily "
    "values on whether it was in force and on the day of the week.",
}


def plan_page(plan: Plan) -> Page:
    """The days that each design needs, what it would measure, and how to analyse it."""
    keys = plan.request.keys
    page = Page.of(plan)
    page.table(
        plan.summary,
        "Ranges are 95% intervals. A test that needs over a year is shown as it stands then.",
    )
    page.section("Power and bias")
    page.figure(power_plot(plan), "The chance of an estimate beyond the threshold, with its doubt.")
    page.figure(bias_plot(plan), "What each test would measure on average, with 95% intervals.")
    page.figure(
        days_plot(plan),
        "What each test adds to a day's value: for a split, to the difference between its groups. "
        "Whatever is left on the days between two periods has been carried over.",
    )
    if plan.record:
        page.section("The site's own noise", " ".join(plan.record.notes))
        page.figure(record_plot(plan), "The record, and what its weekly rhythm alone would give.")
        if plan.record.is_dated:
            rhythm = plan.record.rhythm.rename(dict(enumerate(calendar.day_name)))
            table = rhythm.rename_axis("day").reset_index(name="of the mean")
            page.table(table, "The weekly rhythm.", {"of the mean": words.percent}, half=True)
    page.section(
        "How to run it",
        *(_ANALYSES[design] for design in plan.designs["design"]),
        "Divide the estimate by the mean without the change, and call the effect real if it lies "
        "beyond the threshold in the table. Fix the length first, and look once. With no real "
        f"effect, and noise like this plan's, that errs about {words.percent(keys.alpha)} of the "
        "time. `curves.csv` has the threshold for every length.",
    )
    return page


@styled
def power_plot(plan: Plan) -> Figure:
    """Each design's power against its length."""
    figure, axes = canvas("Days", "Power", xscale="log", xlim=(7, MOST_DAYS), ylim=(0, 1.02))
    for design, curve in plan.curves.groupby("design", sort=False):
        look: style.Look = {"color": _COLOURS[str(design)]}
        axes.plot(curve["days"], curve["power"], label=_LABELS[str(design)], **look)
        axes.fill_between(
            curve["days"], curve["power_low"], curve["power_high"], alpha=0.15, **look
        )
    axes.axhline(plan.request.keys.power, color=style.GREY, linestyle=":")
    axes.set_xticks([7, 14, 28, 56, 112, 224, MOST_DAYS])
    axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    style.legend(figure)
    return figure


@styled
def bias_plot(plan: Plan) -> Figure:
    """What each design would measure, beside the effect of changing the whole site."""
    whole, table = plan.effect.iloc[0], plan.designs
    figure, axes = canvas(f"Change in {style.label(plan.metric.label, 40)}")
    axes.axvspan(whole["effect_low"], whole["effect_high"], color=style.GREY, alpha=0.2)
    axes.axvline(0, color=style.INK, linewidth=0.8)
    rows = [(whole, "effect", style.INK)]
    rows += [(row, "measured", _COLOURS[row["design"]]) for _, row in table.iterrows()]
    for place, (row, name, colour) in enumerate(rows):
        axes.plot([row[f"{name}_low"], row[f"{name}_high"]], [place, place], color=colour)
        axes.plot(row[name], place, "o", color=colour, markersize=6)
    axes.set_yticks(range(len(rows)), ["whole site", *table["design"].map(_LABELS)])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.locator_params(axis="x", nbins=5)
    axes.xaxis.set_major_formatter(ticker.PercentFormatter(1))
    return figure


@styled
def days_plot(plan: Plan) -> Figure:
    """Each design's effect on each day of the test."""
    figure, axes = canvas("Days since the change began", "Effect")
    for design, days in plan.by_day.groupby("design", sort=False):
        name = str(design)
        axes.plot(days["day"], days["effect"], ".-", color=_COLOURS[name], label=_LABELS[name])
    axes.axhline(0, color=style.INK, linewidth=0.8)
    axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    style.legend(figure)
    return figure


@styled
def record_plot(plan: Plan) -> Figure | None:
    """The site's own daily values."""
    if not plan.record:
        return None
    values, is_dated = plan.record.values, plan.record.is_dated
    usual = values.groupby(values.index % 7).transform("mean")
    days = np.arange(values.index[0], values.index[-1] + 1)
    times = pd.to_datetime(days, unit="D") if is_dated else days
    figure, axes = canvas("" if is_dated else "Day", style.label(plan.metric.label.capitalize()))
    axes.plot(times, usual.reindex(days), color=style.GREY, linewidth=0.8, label="weekly rhythm")
    axes.plot(times, values.reindex(days), ".-", color=style.BLUE, linewidth=1, label="recorded")
    if is_dated:
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(axes.xaxis.get_major_locator()))
    style.legend(figure)
    return figure
