"""Models against one another, by AIC and on threads that they were not fitted to."""

import dataclasses
import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from simsocial.errors import InputError
from simsocial.progress import Progress, silent
from simsocial.streams import generator
from simsocial.threads import standard_errors
from simsocial.threads.fitting import Fit, fit_threads
from simsocial.threads.forest import Forest
from simsocial.threads.likelihood import Floats, Indices, Likelihood
from simsocial.threads.models import MODELS, model_named

_LEAST_AIC_GAP = 4  # a smaller lead is no evidence, however alike the threads are


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Several models' fits to the same threads."""

    fits: dict[str, Fit]
    table: pd.DataFrame
    """By model, lowest AIC first: parameters, log_likelihood, aic, its `aic_gap` to the first
    row's, and that gap's `aic_stderr`; then `held_out`, the log-likelihood a choice on threads left
    out of a second fit, with `held_out_gap` and `held_out_stderr`. Errors are clustered by thread.
    """
    close: tuple[str, ...] = ()
    """The other identified models whose AIC is within a 95% interval of the best's."""

    @property
    def best(self) -> Fit:
        """The fit of lowest AIC among those with every parameter identified, or else among all."""
        return self.fits[(self.identified or list(self.table.index))[0]]

    @property
    def identified(self) -> list[str]:
        """The models with every parameter identified, lowest AIC first."""
        return [name for name in self.table.index if not self.fits[name].unidentified]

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
    chosen = [model_named(name) for name in dict.fromkeys(models or usable_models(forest))]
    likelihood, everything = Likelihood(forest), np.arange(len(forest))
    informative = np.flatnonzero(forest.sizes > 1)
    test, train = hold_out(informative, held_out, seed)

    fits: dict[str, Fit] = {}
    scores, in_sample = {}, {}
    for done, model in enumerate(chosen):
        progress("Fitting models", done, len(chosen))
        within = [fit for name, fit in fits.items() if model.contains(MODELS[name])]
        simpler = max(within, key=lambda fit: fit.log_likelihood, default=None)
        fits[model.name] = fit_threads(likelihood, model, everything, simpler=simpler)
        in_sample[model.name] = likelihood.score(fits[model.name].weights, informative).by_thread
        if len(test):
            trained = fit_threads(likelihood, model, train, fits[model.name], clustered=False)
            scores[model.name] = likelihood.score(trained.weights, test).by_thread

    rows = [(name, len(fit.params), fit.log_likelihood, fit.aic) for name, fit in fits.items()]
    table = pd.DataFrame(rows, columns=["model", "parameters", "log_likelihood", "aic"])
    table = table.set_index("model").sort_values("aic", kind="stable")
    table["aic_gap"] = table["aic"] - table["aic"].iloc[0]
    weights: Floats = forest.sizes[informative] - np.float64(1)

    def aic_error(one: str, other: str) -> tuple[float, float]:
        error, degrees = gap_error(in_sample[one] - in_sample[other], weights)
        return 2 * error, degrees

    table["aic_stderr"] = [aic_error(name, table.index[0])[0] for name in table.index]
    choices: Floats = forest.sizes[test] - np.float64(1)
    table[["held_out", "held_out_gap", "held_out_stderr"]] = [
        _held_out(scores[name], scores[table.index[0]], choices) if scores else (math.nan,) * 3
        for name in table.index
    ]
    comparison, close = Comparison(fits, table), []
    for name in comparison.identified[1:]:
        error, degrees = aic_error(name, comparison.best.model)
        margin = standard_errors.critical_value(degrees) * error
        if not fits[name].aic - comparison.best.aic > np.maximum(margin, _LEAST_AIC_GAP):
            close.append(name)
    return dataclasses.replace(comparison, close=tuple(close))


def hold_out(threads: Indices, share: float, seed: int) -> tuple[Indices, Indices]:
    """A random share of some threads, and the rest."""
    if not 0 <= share < 1:
        raise InputError(f"The share held out must be at least 0 and below 1, not {share}.")
    shuffled, count = generator(seed, "held out").permutation(threads), int(share * len(threads))
    return np.sort(shuffled[:count]), np.sort(shuffled[count:])


def usable_models(forest: Forest) -> list[str]:
    """Every model, but for those that need authors if no author is known."""
    named = forest.authors is not None and forest.authors.max(initial=-1) >= 0
    return [name for name, model in MODELS.items() if named or not model.needs_authors]


def _held_out(scores: Floats, leader: Floats, choices: Floats) -> tuple[float, float, float]:
    """The score a choice, and its gap to the leader's with the error of a ratio over threads."""
    total = choices.sum()
    with np.errstate(invalid="ignore"):  # a fit can give a held-out thread no chance at all
        gaps = scores - leader
        return scores.sum() / total, gaps.sum() / total, gap_error(gaps, choices)[0] / total


def gap_error(gaps: Floats, choices: Floats) -> tuple[float, float]:
    """The jackknife error of a gap summed over threads, and its degrees of freedom."""
    if len(gaps) < standard_errors.LEAST_THREADS:
        return math.nan, 0
    shares = choices / choices.sum()
    moves = (gaps - shares * gaps.sum()) / (1 - shares)
    return float(np.linalg.norm(moves)), float(standard_errors.degrees_of_freedom(moves))
