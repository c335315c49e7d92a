"""What limits the trust that an experiment's findings deserve."""

import math
from collections.abc import Iterator

from simsocial import words
from simsocial.metrics import STANDARD, is_ranked, spoken
from simsocial.metrics.ranked import COUNTERPARTS
from simsocial.scenario.experiment_schema import BASELINE
from simsocial.studies.experiments.findings import Result, doubts_of, leading_move
from simsocial.studies.experiments.moves import describe, moves_of
from simsocial.studies.wording import failure_cautions, quoted, some, step, step_unit

FEW_PAIRS = 10
FEW_PROMOTED = 3  # in a run, on average. A trial run may then have none
STALE = 0.4  # of the lifetime. A page that keeps every story shows them at a mean age of half
NOTABLE = 0.05  # a smaller cost is not worth naming if nobody asked about its metric


def cautions(result: Result) -> list[str]:
    """The cautions that an experiment's tables call for, the gravest first."""
    failed = (
        (f"{run.arm}:{run.replication} (seed {run.seed})", run.error)
        for run in result.failures.itertuples()
    )
    checks = (
        *(_on_settings, _on_cap, _on_undefined, _on_sites, _on_idle, _on_unlisted),
        *(_on_promotion, _on_selection, _on_few_pairs),
    )
    return [
        *failure_cautions(failed, len(result.runs), "their pairs are left out"),
        *(sentence for check in checks for sentence in check(result)),
    ]


def _on_settings(result: Result) -> Iterator[str]:
    if (doubts := doubts_of(result)) is None:
        return
    runs = result.setting_runs
    failed = (
        (f"{run.arm}:{run.replication}@{run.setting} (seed {run.seed})", run.error)
        for run in runs[runs["error"].notna()].itertuples()
    )
    yield from failure_cautions(failed, len(runs), "the other settings lack their pairs")
    yield from doubts.cautions(leading_move(result))


def _on_sites(result: Result) -> Iterator[str]:
    """What the trial runs showed, and what one trial can miss: an arm that seldom promotes."""
    yield from result.horizon.cautions
    means = result.runs.groupby("arm", sort=False)[["promoted_share", "first_page_age"]].mean()
    seldom = [
        quoted(arm)
        for arm, site in result.experiment.scenarios().items()
        if 0
        < means.at[arm, "promoted_share"] * site.stories.rate * site.time.duration
        < FEW_PROMOTED
        and means.at[arm, "first_page_age"] > STALE * site.stories.lifetime
    ]
    if seldom:
        yield (
            f"Promotions are so rare in {some(seldom)} that a story stays on the first page until "
            "it closes, so `stories.lifetime` bounds its votes."
        )


def _on_idle(result: Result) -> Iterator[str]:
    """Arms whose runs are the baseline's in every number that was recorded."""
    numbers = result.runs.drop(columns=["arm", "error"])
    runs = {arm: each.reset_index(drop=True) for arm, each in numbers.groupby(result.runs["arm"])}
    arms = result.experiment.arms
    idle = [
        quoted(name)
        for name, arm in arms.items()
        if arm.scenario != arms[BASELINE].scenario and runs[name].equals(runs[BASELINE])
    ]
    if result.experiment.doubt.settings:  # an arm may still have something to act on elsewhere
        active = result.setting_effects.query("measured != 0")["arm"]
        idle = [name for name in idle if name not in set(map(quoted, active))]
    if idle and result.failures.empty:
        yield (
            f"Every run of {some(idle)} ended exactly as the baseline's did. Such keys may have "
            "nothing to act on in this base, which says little about a real site."
        )


def _on_unlisted(result: Result) -> Iterator[str]:
    """The leading arm's costs in standard metrics, which runs record whether listed or not."""
    if (leader := leading_move(result)) is None:
        return
    arm = leader.arm
    listed = {metric.name for metric in result.metrics}
    unlisted = [
        metric
        for metric in spoken(STANDARD, result.experiment.scenarios().values())
        if metric.sign and not metric.selected and metric.name in result.runs
        if metric.name not in listed and metric.name not in _repeated(result)
    ]
    costs = [
        move
        for move in moves_of(result.runs, arm, unlisted, result.controls)
        if move.is_cost and move.size >= NOTABLE
    ]
    if costs:
        where = " and with the base's own values" if result.experiment.doubt.settings else ""
        yield f"In metrics that were not listed{where}, {quoted(arm)} {describe(costs)}."


def _repeated(result: Result) -> set[str]:
    """Where no list is ranked, metrics of the first page and of promotion repeat one another."""
    if any(map(is_ranked, result.experiment.scenarios().values())):
        return set()
    listed = {metric.name for metric in result.metrics}
    return {name if other in listed else other for name, other in COUNTERPARTS.items()}


def _on_promotion(result: Result) -> Iterator[str]:
    said = spoken(result.metrics, result.experiment.scenarios().values())
    if passed_over := [f"`{metric.name}`" for metric in result.metrics if metric not in said]:
        yield (
            "A story can enter a ranked list and never be seen, so the findings go by the first "
            f"page, and not by {some(passed_over, 'or')}."
        )


def _target(result: Result) -> str:
    precision = result.experiment.plan.precision
    assert precision
    metric = next(each for each in result.metrics if each.name == precision.metric)
    return f"±{step(metric, precision.within)}{step_unit(metric)} in {metric.label}"


def _on_cap(result: Result) -> Iterator[str]:
    if result.wanted is not None and result.wanted > result.replications:
        asked = (
            f"the pilot asked for {words.number(result.wanted)} replications"
            if math.isfinite(result.wanted)
            else "the pilot could not say how many replications it takes"
        )
        yield (
            f"The target of {_target(result)} may be missed: {asked}, and the cap is "
            f"{result.replications:,}. Raising `precision.cap` computes only the new runs."
        )


def _on_undefined(result: Result) -> Iterator[str]:
    completed = result.runs[result.runs["error"].isna()]
    counts = {metric.label: completed[metric.name].isna().sum() for metric in result.metrics}
    if undefined := [f"{label} in {count:,}" for label, count in counts.items() if count]:
        yield (
            f"Of {len(completed):,} runs, some leave a metric undefined: {some(undefined)}. "
            "An effect is taken over the pairs in which both runs define it."
        )


def _on_selection(result: Result) -> Iterator[str]:
    if any(metric.selected for metric in result.metrics):
        yield (
            "A metric marked † is taken over stories that the design selects, such as promoted "
            "ones. Its effect mixes a change in the stories with a change in which are counted."
        )


def _on_few_pairs(result: Result) -> Iterator[str]:
    effects = result.effects
    rare = effects[effects["changed_pairs"].between(1, FEW_PAIRS // 2 - 1) & (effects["pairs"] > 1)]
    if result.replications < FEW_PAIRS:
        yield (
            f"With only {result.replications} replications, the intervals hold only if the "
            "differences are close to normal."
        )
    elif len(rare):
        labels = [metric.label for metric in result.metrics if metric.name in set(rare["metric"])]
        yield (
            f"In some arms only a handful of pairs differ at all in {some(labels)}. "
            "Those intervals are rough: raise the replications."
        )
