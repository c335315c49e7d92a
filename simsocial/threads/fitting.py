"""Maximum-likelihood fits, with standard errors and a verdict on what the data identify."""

import dataclasses
import json
import math
from typing import Any

import numpy as np
import pandas as pd

from simsocial.errors import InputError
from simsocial.scenario import trees
from simsocial.threads import standard_errors
from simsocial.threads.forest import Forest
from simsocial.threads.likelihood import Floats, Indices, Likelihood
from simsocial.threads.models import Model, TreeLike, as_tree, model_named
from simsocial.threads.newton import Evaluation, Secant, invert, maximise
from simsocial.threads.weights import Power, Weights, weights_of

Start = tuple[Floats, tuple[Secant, ...]]

_PILOT = 40_000  # comments in the sample that finds the neighbourhood of the optimum
# A standard error beyond this, in an exponent, in ln β or relative to a weight, says nothing.
_UNINFORMATIVE = 10
_TOO_FEW = (
    f"Fewer than {standard_errors.LEAST_THREADS} threads have a second comment, so there are no "
    "intervals. The standard errors assume that the model is right, and hold for no other thread."
)


@dataclasses.dataclass(frozen=True, repr=False)
class Fit:
    """A model fitted to threads. A parameter that they cannot identify is NaN, with a note."""

    model: str
    params: dict[str, float]
    stderr: dict[str, float]
    """Standard errors clustered by thread, and never below `model_stderr`."""
    model_stderr: dict[str, float]
    """From the information alone. These hold only if every thread follows the model."""
    degrees_of_freedom: dict[str, float]
    """Of Student's t in each interval. 0 if there are too few threads for an interval."""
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
        """Each parameter with its standard error and 95% interval."""
        return self.intervals()

    def intervals(self, level: float = 0.95) -> pd.DataFrame:
        """Each parameter with its standard error and its interval at this level.

        The paper's β is near normal in its logarithm, which therefore has a row and sets its
        interval. It has none if the story's exponent could be 0, since β then has no effect.
        """
        rows: dict[str, tuple[float, ...]] = {}
        for free in model_named(self.model).free:
            value, error = self.params[free.name], self.stderr[free.name]
            critical = standard_errors.critical_value(self.degrees_of_freedom[free.name], level)
            if free.sets == ("root_bonus",):
                log, log_error = math.log(value), error / value
                ends = log - critical * log_error, log + critical * log_error
                *_, low, high = next(iter(rows.values()))  # of the story's exponent
                if low <= 0 <= high:
                    ends = math.nan, math.nan
                rows["beta"] = value, error, *np.exp(np.clip(ends, -700, 700))
                rows["ln_beta"] = log, log_error, *ends
            else:
                interval = np.clip(
                    [value - critical * error, value + critical * error], *free.bounds
                )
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
        for part in ("params", "stderr", "model_stderr", "degrees_of_freedom"):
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
    likelihood: Likelihood,
    model: Model,
    threads: Indices,
    near: Fit | None = None,
    clustered: bool = True,
    simpler: Fit | None = None,
) -> Fit:
    """Fit some of a forest's threads, starting from a fit to similar ones if there is one.

    A caller that needs only the estimates saves a few passes by leaving out `clustered` errors.
    Given the fit of a `simpler` model that this one contains, it never ends below that.
    """
    sizes = likelihood.forest.sizes[threads]
    choices, informative = int(np.maximum(sizes - 1, 0).sum()), threads[sizes > 1]
    start = None
    if near is not None:
        start = model.point(near.weights), _scaled(near.secants, choices, near.choices)
    # With the exact curvature more digits cost one more pass. Without it, they cost several.
    tolerance = 1e-6 if model.family is Power else 1e-3
    optimum = _find_optimum(likelihood, model, informative, start, tolerance, simpler)
    values, model_errors, jacobian = _estimates(model, optimum)
    errors, degrees = model_errors, np.zeros(len(values))
    notes = _notes(likelihood.forest, threads, model, optimum, np.isnan(values))
    if clustered and not np.isnan(values).all():
        if len(informative) < standard_errors.LEAST_THREADS:
            notes.append(_TOO_FEW)
        else:
            with np.errstate(all="ignore"):
                moves = standard_errors.influences(likelihood, model, informative, optimum)
                moves = moves @ jacobian.T
                errors = np.maximum(np.linalg.norm(moves, axis=0), model_errors)
            degrees = standard_errors.degrees_of_freedom(moves)

    def named(array: Floats) -> dict[str, float]:
        return dict(zip(model.names, array.tolist(), strict=True))

    return Fit(
        model=model.name,
        params=named(values),
        stderr=named(errors),
        model_stderr=named(model_errors),
        degrees_of_freedom=named(degrees),
        log_likelihood=optimum.log_likelihood,
        threads=len(threads),
        choices=choices,
        notes=tuple(notes),
        weights=model.weights(optimum.point),
        secants=optimum.secants,
    )


def _scaled(secants: tuple[Secant, ...], comments: int, learned_on: int) -> tuple[Secant, ...]:
    return tuple((move, change * comments / max(learned_on, 1)) for move, change in secants)


def _find_optimum(
    likelihood: Likelihood,
    model: Model,
    threads: Indices,
    start: Start | None,
    tolerance: float,
    simpler: Fit | None = None,
) -> Evaluation:
    """The highest maximum. A fit to a sample gives the start, so all threads are read few times."""
    basis, comments = model.basis, likelihood.forest.sizes[threads].sum()
    if start is None and comments > 4 * _PILOT and len(threads) > 100:
        sample = threads[:: int(min(comments // _PILOT, 12))]
        pilot = _find_optimum(likelihood, model, sample, None, tolerance=0.01)
        start = pilot.point, _scaled(pilot.secants, comments, likelihood.forest.sizes[sample].sum())

    def evaluate(point: Floats) -> Evaluation:
        score = likelihood.score(model.weights(point), threads, model.needs_authors)
        return Evaluation(
            point, score.total, score.gradient @ basis, basis.T @ score.information @ basis
        )

    bounds = model.bounds
    with np.errstate(all="ignore"):  # some weights give the data no chance at all
        warm = None if start is None else evaluate(start[0])._replace(secants=start[1])
        if warm and simpler and warm.log_likelihood < simpler.log_likelihood:
            warm = evaluate(model.point(simpler.weights))
        flat = not likelihood.forest.parents.any()
        starts = [warm] if warm and warm.is_finite else map(evaluate, model.starts(flat))
        optima = [
            maximise(evaluate, each, bounds, model.family is Power, tolerance) for each in starts
        ]
        if simpler and all(each.log_likelihood < simpler.log_likelihood - 0.1 for each in optima):
            within = evaluate(model.point(simpler.weights))
            optima.append(maximise(evaluate, within, bounds, model.family is Power, tolerance))
    return max(optima, key=lambda optimum: optimum.log_likelihood)


def _estimates(model: Model, optimum: Evaluation) -> tuple[Floats, Floats, Floats]:
    """The parameters, their errors under the model, and their derivatives by the point searched.

    The first two are NaN where the likelihood has no maximum.
    """
    values, covariance = optimum.point.copy(), invert(optimum.information)
    errors, jacobian = np.sqrt(np.diag(covariance)), np.eye(len(values))
    low, high = model.bounds.T
    is_tau = np.array(model.names) == "tau"
    # A weight of 0 and a tau of 1 are real values. Other bounds only stop a run to infinity.
    unidentified = ((values <= low) & (low != 0)) | ((values >= high) & ~is_tau)
    unidentified |= ~(
        errors < np.where(is_tau, 1, _UNINFORMATIVE * np.where(low == 0, values.clip(1), 1))
    )
    if model.family is Power and "beta" in model.names:
        # The first number is the root's exponent and the last is that times ln β.
        with np.errstate(all="ignore"):
            log_beta = values[-1] / values[0]
            by_point = np.array([-log_beta, 1]) / values[0]
            log_error = np.sqrt(by_point @ covariance[np.ix_([0, -1], [0, -1])] @ by_point)
        known = log_error < _UNINFORMATIVE and abs(log_beta) < math.log(trees.MAX_BIAS)
        unidentified[-1] |= unidentified[0] or not known
        if not unidentified[-1]:
            values[-1], errors[-1] = math.exp(log_beta), math.exp(log_beta) * log_error
            jacobian[-1, [0, -1]] = values[-1] * by_point
    return np.where(unidentified, np.nan, values), np.where(unidentified, np.nan, errors), jacobian


def _notes(
    forest: Forest, threads: Indices, model: Model, optimum: Evaluation, unidentified: Any
) -> list[str]:
    notes = []
    if unidentified.any():
        names = ", ".join(np.array(model.names)[unidentified])
        notes.append(f"These threads cannot identify {names}: {_cause(forest, threads)}.")
    elif not optimum.converged:
        notes.append("The search stopped short of the optimum, so the values are approximate.")
    for free, value, unknown in zip(model.free, optimum.point, unidentified, strict=True):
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
