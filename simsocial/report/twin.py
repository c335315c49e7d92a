"""The report of a fitted site."""

import numpy as np
from matplotlib import ticker
from matplotlib.figure import Figure

from simsocial.report import style
from simsocial.report.page import Page
from simsocial.report.style import canvas, styled
from simsocial.studies.twin import check, samples
from simsocial.studies.twin.parameters import NOVELTY
from simsocial.studies.twin.result import Twin

_REAL: style.Look = {"color": style.INK, "label": "real"}
_TWIN: style.Look = {"color": style.BLUE, "label": "twin", "linewidth": 2.2}
_EARLIER: style.Look = {"color": style.GREY, "label": "real, fitted part", "linestyle": ":"}
_CURVES = {
    samples.GROWTH: ("Hours on the page", "A story's votes an hour"),
    samples.BY_RANK: ("Rank", "A story's votes an hour"),
    samples.RHYTHM: ("Hour of the day, on the record's clock", "Votes, against their mean"),
}
_LINEAR = (samples.BEST_RANK, samples.HOURS, samples.FIRST_AGE)


def twin_page(twin: Twin) -> Page:
    """The verdict, real against simulated, each value's origin, and the scenario."""
    page = Page.of(twin)
    page.section(
        "Real against simulated",
        f"The twin was run {len(twin.runs)} times through {twin.held_back or twin.fitted}, and "
        "observed just as the record observed the site.",
    )
    page.table(
        twin.summary,
        "Where the measure is a distribution over stories, real and twin are medians and the "
        "distance is Kolmogorov and Smirnov's. Otherwise it is a relative error. The twin is close "
        "if its distance is under 0.05, or 10%, or within chance, or hardly over that "
        "between the two real periods.",
    )
    for row in twin.distances.itertuples():
        if row.kind != check.NUMBER:
            draw = distribution_plot if row.kind == check.DISTRIBUTION else curve_plot
            page.figure(draw(twin, row.measure), f"{row.measure.capitalize()}: {row.verdict}.")
    page.section(
        "Where each value comes from",
        "A range is that of all the settings that fit. Where the data do not fix a value, its "
        "range comes mostly from what we take to be plausible. Other keys are the design's.",
    )
    page.table(twin.values)
    page.figure(
        doubt_plot(twin),
        "Votes dry up either because a story grows old, or because its readers have all seen it. "
        "The two look alike in a record, and answer differently to a change of ranking.",
    )
    page.figure(
        search_plot(twin),
        "The error on the fitted part. Near 1, what is left is noise or too small to matter.",
    )
    if twin.notes:
        page.section("Reading the record", *twin.notes)
    page.details("scenario.yaml", twin.to_yaml())
    return page


def _lines(twin: Twin, name: str) -> list[tuple[samples.Floats, style.Look]]:
    earlier = [(twin.earlier[name], _EARLIER)] if twin.earlier else []
    return [*earlier, (check.pooled(name, twin.runs), _TWIN), (twin.real[name], _REAL)]


@styled
def distribution_plot(twin: Twin, name: str) -> Figure:
    """One measure's cumulative distribution over stories, real and simulated."""
    figure, axes = canvas(name.capitalize(), "Stories with at most this", ylim=(0, 1.02))
    shares = np.linspace(0, 1, 401)
    for values, look in _lines(twin, name):
        if len(values):
            axes.plot(np.quantile(values, shares, method="inverted_cdf"), shares, **look)
    if name in _LINEAR:
        axes.set_xlim(0, 1.05 * np.quantile(twin.real[name], 0.995))
    elif twin.real[name].min() > 0:
        axes.set_xscale("log")
    else:
        axes.set_xscale("symlog", linthresh=1, linscale=0.3)
        axes.set_xlim(left=0)
    axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    style.legend(figure)
    return figure


@styled
def curve_plot(twin: Twin, name: str) -> Figure:
    """Votes by time, rank or hour of the day, real and simulated."""
    figure, axes = canvas(*_CURVES[name])
    if samples.LEADERS in twin.real and name == samples.GROWTH:
        axes.set(xlabel="Age in hours", ylabel="Votes an hour, in the top tenth")
    places = twin.axes.get(name, np.arange(samples.DAY) + 0.5)
    for values, look in _lines(twin, name):
        axes.plot(places, np.exp(values), **look)
    axes.set_ylim(bottom=0)
    style.legend(figure)
    return figure


@styled
def doubt_plot(twin: Twin) -> Figure | None:
    """Decay with age against fatigue, in each setting that fits."""
    if not any(NOVELTY in each for each in twin.alternatives):
        return None
    figure, axes = canvas("Interest lost in an hour of age", "A reader's visits a day")
    others = [twin.scenario.with_values(each) for each in twin.alternatives]
    for sites, look in (
        (others, {"color": style.SKY, "label": "other settings"}),
        ([twin.scenario], {"color": style.BLUE, "label": "twin", "markersize": 8}),
    ):
        lost = [1 - 0.5 ** (1 / (site.users.novelty_half_life or np.inf)) for site in sites]
        visits = [
            site.audience.visit_rate / site.audience.size
            or site.users.visit_rate / site.users.count
            for site in sites
        ]
        axes.plot(lost, samples.DAY * np.array(visits), "o", clip_on=False, **look)
    axes.set(xlim=(0, None), ylim=(0, None))
    axes.xaxis.set_major_formatter(ticker.PercentFormatter(1))
    style.legend(figure)
    return figure


@styled
def search_plot(twin: Twin) -> Figure:
    """The misfit at each step of the search."""
    figure, axes = canvas("Step", "Misfit")
    axes.plot(twin.misfits, "o-")
    axes.set_ylim(bottom=0)
    axes.locator_params(axis="x", integer=True)
    return figure
