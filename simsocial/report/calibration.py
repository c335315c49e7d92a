"""The report of a calibration."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from simsocial.report import style
from simsocial.report.page import Page
from simsocial.report.style import canvas, styled
from simsocial.studies.calibration.result import Calibration

_LOOKS: dict[str, style.Look] = {
    "start": {"color": style.ORANGE, "fillstyle": "none", "markersize": 7},
    "reached": {"color": style.BLUE, "markersize": 5},
}
_FAR = 3.5  # gaps beyond this are drawn at the edge


def calibration_page(calibration: Calibration, name: str = "") -> Page:
    """The verdict, the targets, the search, and the tuned scenario."""
    title = f"A calibration of {name}" if name else calibration.title
    page = Page(title, calibration.subtitle, calibration.findings, calibration.cautions)
    page.section("Targets")
    page.figure(
        targets_plot(calibration),
        "Each metric before and after, on a scale on which its target is the shaded band. "
        "Arrowheads are off the scale, and an undefined metric has no mark.",
    )
    page.figure(
        search_plot(calibration), "The largest miss by round, in half-widths of its target."
    )
    page.table(calibration.summary, "± is the 95% interval of the mean over fresh seeds.")
    page.section("The tuned scenario")
    starts = {tuned.key: tuned.start for tuned in calibration.tuned_keys}
    keys = pd.DataFrame({"start": starts, "tuned": calibration.values}).rename_axis("key")
    page.table(keys, formats=dict.fromkeys(keys, "{:g}".format))
    page.details("scenario.yaml", calibration.to_yaml())
    return page


@styled
def targets_plot(calibration: Calibration) -> Figure:
    """Where each metric started and ended, against its target."""
    table, rows = calibration.table, np.arange(len(calibration.targets))
    figure, axes = canvas(height=max(2, 1.1 + 0.24 * len(rows)), xlim=(-_FAR - 0.3, _FAR + 0.3))
    left = np.where(np.isinf(table["low"]), -2 * _FAR, -1)
    right = np.where(np.isinf(table["high"]), 2 * _FAR, 1)
    axes.barh(rows, right - left, 0.75, left, color=style.SKY, alpha=0.25)
    for column, look in _LOOKS.items():
        gaps = np.array([t.gap(v) for t, v in zip(calibration.targets, table[column], strict=True)])
        for marker, chosen in (("o", abs(gaps) <= _FAR), ("<", gaps < -_FAR), (">", gaps > _FAR)):
            label = column if marker == "o" else None
            axes.plot(gaps[chosen].clip(-_FAR, _FAR), rows[chosen], marker, label=label, **look)
    axes.set_yticks(rows, [style.label(name) for name in table.index], fontsize=8)
    axes.set_xticks([-2.6, 0, 2.6], ["lower", "target", "higher"])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.grid(False)
    style.legend(figure)
    return figure


@styled
def search_plot(calibration: Calibration) -> Figure | None:
    """The largest miss after each round, in half-widths of its target."""
    history = calibration.history
    misses = [
        np.where(
            history[target.metric.name].between(target.low, target.high),
            0,
            np.abs(target.gap(history[target.metric.name].to_numpy())) - 1,
        )
        for target in calibration.targets
    ]
    worst = np.fmax.reduce(misses)
    if len(history) < 2 or not (worst > 0).any():
        return None
    figure, axes = canvas("Round", "Largest miss")
    axes.plot(history.index, worst, "o-", clip_on=False)
    axes.set_ylim(bottom=0)
    axes.locator_params(axis="x", integer=True)
    return figure
