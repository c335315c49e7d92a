"""The analysis of a forum's threads, in words."""

from collections.abc import Sequence
from typing import Protocol

import pandas as pd

from simsocial import words
from simsocial.studies.wording import MOST_FINDINGS
from simsocial.threads import BaselineComparison, Comparison, Fit, Forest, Judgement
from simsocial.threads.judging import TOLERANCE

_FEW_CHOICES = 1000
_FEW_THREADS = 30
_MOST_NAMED = 4
_TOO = {"greatest_depth": ("shallow", "deep"), "width": ("narrow", "wide")}


class Analysis(Protocol):
    @property
    def forest(self) -> Forest: ...
    @property
    def comparison(self) -> Comparison: ...
    @property
    def judgement(self) -> Judgement: ...
    @property
    def main(self) -> Fit: ...
    @property
    def scenario_fit(self) -> Fit: ...
    @property
    def groups(self) -> pd.DataFrame | None: ...
    @property
    def baselines(self) -> BaselineComparison | None: ...


def findings(analysis: Analysis) -> list[str]:
    """What was found. If there is too much to say, the count of statistics that differ goes."""
    comparison, judgement = analysis.comparison, analysis.judgement
    best = comparison.best.model
    found = [_ranking(comparison, analysis.forest, judgement), _estimates(analysis.main)]
    asked = [
        _groups(analysis.groups, analysis.main) if analysis.groups is not None else "",
        _baselines(analysis.baselines, comparison, analysis.scenario_fit.model),
    ]
    if comparison.identified:
        found += [_depth(judgement, best, analysis.main), _mismatch(judgement, best)]
    found, asked = list(filter(None, found)), list(filter(None, asked))
    return found[: MOST_FINDINGS - len(asked)] + asked


def cautions(analysis: Analysis) -> list[str]:
    """What limits the trust that the findings deserve."""
    by_note: dict[str, list[str]] = {}
    for name, fit in analysis.comparison.fits.items():
        for note in fit.notes:
            by_note.setdefault(note, []).append(name)
    cautions = analysis.forest.reading.cautions() if analysis.forest.reading else []
    cautions += _regrowth_cautions(analysis)
    cautions += [f"{words.listing(names)}: {note}" for note, names in by_note.items()]
    if analysis.forest.reading and (lost := analysis.forest.reading.dropped_share) > 0.01:
        cautions.append(
            f"{words.percent(lost)} of the comments could not be traced to a story. Missing "
            "comments take deep branches with them, so the threads look shallower, and more "
            "drawn to the story, than they were."
        )
    if analysis.forest.reading and (treatments := analysis.forest.reading.sentences()[1:]):
        cautions.append(" ".join(treatments))
    informative = int((analysis.forest.sizes > 1).sum())
    if informative and (informative < _FEW_THREADS or analysis.main.choices < _FEW_CHOICES):
        cautions.append(
            f"Only {words.count(analysis.main.choices, 'comment')} in "
            f"{words.count(informative, 'thread')} had a choice of parent, so the estimates "
            "and the ranking of the models are rough."
        )
    return cautions + _held_out_caution(analysis.comparison)


def _ranking(comparison: Comparison, forest: Forest, judgement: Judgement) -> str:
    data = f"{words.count(forest.comments, 'comment')} in {words.count(len(forest), 'thread')}"
    models, close = comparison.identified, comparison.close
    if not models:
        return f"With {data}, no model could be fitted in full."
    misses = _misses(judgement, models[0])
    fault = f"; it regrows them {misses[0]}" if misses else ""
    if len(comparison.fits) == 1:
        return f"Fitted {models[0]} to {data}{fault}."
    if len(models) == 1:
        return f"With {data}, only {models[0]} could be fitted in full{fault}."
    among = f"{len(models)} models" + " fitted in full" * (len(models) < len(comparison.fits))
    start = f"Of {among}, {models[0]} fits {data} best by AIC"
    if close:
        return f"{start}, but not clearly better than {_some(close, 'or')}{fault}."
    return f"{start}, clearly ahead of {models[1]}{fault}."


def _misses(judgement: Judgement, model: str) -> list[str]:
    misses = judgement.misses(model).items()
    return [f"{abs(gap):.0%} too {_TOO[statistic][gap > 0]}" for statistic, gap in misses]


def _regrowth_cautions(analysis: Analysis) -> list[str]:
    """On the best model and the scenario's, if their threads are unlike the real ones."""
    judgement, identified = analysis.judgement, analysis.comparison.identified
    written, cautions = analysis.scenario_fit.model, []
    for name in dict.fromkeys([identified[0], written] if identified else []):
        if misses := _misses(judgement, name):
            where = ", the model in scenario.yaml," if name == written else ""
            cautions.append(
                f"{name}{where} regrows threads {words.listing(misses)}, so do not rely on the "
                "shapes of threads that it simulates."
            )
    closer = [name for name in identified if name in judgement.grown and _is_close(judgement, name)]
    if cautions and closer:
        cautions[-1] += f" {closer[0]} comes within {TOLERANCE:.0%} in depth and width."
    return cautions


def _is_close(judgement: Judgement, model: str) -> bool:
    means = judgement.summary.loc[["mean_greatest_depth", "mean_width"]]
    return bool(((means[model] / means["data"] - 1).abs() <= TOLERANCE).all())


def _baselines(baselines: BaselineComparison | None, comparison: Comparison, rival: str) -> str:
    if baselines is None or not comparison.identified:
        return ""
    if (table := baselines.table.dropna(subset="held_out")).empty:
        return ""
    leader = table["held_out"].idxmax()
    ahead = table.loc[leader, "held_out"] > comparison.table.loc[rival, "held_out"]
    return (
        f"Of the baselines, {table['held_out_size'].idxmax()} predicts held-out sizes best, and "
        + (f"{leader} predicts parents" if ahead else "none predicts parents")
        + f" better than {rival}."
    )


def _held_out_caution(comparison: Comparison) -> list[str]:
    scores = comparison.table.loc[comparison.identified, "held_out"].dropna()
    best = comparison.best.model
    if best not in scores or scores[best] >= scores.max():
        return []
    return [f"On held-out threads {scores.idxmax()} predicts best, not {best}."]


def _estimates(fit: Fit) -> str:
    """The parameters with their intervals. A model with many leaves them to its table."""
    table = fit.table.loc[list(fit.params)].dropna(subset="estimate")
    if not 0 < len(table) <= _MOST_NAMED:
        return ""
    values = [
        f"{name} = {words.number(row.estimate)}"
        + (f" ({words.number(row.low)} to {words.number(row.high)})" if row.low == row.low else "")
        for name, row in table.iterrows()
    ]
    whose = "The paper's model, biased," if fit.model == "biased" else f"The {fit.model} model"
    intervals = ", with 95% intervals" if table["low"].notna().any() else ""
    return f"{whose} has {words.listing(values)}{intervals}."


def _depth(judgement: Judgement, best: str, main: Fit) -> str:
    depths = judgement.summary.loc["mean_greatest_depth"]

    def gap(model: str) -> str:
        percent = round(100 * (depths[model] / depths["data"] - 1))
        way = "deeper" if percent > 0 else "shallower"
        return f"{abs(percent)}% {way}" if percent else "as deep"

    other = (
        ""
        if main.model == best or main.unidentified
        else f", and {gap(main.model)} under {main.model}"
    )
    return (
        f"Real threads reach a depth of {depths['data']:.2f} on average; regrown ones are "
        f"{gap(best)} under {best}{other}."
    )


def _mismatch(judgement: Judgement, best: str) -> str:
    rows = judgement.distances.query("model == @best and statistic != 'sizes'").dropna()
    return (
        f"Under {best}, {rows['differs'].sum() or 'none'} of {len(rows)} statistics of shape "
        f"{'differs' if rows['differs'].sum() <= 1 else 'differ'} from the real threads' by more "
        "than chance."
    )


def _groups(groups: pd.DataFrame, fit: Fit) -> str:
    tested = int(groups.filter(regex="_low$").notna().any(axis="columns").sum())
    names = [str(name) for name in groups.index[groups["differs"]]]
    if tested < 2:
        return ""
    return (
        f"Of {tested} groups that could be fitted, {len(names) or 'none'} clearly "
        f"{'differ' if names[1:] else 'differs'} from the whole under {fit.model}"
        + (f": {_some(names)}." if names else ".")
    )


def _some(names: Sequence[str], last: str = "and") -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} others"]
    return words.listing(names, last)
