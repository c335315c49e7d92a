"""Fitting the baselines, and comparing them with the data."""

import dataclasses
import math
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from simsocial.errors import InputError
from simsocial.progress import Progress, silent
from simsocial.scenario.mistakes import suggest
from simsocial.threads.baselines.galton_watson import GaltonWatson
from simsocial.threads.baselines.process import Process
from simsocial.threads.baselines.stopping import StoppingTModel
from simsocial.threads.comparison import hold_out
from simsocial.threads.forest import Forest
from simsocial.threads.likelihood import Floats, Indices, Likelihood
from simsocial.threads.newton import maximise
from simsocial.threads.structure import measure

BASELINES: dict[str, Process] = {
    "galton_watson": GaltonWatson(rooted=False),
    "rooted_galton_watson": GaltonWatson(rooted=True),
    "stopping_t_model": StoppingTModel(),
}
MAX_SIZE = 10_000_000

_MOST_GROWN = 20_000  # threads, for a comparison


@dataclasses.dataclass(frozen=True)
class Baseline:
    """One of `BASELINES` with its parameters. It describes threads that have a comment."""

    model: str
    params: Mapping[str, float]

    def __post_init__(self) -> None:
        process = _process(self.model)
        if set(self.params) != set(process.names):
            raise InputError(f"`{self.model}` takes the parameters {', '.join(process.names)}.")
        for name, highest in zip(process.names, np.exp(process.bounds[:, 1]), strict=True):
            if not 0 <= self.params[name] <= highest:
                raise InputError(
                    f"{name} must be from 0 to {highest:.3g}, not {self.params[name]}."
                )

    @property
    def _values(self) -> Floats:
        """A 0 stands for the limit, and is taken as the least value that a fit tries."""
        process = BASELINES[self.model]
        return np.maximum(
            [self.params[name] for name in process.names], np.exp(process.bounds[:, 0])
        )

    def log_likelihoods(self, forest: Forest) -> pd.DataFrame:
        """For each thread with a comment: that of its `size`, and of its `shape` given the size."""
        return self._log_likelihoods(Likelihood(forest), _with_comments(forest))

    def _log_likelihoods(self, likelihood: Likelihood, threads: Indices) -> pd.DataFrame:
        process = BASELINES[self.model]
        parts = {
            "size": process.log_sizes(self._values, likelihood.forest.sizes[threads]),
            "shape": process.log_shapes(self._values, likelihood, threads),
        }
        return pd.DataFrame(parts, threads)

    def grow(self, count: int, seed: int = 1, largest: int = 10_000) -> Forest:
        """Threads of the model's own sizes. Some never end, so all are cut at `largest`."""
        if not (1 <= count <= MAX_SIZE and 1 <= largest <= MAX_SIZE):
            raise InputError(f"The count and the largest size must be from 1 to {MAX_SIZE:,}.")
        return BASELINES[self.model].grow(self._values, count, largest, seed)


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class BaselineComparison:
    """The baselines' fits to the same threads."""

    fits: dict[str, Baseline]
    table: pd.DataFrame
    """A row for the data and for each baseline.

    On the threads left out of a second fit, `held_out` is the log-likelihood of a choice of parent,
    as in `Comparison.table`, and `held_out_size` is that of a thread's size. The rest describes
    threads grown to the baseline's own sizes: `median_size`, `mean_size`, the `cut_share` that were
    stopped on passing the largest real size, and the mean greatest `depth`.
    """

    @property
    def parameters(self) -> pd.DataFrame:
        """Every baseline's estimates."""
        values = {name: pd.Series(fit.params) for name, fit in self.fits.items()}
        return pd.concat(values, names=["model", "parameter"]).to_frame("estimate")

    def __repr__(self) -> str:
        return self.table.to_string(na_rep="-")

    def _repr_html_(self) -> str:
        return self.table.to_html(na_rep="-")


def fit_baseline(forest: Forest, model: str = "galton_watson") -> Baseline:
    """Fit a baseline to the sizes and shapes of threads together, by maximum likelihood."""
    return _fit(Likelihood(forest), model, _with_comments(forest))


def compare_baselines(
    forest: Forest,
    models: Iterable[str] | None = None,
    held_out: float = 0.25,
    seed: int = 1,
    progress: Progress = silent,
) -> BaselineComparison:
    """Fit, score and grow each baseline. The same share and seed hold out the threads that
    `compare` does, and here also that share of the threads with one comment.
    """
    names = list(dict.fromkeys(models or BASELINES))
    likelihood, everything = Likelihood(forest), _with_comments(forest)
    parts = [
        hold_out(np.flatnonzero(kind), held_out, seed)
        for kind in (forest.sizes > 1, forest.sizes == 1)
    ]
    test, train = map(np.concatenate, zip(*parts, strict=True))
    choices, largest = (forest.sizes[test] - 1).sum(), int(forest.sizes.max())
    fits, rows = {}, {"data": _described(forest, math.inf)}
    for done, name in enumerate(names):
        progress("Fitting baselines", done, len(names))
        fits[name] = _fit(likelihood, name, everything)
        grown = fits[name].grow(min(len(everything), _MOST_GROWN), seed, min(largest + 1, MAX_SIZE))
        rows[name] = _described(grown, largest)
        if len(test):
            scores = _fit(likelihood, name, train)._log_likelihoods(likelihood, test)
            rows[name]["held_out"] = scores["shape"].sum() / choices if choices else math.nan
            rows[name]["held_out_size"] = scores["size"].mean()
    table = pd.DataFrame(rows, ["held_out", "held_out_size", *rows["data"]]).T
    return BaselineComparison(fits, table.rename_axis("model"))


def _described(forest: Forest, largest: float) -> dict[str, float]:
    threads = measure(forest).threads
    return {
        "median_size": threads["size"].median(),
        "mean_size": threads["size"].mean(),
        "cut_share": (threads["size"] > largest).mean(),
        "depth": threads["greatest_depth"].mean(),
    }


def _process(name: str) -> Process:
    if name not in BASELINES:
        raise InputError(f"There is no baseline {name!r}. {suggest(name, BASELINES, 'baselines')}")
    return BASELINES[name]


def _with_comments(forest: Forest) -> Indices:
    if not forest.comments:
        raise InputError("There are no comments to fit.")
    return np.flatnonzero(forest.sizes)


def _fit(likelihood: Likelihood, name: str, threads: Indices) -> Baseline:
    process = _process(name)
    with np.errstate(all="ignore"):  # some values give the data no chance at all
        evaluate, start = process.objective(likelihood, threads)
        optimum = maximise(
            evaluate, evaluate(start), process.bounds, False, 1e-4, process.least_gain
        )
    return Baseline(name, dict(zip(process.names, np.exp(optimum.point).tolist(), strict=True)))
