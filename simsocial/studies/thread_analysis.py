"""The whole analysis of a forum's threads: fit, compare, judge, and say what was found."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simsocial import tables, threads, words
from simsocial.errors import InputError
from simsocial.progress import Progress, silent
from simsocial.threads import Comparison, Fit, Forest, Judgement

_PAPERS = ("biased", "unbiased")
_FEW_CHOICES = 1000


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class ThreadAnalysis:
    """Everything that `simsocial fit threads` finds."""

    forest: Forest
    comparison: Comparison
    judgement: Judgement
    main: Fit
    """The fit of the first model named, or of the paper's. Groups and the bootstrap use it."""
    groups: pd.DataFrame | None
    bootstrap: pd.DataFrame | None

    @property
    def parameters(self) -> pd.DataFrame:
        """Every model's parameters, with their errors and 95% intervals."""
        return pd.concat(
            {name: fit.table for name, fit in self.comparison.fits.items()}, names=["model"]
        )

    def findings(self) -> list[str]:
        """What was read and found, in sentences."""
        found = [str(self.forest.reading or repr(self.forest))]
        shown = {fit.model: fit for fit in (self.main, self.comparison.best)}
        found += [
            _estimates(fit) for fit in shown.values() if len(fit.unidentified) < len(fit.params)
        ]
        if not self.comparison.best.unidentified:
            found += _ranking(self.comparison) + self.judgement.findings()
        if self.groups is not None and len(self.groups) > 1:
            found += _spread(self.groups, self.main)
        return found

    def cautions(self) -> list[str]:
        """What limits the trust that the findings deserve."""
        by_note: dict[str, list[str]] = {}
        for name, fit in self.comparison.fits.items():
            for note in fit.notes:
                by_note.setdefault(note, []).append(name)
        cautions = [f"{words.listing(names)}: {note}" for note, names in by_note.items()]
        if self.forest.reading and (lost := self.forest.reading.dropped_share) > 0.01:
            cautions.append(
                f"{words.percent(lost)} of the comments could not be traced to a story. Missing "
                "comments take deep branches with them, so the threads look shallower, and more "
                "drawn to the story, than they were."
            )
        distances = self.judgement.distances
        if (
            self.bootstrap is None
            and distances["differs"][distances["model"] == self.comparison.best.model].any()
        ):
            cautions.append(
                "The standard errors assume that the model is right, and these threads depart from "
                "it. Those from `--bootstrap 200` allow for that, and may be several times larger."
            )
        if 0 < self.main.choices < _FEW_CHOICES:
            cautions.append(
                f"Only {words.count(self.main.choices, 'comment')} had a choice of parent, so the "
                "intervals and the ranking of the models are rough."
            )
        return cautions

    def to_data(self) -> dict[str, Any]:
        """The analysis for JSON. Tables stay DataFrames."""
        return {
            "threads": len(self.forest),
            "comments": self.forest.comments,
            "reading": self.forest.reading,
            "findings": self.findings(),
            "cautions": self.cautions(),
            "best": self.comparison.best.model,
            "fits": {name: fit.to_data() for name, fit in self.comparison.fits.items()},
            "comparison": self.comparison.table,
            **self.judgement.to_data(),
            "groups": self.groups,
            "bootstrap": self.bootstrap,
        }

    def write(self, folder: Path) -> None:
        """Write the tables as CSV, and the best fit as `scenario.yaml` if it is identified."""
        frames = {
            "parameters": self.parameters,
            "models": self.comparison.table,
            "distances": self.judgement.distances.set_index("model"),
            "groups": self.groups,
            "bootstrap": self.bootstrap,
        }
        for name, frame in frames.items():
            if frame is not None:
                tables.write_csv(frame.reset_index(), folder / f"{name}.csv")
        if not self.comparison.best.unidentified:
            (folder / "scenario.yaml").write_text(self.comparison.best.to_yaml(), encoding="utf-8")

    def __repr__(self) -> str:
        return "\n".join(self.findings() + self.cautions())


def analyse_threads(
    forest: Forest,
    models: Sequence[str] | None = None,
    *,
    held_out: float = 0.25,
    resamples: int = 0,
    least_threads: int = 100,
    seed: int = 1,
    progress: Progress = silent,
) -> ThreadAnalysis:
    """Compare the `models` and judge each. By default, compare all that the threads allow, and
    judge the best beside the paper's two. Groups of at least `least_threads` get their own fits.
    """
    if not forest.comments:
        raise InputError("There are no comments to fit.")
    comparison = threads.compare(forest, models, held_out, seed, progress)
    judged = [
        comparison.fits[name] for name in dict.fromkeys(models or (*_PAPERS, comparison.best.model))
    ]
    main, groups, bootstrap = judged[0], None, None
    if resamples:
        bootstrap = threads.bootstrap(forest, main.model, resamples, seed, progress)
    if forest.groups is not None:
        groups = threads.fit_groups(forest, main.model, least_threads, progress)
    judgement = threads.judge(forest, judged, seed, progress)
    return ThreadAnalysis(forest, comparison, judgement, main, groups, bootstrap)


def _estimates(fit: Fit) -> str:
    values = [
        f"{name} = {words.number(value)} ± {words.number(fit.stderr[name], 2)}"
        for name, value in fit.params.items()
        if name not in fit.unidentified
    ]
    whose = "The paper's model, biased," if fit.model == "biased" else f"The {fit.model} model"
    return f"{whose} fits with {words.listing(values)} (standard errors)."


def _ranking(comparison: Comparison) -> list[str]:
    best = comparison.best.model
    table = comparison.table.loc[best:]
    if len(table) < 2:
        return []
    lead = table["aic"].iloc[1] - table["aic"].iloc[0]
    sentence = f"By AIC the best model is {best}, {words.number(lead)} ahead of {table.index[1]}"
    sentence += "." if lead > 4 else ", which is too little to choose between them."
    if table["held_out"].notna().all():
        winner = table["held_out"].idxmax()
        sentence += f" On held-out threads {'it' if winner == best else winner} does best."
    return [sentence]


def _spread(groups: pd.DataFrame, fit: Fit) -> list[str]:
    """Which groups stand apart from the rest by more than their own noise."""
    apart = pd.Series(False, groups.index)
    for name, overall in fit.params.items():
        # In logs, for the paper's β: a small estimate of it has a misleadingly small error.
        logged = name == "beta" and "ln_beta" in fit.table.index
        gaps = np.log(groups[name] / overall) * groups[name] if logged else groups[name] - overall
        apart |= gaps.abs() > 3 * groups[f"{name}_stderr"]
    names = [str(name) for name in groups.index[apart]]
    names[5:] = [f"{len(names) - 5} more"] if names[5:] else []
    return [
        f"Of {len(groups)} groups fitted alone under {fit.model}, "
        f"{apart.sum() or 'none'} had a parameter over 3 standard errors from the overall fit"
        + (f": {words.listing(names)}." if names else ".")
    ]
