"""The answer: how far it has come, its sentences, and a row for each effect."""

import math
import re
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from simsocial import words
from simsocial.explorer.controls import controls_of
from simsocial.explorer.state import State
from simsocial.explorer.views.rendering import render
from simsocial.metrics import Metric, spoken
from simsocial.report.experiment_figures import (
    metric_title,
    response_curve,
    settings_plot,
    with_relative_doubt,
)
from simsocial.scenario.experiment import Experiment
from simsocial.studies.experiments.doubts import chance_text
from simsocial.studies.experiments.looks import Look
from simsocial.studies.experiments.moves import levels_apart
from simsocial.studies.experiments.result import ExperimentResult
from simsocial.studies.wording import change

_MOST_FIGURES = 2
_SLIGHT = 0.01


class Scale(NamedTuple):
    """One axis for all effects, in shares of the baseline."""

    low: float
    high: float
    ticks: list[float]

    @classmethod
    def over(cls, shares: Any) -> "Scale":
        shares = [0, *shares[np.isfinite(shares)]]
        room = 0.12 * (max(shares) - min(shares)) or 0.01
        low, high = min(shares) - room, max(shares) + room
        reach = max(high, -low) - room / 2
        decade = 10.0 ** math.floor(math.log10(reach))
        step = max(decade * times for times in (1, 2, 5) if times == 1 or decade * times <= reach)
        return cls(
            low, high, [it for it in (-step, 0, step) if low + room / 2 <= it <= high - room / 2]
        )

    def at(self, share: float) -> str:
        """A place on it. What lies beyond an end stands at that end."""
        return f"{100 * min(max((share - self.low) / (self.high - self.low), 0), 1):.2f}%"


class Row(NamedTuple):
    """One design's effect on one metric, in words and in shares of the baseline."""

    effect: Any
    """Its row of the table of effects."""
    metric: Metric
    early: bool

    def change(self, column: str) -> str:
        return change(self.metric, getattr(self.effect, column), self.effect.baseline)

    def share(self, column: str) -> float | None:
        value, baseline = getattr(self.effect, column, math.nan), self.effect.baseline
        return value / baseline if baseline > 0 and math.isfinite(value) else None

    def ends(self, prefix: str = "") -> str:
        """An interval, if there is one."""
        if not math.isfinite(getattr(self.effect, f"{prefix}low", math.nan)) or self.is_unchanged:
            return ""
        return f"{self.change(f'{prefix}low')} to {self.change(f'{prefix}high')}"

    @property
    def levels(self) -> str:
        before, after = self.effect.baseline, self.effect.baseline + self.effect.difference
        return " → ".join(levels_apart(self.metric, before, after))

    @property
    def is_unchanged(self) -> bool:
        elsewhere = [getattr(self.effect, end, 0) for end in ("doubt_low", "doubt_high")]
        return not (self.effect.changed_pairs or np.nan_to_num(elsewhere).any())

    @property
    def verdict(self) -> tuple[str, str]:
        """A word, and the name of its look. A direction is given only if no doubt is left."""
        effect = self.effect
        if not effect.pairs:
            return "Not defined", "open"
        if getattr(effect, "flips", False):
            return "Depends", "doubt"
        if not effect.significant:
            return (
                "Too early" if self.early else "No change" if self.is_unchanged else "Not clear",
                "open",
            )
        if getattr(effect, "doubt_low", math.nan) <= 0 <= getattr(effect, "doubt_high", math.nan):
            return "In doubt", "doubt"
        if gain := self.metric.sign * effect.difference:
            return ("Better", "better") if gain > 0 else ("Worse", "worse")
        return ("Higher", "higher") if effect.difference > 0 else ("Lower", "lower")

    @property
    def remark(self) -> str:
        """The chance of being better, if that is in doubt, or that a clear effect is slight."""
        chance, look = getattr(self.effect, "chance_better", math.nan), self.verdict[1]
        if look == "doubt":
            return "" if math.isnan(chance) else f"chance of better: {chance_text(chance)}"
        sizes = [self.share(end) for end in ("low", "high", "range_low", "range_high")]
        largest = max((abs(size) for size in sizes if size is not None), default=math.inf)
        return "by under 1%" if look != "open" and largest < _SLIGHT else ""


def begun(state: State) -> dict[str, str]:
    """What to show as soon as the experiment has changed."""
    plan = state.plan
    if plan.compares:
        return _status("running", "Simulating…", 0, plan.experiment.plan.most_replications)
    return {**_status("idle", ""), "answer": render("invitation", ideas=_ideas(state))}


def failed() -> dict[str, str]:
    return _status("failed", "Stopped")


def at_setting(asked: Experiment, stage: str) -> dict[str, str] | None:
    """The status, if the runner's stage is one of the other settings."""
    if not stage.startswith("setting "):
        return None
    number, count = int(stage.split()[1]), len(asked.doubt.others)
    return _status("doubting", f"Trying other settings: {number} of {count}", number - 1, count)


def regions(asked: Experiment, found: Look | ExperimentResult) -> dict[str, str]:
    """The status and the answer, at one stage of the experiment that was `asked`."""
    result = found if isinstance(found, ExperimentResult) else None
    others, most = len(asked.doubt.others), asked.plan.most_replications
    doubted = "depends" in found.effects
    metrics = spoken(found.metrics, found.experiment.scenarios().values())
    effects = found.effects
    if result and doubted:
        ends = with_relative_doubt(result)
        effects = effects.assign(range_low=ends["doubt_low"], range_high=ends["doubt_high"])
    effects = effects[effects["metric"].isin([each.name for each in metrics])]
    groups = {
        metric: [
            Row(it, metric, not result) for it in effects.itertuples() if it.metric == metric.name
        ]
        for metric in metrics
    }
    columns = ["difference", *(["low", "high", "range_low", "range_high"] if result else [])]
    shares = effects.filter(columns).div(effects["baseline"].where(effects["baseline"] > 0), axis=0)
    findings = found.findings
    html = render(
        "answer",
        pairs=found.replications,
        lead=re.split(r"(?= \()|(?<=:)(?= )", findings[0], maxsplit=1),
        findings=findings[1:],
        early=not result,
        unchecked=0 if doubted else others,
        doubted=doubted,
        several=len(asked.arms) > 2,
        groups=groups,
        title=metric_title,
        scale=Scale.over(shares.to_numpy().ravel()),
        tick=lambda share: f"{100 * share:+,g}%" if share else "0",
        cautions=[_for_the_page(each) for each in result.cautions] if result else [],
        curve=response_curve(result, metrics[0].name) if result else None,
        dependent=_dependent(result, metrics) if result and doubted else [],
        table=words.columns(result.summary) if result else [],
    )
    if not result:
        status = _status(
            "running", f"{found.replications} of {most} pairs of runs", found.replications, most
        )
    elif others and not doubted:
        status = _status("doubting", "Trying other settings", 0, others)
    else:
        tried = f", and {words.count(others, 'other setting')}" if others else ""
        status = _status("done", f"Done: {most} pairs of runs{tried}")
    return {**status, "answer": html}


def _status(stage: str, text: str, done: int = 0, total: int = 0) -> dict[str, str]:
    return {"status": render("status", stage=stage, text=text, done=done, total=total)}


def _for_the_page(caution: str) -> str:
    """A caution, with its advice for the command line turned into advice for the controls."""
    advice = "That can be turned off under “Choose the precision”."
    return re.sub(r"To keep a value, .*`--set`\.", advice, caution)


def _dependent(result: ExperimentResult, metrics: list[Metric]) -> list[Figure]:
    """A plot for each of the effects that depend most on the site's settings."""
    unsure = result.effects[result.effects["depends"]]
    unsure = unsure[unsure["metric"].isin([each.name for each in metrics])]
    unsure = unsure.assign(asked=unsure["metric"] == metrics[0].name)
    unsure = unsure.sort_values(["asked", "flips"], ascending=False, kind="stable")
    rows = unsure.head(_MOST_FIGURES).itertuples()
    return [figure for row in rows if (figure := settings_plot(result, row.arm, row.metric))]


def _ideas(state: State) -> list[tuple[str, str, str]]:
    """A few first changes that suit the site: each as a question, a key and a value."""
    has = {key: it.value for key, it in controls_of(state).items() if not it.idle}
    ideas = []
    if has.get("interface.ranking.kind") == "newest":
        ideas.append(
            ("Rank the front page as Hacker News does", "interface.ranking.kind", "hacker_news")
        )
    elif "interface.ranking.kind" in has:
        ideas.append(("Show the newest stories first", "interface.ranking.kind", "newest"))
    votes = getattr(state.plan.edited.interface.promotion, "votes", 0)
    if "interface.promotion.votes" in has and votes > 1:
        more = math.ceil(1.5 * votes)
        ideas.append(
            (f"Ask for {more} votes in place of {votes}", "interface.promotion.votes", str(more))
        )
    if has.get("interface.ranking.exploration") == "0":
        ideas.append(
            ("Give a tenth of the places to random stories", "interface.ranking.exploration", "0.1")
        )
    return ideas
