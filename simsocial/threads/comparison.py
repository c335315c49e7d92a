"""Models against one another, by AIC and on threads that they were not fitted to."""

import dataclasses
import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from simsocial.errors import InputError
from simsocial.progress import Progress, silent
from simsocial.streams import generator
from simsocial.threads.fitting import Fit, fit_threads
from simsocial.threads.forest import Forest
from simsocial.threads.likelihood import Floats, Likelihood
from simsocial.threads.models import MODELS, model_named


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Several models' fits to the same threads."""

    fits: dict[str, Fit]
    table: pd.DataFrame
    """By model, lowest AIC first: parameters, log_likelihood, aic and aic_gap; then `held_out`, the
    log-likelihood a choice on threads left out of a second fit, its `held_out_gap` to the first
    row's, and that gap's standard error `held_out_stderr`."""

    @property
    def best(self) -> Fit:
        """The fit of lowest AIC among those with every parameter identified, or else among all."""
        ranked = [self.fits[name] for name in self.table.index]
        return next((fit for fit in ranked if not fit.unidentified), ranked[0])

    def __repr__(self) -> str:
        return self.table.to_string()

    def _repr_html_(self) -> str:
        return self.table.to_html()


def compare(
    forest: Forest,
    models: Iterable[str] | None = None,
    held_out: float = 0.25,
    seed: int = 1,
    progress: Progress = silent,
) -> Comparison:
    """Fit each model to all threads, and again without a `held_out` share to be scored on.

    By default the models are all that the threads allow. Whole threads are held out, at random.
    """
    if not 0 <= held_out < 1:
        raise InputError(f"The share held out must be at least 0 and below 1, not {held_out}.")
    chosen = [model_named(name) for name in dict.fromkeys(models or usable_models(forest))]
    likelihood, everything = Likelihood(forest), np.arange(len(forest))
    shuffled = generator(seed, "held out").permutation(np.flatnonzero(forest.sizes > 1))
    test, train = map(np.sort, np.split(shuffled, [int(held_out * len(shuffled))]))

    fits, scores = {}, {}
    for done, model in enumerate(chosen):
        progress("Fitting models", done, len(chosen))
        fits[model.name] = fit_threads(likelihood, model, everything)
        if len(test):
            trained = fit_threads(likelihood, model, train, near=fits[model.name])
            scores[model.name] = likelihood.score(trained.weights, test).by_thread

    rows = [(name, len(fit.params), fit.log_likelihood, fit.aic) for name, fit in fits.items()]
    table = pd.DataFrame(rows, columns=["model", "parameters", "log_likelihood", "aic"])
    table = table.set_index("model").sort_values("aic", kind="stable")
    table["aic_gap"] = table["aic"] - table["aic"].iloc[0]
    choices = forest.sizes[test] - 1.0
    table[["held_out", "held_out_gap", "held_out_stderr"]] = [
        _held_out(scores[name], scores[table.index[0]], choices) if scores else (math.nan,) * 3
        for name in table.index
    ]
    return Comparison(fits, table)


def usable_models(forest: Forest) -> list[str]:
    """Every model, but for those that need authors if no author is known."""
    named = forest.authors is not None and forest.authors.max(initial=-1) >= 0
    return [name for name, model in MODELS.items() if named or not model.needs_authors]


def _held_out(scores: Floats, leader: Floats, choices: Floats) -> tuple[float, float, float]:
    """The score a choice, and its gap to the leader's with the error of a ratio over threads."""
    with np.errstate(invalid="ignore"):  # a fit can give a held-out thread no chance at all
        gaps = scores - leader
        gap = gaps.sum() / choices.sum()
        spread = np.std(gaps - gap * choices, ddof=1) if len(gaps) > 1 else math.nan
    return scores.sum() / choices.sum(), gap, spread * math.sqrt(len(gaps)) / choices.sum()
