"""Maximum-likelihood fits, with standard errors and a verdict on what the data identify."""

import dataclasses
import json
import math
from typing import Any

import numpy as np
import pandas as pd

from simsocial.errors import InputError
from simsocial.scenario import trees
from simsocial.threads.forest import Forest
from simsocial.threads.likelihood import Floats, Indices, Likelihood
from simsocial.threads.models import Model, TreeLike, as_tree, model_named
from simsocial.threads.newton import Peak, Secant, climb, invert
from simsocial.threads.weights import Power, Weights, weights_of

Start = tuple[Floats, tuple[Secant, ...]]

Z_95 = 1.959964

_PILOT = 40_000  # comments in the sample that finds the neighbourhood of the peak
# A standard error beyond this, in an exponent, in ln β or relative to a weight, says nothing.
_HOPELESS = 10


@dataclasses.dataclass(frozen=True, repr=False)
class Fit:
    """A model fitted to threads. A parameter that they cannot identify is NaN, with a note."""

    model: str
    params: dict[str, float]
    stderr: dict[str, float]
    log_likelihood: float
    threads: int
    choices: int
    """The comments that had a choice of parent: all but the first of each thread."""
    notes: tuple[str, ...]
    weights: Weights
    """Where the search ended. These grow threads like the data even if they are not unique."""
    secants: tuple[Secant, ...] = dataclasses.field(default=(), compare=False)
    """What the search learned of the curvature, which shortens a fit to similar threads."""

    @property
    def unidentified(self) -> tuple[str, ...]:
        """The parameters that the threads say nothing definite about."""
        return tuple(name for name, value in self.params.items() if math.isnan(value))

    @property
    def aic(self) -> float:
        """Akaike's information criterion. Lower is better."""
        return 2 * len(self.params) - 2 * self.log_likelihood

    @property
    def tree(self) -> trees.TreeModel:
        """The fit as a value for a scenario's `comments.tree`."""
        if self.unidentified:
            raise InputError(
                f"The `{self.model}` fit cannot become a scenario. {' '.join(self.notes)} "
                "Fit more threads, or a simpler model."
            )
        return as_tree({"kind": self.model, **self.params})

    @property
    def table(self) -> pd.DataFrame:
        """Each parameter with its standard error and 95% interval.

        The paper's β is near normal in its logarithm, which therefore has a row and sets its
        interval.
        """
        rows = {}
        for free in model_named(self.model).free:
            value, error = self.params[free.name], self.stderr[free.name]
            if free.sets == ("root_bonus",):
                log, log_error = math.log(value), error / value
                ends = log - Z_95 * log_error, log + Z_95 * log_error
                rows["beta"] = value, error, *np.exp(ends)
                rows["ln_beta"] = log, log_error, *ends
            else:
                interval = np.clip([value - Z_95 * error, value + Z_95 * error], *free.bounds)
                rows[free.name] = value, error, *interval
        table = pd.DataFrame.from_dict(
            rows, orient="index", columns=["estimate", "stderr", "low", "high"]
        )
        return table.rename_axis("parameter")

    def against(self, tree: TreeLike) -> pd.DataFrame:
        """`table`, with the values that were `put_in` and the gap `z` in standard errors."""
        known = as_tree(tree).model_dump()
        if known["kind"] != self.model:
            raise InputError(f"This is a fit of `{self.model}`, not of `{known['kind']}`.")
        table = self.table
        if "ln_beta" in table.index:
            known["ln_beta"] = math.log(known["beta"])
        table["put_in"] = [known[name] for name in table.index]
        table["z"] = (table["estimate"] - table["put_in"]) / table["stderr"]
        if "ln_beta" in table.index:
            table.loc["beta", "z"] = table.loc["ln_beta", "z"]
        return table

    def to_data(self) -> dict[str, Any]:
        """The fit as plain data for JSON, with None for what is not identified."""
        data = dataclasses.asdict(self)
        data.update(aic=self.aic, unidentified=list(self.unidentified))
        for part in ("params", "stderr"):
            data[part] |= dict.fromkeys(self.unidentified)
        del data["weights"], data["secants"]
        return data

    def to_yaml(self, extends: str | None = "digg-2006") -> str:
        """A scenario whose threads grow as fitted. Its other values are those it `extends`."""
        lines = [f"# Fitted to {self.threads:,} threads, with standard errors."]
        lines += [f"extends: {json.dumps(extends)}"] if extends else []
        lines += ["comments:", "  tree:", f"    kind: {self.tree.kind}"]
        lines += [
            f"    {k}: {value:.6g}  # ± {self.stderr[k]:.2g}" for k, value in self.params.items()
        ]
        return "\n".join(lines) + "\n"

    def _title(self) -> str:
        return f"{self.model}, {self.threads:,} threads, -log L = {abs(self.log_likelihood):,.2f}"

    def __repr__(self) -> str:
        return "\n".join([self._title(), self.table.to_string(na_rep="-"), *self.notes])

    def _repr_html_(self) -> str:
        table = self.table.to_html(na_rep="-")
        return f"<p>{self._title()}</p>{table}<p>{' '.join(self.notes)}</p>"


def log_likelihood(forest: Forest, tree: TreeLike | Fit) -> float:
    """The log of the chance of the threads' shapes under a model, given their sizes."""
    return Likelihood(forest).score(as_weights(tree), np.arange(len(forest))).total


def as_weights(tree: TreeLike | Fit) -> Weights:
    return tree.weights if isinstance(tree, Fit) else weights_of(as_tree(tree))


def fit(forest: Forest, model: str = "biased") -> Fit:
    """Fit a model to threads by maximum likelihood."""
    return fit_threads(Likelihood(forest), model_named(model), np.arange(len(forest)))


def fit_threads(
    likelihood: Likelihood, model: Model, threads: Indices, near: Fit | None = None
) -> Fit:
    """Fit some of a forest's threads, starting from a fit to similar ones if there is one."""
    sizes = likelihood.forest.sizes[threads]
    choices = int(np.maximum(sizes - 1, 0).sum())
    start = None
    if near is not None:
        start = model.point(near.weights), _scaled(near.secants, choices, near.choices)
    # With the exact curvature more digits cost one more pass. Without it, they cost several.
    tolerance = 1e-6 if model.family is Power else 1e-3
    peak = _find_peak(likelihood, model, threads[sizes > 1], start, tolerance)
    values, errors = _estimates(model, peak)
    return Fit(
        model=model.name,
        params=dict(zip(model.names, values.tolist(), strict=True)),
        stderr=dict(zip(model.names, errors.tolist(), strict=True)),
        log_likelihood=peak.height,
        threads=len(threads),
        choices=choices,
        notes=tuple(_notes(likelihood.forest, threads, model, peak, np.isnan(values))),
        weights=model.weights(peak.point),
        secants=peak.secants,
    )


def _scaled(secants: tuple[Secant, ...], comments: int, learned_on: int) -> tuple[Secant, ...]:
    return tuple((move, fall * comments / max(learned_on, 1)) for move, fall in secants)


def _find_peak(
    likelihood: Likelihood, model: Model, threads: Indices, start: Start | None, tolerance: float
) -> Peak:
    """The highest peak. A sample of the threads finds the way, so all are read only a few times."""
    basis, comments = model.basis, likelihood.forest.sizes[threads].sum()
    if start is None and comments > 4 * _PILOT and len(threads) > 100:
        sample = threads[:: int(min(comments // _PILOT, 12))]
        pilot = _find_peak(likelihood, model, sample, None, tolerance=0.01)
        start = pilot.point, _scaled(pilot.secants, comments, likelihood.forest.sizes[sample].sum())

    def evaluate(point: Floats) -> Peak:
        score = likelihood.score(model.weights(point), threads, model.needs_authors)
        return Peak(point, score.total, score.gradient @ basis, basis.T @ score.information @ basis)

    bounds = np.array([free.bounds for free in model.free], float)
    with np.errstate(all="ignore"):  # some weights give the data no chance at all
        warm = None if start is None else evaluate(start[0])._replace(secants=start[1])
        feet = [warm] if warm and warm.is_finite else map(evaluate, model.starts())
        peaks = [climb(evaluate, foot, bounds, model.family is Power, tolerance) for foot in feet]
    return max(peaks, key=lambda peak: peak.height)


def _estimates(model: Model, peak: Peak) -> tuple[Floats, Floats]:
    """The parameters and their standard errors, or NaN where the likelihood has no peak."""
    values, covariance = peak.point.copy(), invert(peak.information)
    errors = np.sqrt(np.diag(covariance))
    low, high = np.array([free.bounds for free in model.free]).T
    is_tau = np.array(model.names) == "tau"
    # A weight of 0 and a tau of 1 are real values. Other bounds only stop a run to infinity.
    lost = ((values <= low) & (low != 0)) | ((values >= high) & ~is_tau)
    lost |= ~(errors < np.where(is_tau, 1, _HOPELESS * np.where(low == 0, values.clip(1), 1)))
    if model.family is Power and "beta" in model.names:
        # The first number is the root's exponent and the last is that times ln β.
        with np.errstate(all="ignore"):
            log_beta = values[-1] / values[0]
            slope = np.array([-log_beta, 1]) / values[0]
            log_error = np.sqrt(slope @ covariance[np.ix_([0, -1], [0, -1])] @ slope)
        known = log_error < _HOPELESS and abs(log_beta) < math.log(trees.MAX_BIAS)
        lost[-1] |= lost[0] or not known
        if not lost[-1]:
            values[-1], errors[-1] = math.exp(log_beta), math.exp(log_beta) * log_error
    return np.where(lost, np.nan, values), np.where(lost, np.nan, errors)


def _notes(forest: Forest, threads: Indices, model: Model, peak: Peak, lost: Any) -> list[str]:
    notes = []
    if lost.any():
        names = ", ".join(np.array(model.names)[lost])
        notes.append(f"These threads cannot identify {names}: {_cause(forest, threads)}.")
    elif not peak.converged:
        notes.append("The search stopped short of the peak, so the values are approximate.")
    for free, value, unknown in zip(model.free, peak.point, lost, strict=True):
        if value in free.bounds and not unknown:
            notes.append(
                f"{free.name} lies at the end of its range, so its error is a rough guide."
            )
    return notes


def _cause(forest: Forest, threads: Indices) -> str:
    threads = threads[forest.sizes[threads] > 0]
    sizes = forest.sizes[threads]
    longest = sizes.max(initial=0)
    if longest < 2:
        return "no thread has a second comment, so no comment had a choice of parent"
    if np.maximum.reduceat(np.append(forest.parents, 0), forest.first)[threads].max() == 0:
        return "every comment answers the story, so the threads are all stars"
    if (forest.depths[forest.first[threads + 1] - 1] == sizes).all():
        return "every comment answers the one before it, so the threads are all chains"
    if longest < 4:
        return f"no thread has more than {longest} comments"
    return "the likelihood is flat, or keeps rising, as they change"
