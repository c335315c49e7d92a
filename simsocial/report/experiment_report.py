"""The report of an experiment."""

import itertools

import numpy as np
import pandas as pd

from simsocial import words
from simsocial.report.experiment_figures import (
    MOST_ROWS,
    arms_plot,
    forest_plot,
    keys_to_draw,
    metric_title,
    response_curve,
    settings_plot,
)
from simsocial.report.page import Page
from simsocial.report.style import label
from simsocial.scenario import dump_yaml
from simsocial.scenario.experiment_schema import BASELINE
from simsocial.scenario.labels import value_text
from simsocial.studies.experiments.result import ExperimentResult
from simsocial.studies.regression import LEAST_RUNS

FEW_ARMS = 4
MOST_DEPENDENT = 8


def experiment_page(result: ExperimentResult) -> Page:
    """The answer in sentences, then forest plots, response curves and the table of effects."""
    experiment = result.experiment
    page = Page.of(result)
    _forests(page, result)
    if experiment.doubt.settings:
        _settings(page, result)
    if experiment.plan.sweep:
        page.section(
            "Response curves",
            "Each point is an arm's mean. Its bar is the 95% interval of its paired difference "
            "from the baseline, which is the dashed line.",
        )
        for metric, key in itertools.product(result.metrics, keys_to_draw(result)):
            page.figure(response_curve(result, metric.name, key), metric.caption)
    page.section(
        "All effects",
        "An effect is clear if it stands at 5% after Holm's correction for all "
        f"{words.count(result.effects['p'].count(), 'comparison')}. The intervals are for one "
        "comparison at a time, with the base's own values.",
    )
    elsewhere = ["with doubt", "better", "depends", "gain", "controls"]
    page.table(
        result.summary.drop(columns=elsewhere, errors="ignore"),
        "`effects.csv` holds every column, unrounded.",
    )
    _savings(page, result)
    _method(page, result)
    return page


def _forests(page: Page, result: ExperimentResult) -> None:
    arms = list(result.designs)[1:]
    band = "the interval that includes doubt about the site's settings"
    if len(arms) <= FEW_ARMS:
        band = "the range of the estimates over the site's plausible settings"
    page.section(
        "Effects",
        "Each mark is the mean difference from the baseline between runs on the same seed, with "
        "its 95% interval, which is often too short to see. A filled mark is a clear effect."
        + f" The pale band is {band}."
        * bool(result.experiment.doubt.settings),
    )
    if len(arms) <= FEW_ARMS:
        for arm in arms:
            page.figure(forest_plot(result, arm), _changes(result, arm))
        return
    cut = f" The {MOST_ROWS} largest effects." if len(arms) > MOST_ROWS else ""
    for metric in result.metrics:
        page.figure(arms_plot(result, metric.name), metric.caption + cut)


def _settings(page: Page, result: ExperimentResult) -> None:
    page.section(
        "What the answer depends on",
        "The arms were compared again at each other plausible setting, on fresh seeds. Each mark "
        "is the effect at one setting, with its 95% interval, and the base is orange. Marks are "
        "drawn towards one another as far as chance explains their scatter.",
    )
    effects, metrics = result.effects, {each.name: each for each in result.metrics}
    ordered = effects.assign(asked=effects["metric"] == result.metrics[0].name)
    ordered = ordered.sort_values(["asked", "flips", "depends"], ascending=False, kind="stable")
    for row in ordered[ordered["asked"] | ordered["depends"]].head(MOST_DEPENDENT).itertuples():
        figure = settings_plot(result, row.arm, row.metric)
        page.figure(figure, metrics[row.metric].caption)
    causes = effects["depends_on"] + effects["flips_where"].map(
        lambda where: where and f", flips {where}"
    )
    table = result.summary[["arm", "metric", "with doubt", "better", "depends"]]
    page.table(
        table.assign(**{"goes most with": causes.to_numpy()}),
        "The interval with doubt is the effect's at a plausible setting taken at random, and "
        "`better` is the chance that the arm beats the baseline there. `depends` says whether its "
        "size or its sign clearly differs between settings. `settings.csv` lists them.",
    )


def _changes(result: ExperimentResult, arm: str) -> str:
    changes = result.experiment.arms[arm].changes
    texts = (f"`{key}`: {label(value_text(value), 80)}" for key, value in changes.items())
    return ", ".join(texts) or "No change"


def _savings(page: Page, result: ExperimentResult) -> None:
    metric = result.metrics[0]
    rows = result.effects[result.effects["metric"] == metric.name]
    rows = rows[np.isfinite(rows["pairing_gain"])].head(MOST_ROWS)
    if rows.empty:
        return
    adjusted = "control_gain" in rows
    page.section(
        "How many runs were saved",
        "Pairing runs every arm on the same seeds. "
        + (
            "Control variates then take out what is due to the number and the interest of the "
            "stories that those seeds drew. Under 1, they cost precision."
            if adjusted
            else f"Control variates were not used: they need {LEAST_RUNS} replications, a flow of "
            "stories, and `controls` left on."
        ),
    )
    table = pd.DataFrame({"arm": rows["arm"], "pairing": rows["pairing_gain"]})
    both = table["pairing"] * rows.get("control_gain", 1)
    if adjusted:
        table = table.assign(**{"control variates": rows["control_gain"], "both": both})
    page.table(
        table.assign(
            **{
                "replications needed with neither"
                if adjusted
                else "unpaired replications needed": np.ceil(both * rows["pairs"])
            }
        ),
        f"A saving of 2 means that {result.replications:,} replications give the effect on "
        f"{metric.label} as precisely as {2 * result.replications:,} otherwise would. "
        "These are rough estimates.",
    )


def _method(page: Page, result: ExperimentResult) -> None:
    page.section(
        "What was compared",
        "Every metric is taken over the cohort, the stories submitted during `time.duration`. "
        "To see one run in full, give the same command with `--replay ARM:REPLICATION`.",
    )
    metrics = [(each.name, metric_title(each), each.population) for each in result.metrics]
    page.table(pd.DataFrame(metrics, columns=["metric", "meaning", "taken over"]))
    page.table(result.failures.astype({"seed": str}), "The runs that failed.")
    arms = result.experiment.arms
    page.details("The arms", dump_yaml({name: arm.changes for name, arm in arms.items()}))
    page.details("The baseline's scenario", dump_yaml(arms[BASELINE].scenario))
