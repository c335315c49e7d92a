"""The report of a variance study."""

import pandas as pd

from simsocial import words
from simsocial.report.page import Page
from simsocial.report.variance_figures import (
    convergence_plot,
    fates_plot,
    promotion_plot,
    sources_plot,
    worlds_plot,
)
from simsocial.scenario import dump_yaml
from simsocial.studies.variance.result import VarianceResult

_MEASURES = {
    "inequality": ("Inequality: the Gini of votes", words.number),
    "unpredictability": ("Unpredictability: a story's mean change in market share", words.number),
    "votes_moved": ("Votes that go to different stories in two worlds", words.percent),
    "luck_share": ("Luck's share of the variance in votes", words.percent),
    "interest_vote_correlation": ("Rank correlation of interest and votes", words.number),
}


def variance_page(result: VarianceResult) -> Page:
    """The answer in sentences, then the stories' fates, the sources of variance and convergence."""
    page = Page.of(result)
    if len(result.stories):
        _worlds(page, result)
    if len(result.spread):
        _sources(page, result)
    page.section(
        "What was run",
        "Every metric is taken over the cohort, the stories submitted during `time.duration`. To "
        "see one run in full, add `--replay world:N` or `--replay crossed:N` to the command.",
    )
    page.table(result.failures.astype(str), "The runs that failed.")
    page.details("The scenario", dump_yaml(result.design.scenario))
    return page


def _worlds(page: Page, result: VarianceResult) -> None:
    page.section(
        "The same stories in many worlds",
        "Every world has the same network and the same stories, from the same submitters at the "
        "same times. Only the audience differs: who comes when, how far they read, what they like.",
    )
    page.figure(
        fates_plot(result),
        "A dot is a story's median, and its line spans nine worlds in ten. Stories that almost "
        "never get a second vote are left out.",
    )
    page.figure(promotion_plot(result), "Each mark is a story. Those far too dull are left out.")
    page.figure(
        worlds_plot(result), "Each column is a story, and each dash its votes in one world."
    )
    rows = [
        (name, *map(form, result.luck.loc[measure])) for measure, (name, form) in _MEASURES.items()
    ]
    page.table(
        pd.DataFrame(rows, columns=["measure", "this site", "independent voters"]),
        "The first two measures are those of Salganik, Dodds and Watts (2006). For independent "
        "voters, each world's votes are cast again as if every story were seen equally often.",
    )


def _sources(page: Page, result: VarianceResult) -> None:
    page.section(
        "Where the variance between runs comes from",
        "A run has three seeds: for the network, the stories and the audience. Each block of eight "
        "runs crosses two values of each. A source's share alone is the variance that knowing its "
        "seed would remove. With its interactions, it is what would be left if the other two were "
        "held fixed. The 95% intervals come from resampling whole blocks.",
    )
    for metric in result.metrics:
        page.figure(sources_plot(result, metric.name), metric.caption)
    page.table(
        result.summary,
        "Each source's share alone. These are estimates that add up to 100%, so a share near 0 "
        "can come out negative.",
    )
    page.section(
        "How many replications",
        "The interval of a mean narrows with the square root of the number of runs. A difference "
        "between designs needs far fewer, because `simsocial experiment` pairs its runs.",
    )
    for metric in result.metrics:
        page.figure(convergence_plot(result, metric.name), metric.caption)
