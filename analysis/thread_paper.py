"""Tables 1 and 2 and Figures 1 and 3 to 11 of the thread paper, redrawn.

Gómez, Kappen and Kaltenbrunner, Modeling the Structure and Evolution of Discussion Cascades (2011).
The authors' Barrapunto and Meneame files are used if SIMSOCIAL_DATA holds them. For every other
site a run of its bundled scenario stands in, and is labelled as simulated.
"""

import dataclasses
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import simsocial
from simsocial import threads, words
from simsocial.report import Page, style, thread_figures
from simsocial.report.style import canvas, styled
from simsocial.report.thread_drawing import draw_forests
from simsocial.scenario.trees import PRESETS

# Table 1: threads, comments, the largest thread, most users in one, all users, repeated users.
TABLE_1 = {
    "slashdot": (9_820, 2_028_518, 1_567, 1_031, 93_638, 0.99),
    "barrapunto": (7_485, 357_951, 841, 180, 6_864, 0.85),
    "meneame": (58_613, 2_220_714, 2_718, 1_021, 53_877, 0.34),
    "wikipedia": (871_485, 9_421_976, 32_664, 5_969, 350_958, 0.34),
}
# Figures 5 to 8: the correlation of log size with the share of direct replies, in data and model.
CORRELATIONS = {
    "slashdot": (-0.53, -0.77),
    "barrapunto": (-0.65, -0.71),
    "meneame": (-0.53, -0.48),
    "wikipedia": (-0.65, -0.74),
}
PANELS = ("root_degree", "degrees", "subtree_sizes", "mean_depth", "direct_share")
MARKERS = "os^D"


@dataclasses.dataclass(frozen=True)
class Site:
    name: str
    source: str
    forest: threads.Forest
    fit: threads.Fit
    judgement: threads.Judgement

    @property
    def label(self) -> str:
        return f"{self.name}, {self.source}"


def real(file: str) -> threads.Forest | None:
    """The threads in a file of real data, if it is at hand."""
    path = Path(os.environ.get("SIMSOCIAL_DATA", "."), file)
    return threads.read(path) if path.exists() else None


def study(name: str) -> Site:
    forest, source = real(f"{name}.mat"), "real"
    if forest is None:
        run = simsocial.simulate(simsocial.load_scenario(name))
        closed = run.comments[run.comments.story.isin(run.cohort.story)]
        forest, source = threads.Forest.from_comments(closed), "simulated"
    fits = [threads.fit(forest, model) for model in ("biased", "unbiased")]
    return Site(name, source, forest, fits[0], threads.judge(forest, fits))


def main(out: Path) -> None:
    """Write each table and figure, and a report that holds them all, under `out`."""
    out.mkdir(parents=True, exist_ok=True)
    sites = [study(name) for name in PRESETS]
    page = Page(
        "The thread paper, redrawn",
        "; ".join(site.label for site in sites),
        cautions=["Simulated threads were grown by the paper's model, so they cannot test it."],
    )

    def add(number: str, figure: Figure, caption: str) -> None:
        figure.savefig(out / f"figure-{number}.png")
        page.figure(figure, f"Figure {number}. {caption}")

    def add_table(number: int, table: pd.DataFrame, cell, caption: str) -> None:
        table.to_csv(out / f"table-{number}.csv")
        caption = f"Table {number}, as printed and as we find it. {caption}"
        page.table(table, caption, dict.fromkeys(table, cell))
        print(f"\nTable {number}\n{table.map(cell).to_string()}")

    caption = "`most_users` is in one thread. `repeated` is the share of threads with a repeat."
    add_table(1, table_1(sites), words.cell, caption)
    caption = "The correlations are of log size with the share of direct replies."
    add_table(2, table_2(sites), "{:.3f}".format, caption)
    add("1", cascades(sites, "data"), "Threads of about 100 comments.")
    add("3a", sizes(sites, thread_figures.binned, "Share of threads"), "Sizes.")
    add("3b", sizes(sites, thread_figures.tail, "Share at least as large"), "Sizes, cumulated.")
    add("4", cascades(sites, "biased"), "Threads of the same sizes, grown from each fit.")
    for number, site in enumerate(sites, 5):
        page.section(f"Figure {number}: {site.label}")
        for letter, panel in zip("abcde", PANELS, strict=True):
            draw, caption = thread_figures.FIGURES[panel]
            add(f"{number}{letter}", draw(site.judgement, site.label), caption)
    page.section("Growth and parameters")
    lines = "Marks are the threads, and lines the fitted model."
    width = evolution(sites, "width", "Comments on the fullest level", 0, yscale="log")
    add("9", width, f"Width as threads grow. {lines}")
    depth = evolution(sites, "mean_depth", "Mean depth, the story being 1", 1)
    add("10", depth, f"Depth as threads grow. {lines}")
    fits = pd.DataFrame({site.label: site.fit.params for site in sites}).T
    add("11a", parameters(fits), "The four sites. A mark's area grows with ln β.")
    groups, caption = topics(sites[0])
    add("11b", parameters(groups), caption)
    print(f"\nReport: {page.save(out / 'report.html')}")


def table_1(sites: list[Site]) -> pd.DataFrame:
    rows = {}
    for site in sites:
        forest, users = site.forest, (np.nan,) * 3
        # Barrapunto's authors come in a file of their own, with three threads fewer.
        signed = forest if forest.authors is not None else real(f"{site.name}-authors.mat")
        if signed is not None:
            table = signed.to_frame()
            most, repeats = table.groupby("story").user.nunique().max(), threads.measure(signed)
            users = most, table.user.nunique(), repeats.repeat_share
        rows[site.name, "printed"] = TABLE_1[site.name]
        rows[site.name, site.source] = len(forest), forest.comments, forest.sizes.max(), *users
    return _table(rows, "threads comments largest most_users users repeated")


def table_2(sites: list[Site]) -> pd.DataFrame:
    rows = {}
    for site in sites:
        fitted = site.fit.against(site.name).drop("beta")
        correlations = site.judgement.summary.loc["correlation", ["data", "biased"]]
        rows[site.name, "printed"] = *fitted["put_in"], *CORRELATIONS[site.name]
        rows[site.name, site.source] = *fitted["estimate"], *correlations
    return _table(rows, "alpha_root alpha_comment ln_beta correlation model_correlation")


def _table(rows: dict, columns: str) -> pd.DataFrame:
    index = pd.MultiIndex.from_tuples(rows, names=["site", "source"])
    return pd.DataFrame(list(rows.values()), index, columns.split())


def cascades(sites: list[Site], model: str) -> Figure:
    shown = {}
    for seed, site in enumerate(sites):  # on one seed, all four would take much the same turns
        pair = site.forest.select(np.argsort(abs(site.forest.sizes - 100), kind="stable")[:2])
        if model == "data":
            shown[site.label] = pair
        else:
            shown[f"{site.name}, grown"] = threads.grow(pair, site.fit, seed=seed)
    return draw_forests(shown)


@styled
def sizes(sites: list[Site], curve, ylabel: str) -> Figure:
    figure, axes = canvas("Comments in the thread", ylabel, xscale="log", yscale="log")
    for site, marker in zip(sites, MARKERS, strict=True):
        axes.plot(*curve(np.bincount(site.forest.sizes)), marker=marker, label=site.label)
    axes.legend(loc="lower left")
    return figure


@styled
def evolution(sites: list[Site], column: str, ylabel: str, offset: int, **more) -> Figure:
    figure, axes = canvas("Comments so far", ylabel, xscale="log", **more)
    for site, marker, colour in zip(sites, MARKERS, style.COLOURS, strict=False):
        steps, values = thread_figures.evolution(site.judgement.data, column)
        axes.plot(steps, values + offset, marker, color=colour, fillstyle="none", label=site.label)
        steps, values = thread_figures.evolution(site.judgement.grown["biased"], column)
        axes.plot(steps, values + offset, color=colour, linewidth=1)
    axes.set_ylim(top=axes.get_ylim()[1] + offset)  # room for the legend
    axes.legend(loc="upper left")
    return figure


def topics(slashdot: Site) -> tuple[pd.DataFrame, str]:
    """The paper's Slashdot topics are not public, so other groups stand in."""
    forest = real("reddit-2006-comments.ndjson.bz2")
    caption = "Real subreddits of 2006 with 100 threads or more, in place of Slashdot's topics."
    if forest is None:
        labels = np.array(list("abcd"))[np.arange(len(slashdot.forest)) % 4]
        forest = dataclasses.replace(slashdot.forest, groups=labels)
        caption = "Simulated Slashdot threads in arbitrary groups, which differ by chance alone."
    return threads.fit_groups(forest).dropna(), caption


@styled
def parameters(fits: pd.DataFrame) -> Figure:
    figure, axes = canvas("α of the story", "α of comments")
    for (name, fit), marker in zip(fits.iterrows(), MARKERS + "vP*X", strict=False):
        label = f"{style.label(name)}: ln β = {words.number(np.log(fit.beta), 2)}"
        area = 20 + 40 * np.clip(np.log(fit.beta), 0, 4)
        axes.scatter(fit.alpha_root, fit.alpha_comment, area, marker=marker, label=label)
    axes.margins(0.15)
    figure.legend(loc="outside lower center", ncols=2, fontsize=8, columnspacing=0.5)
    return figure


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "results/thread-paper"))
