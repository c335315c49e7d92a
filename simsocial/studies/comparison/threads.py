"""A run's threads against the tree model that its scenario names."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from simsocial import threads

if TYPE_CHECKING:
    from simsocial.site import Run

MOST_COMMENTS = 1_000_000
"""More than this add time and memory, and no precision that anyone needs."""


@dataclass(frozen=True, eq=False)
class ThreadComparison:
    """The model fitted to the cohort's threads, and threads of the same sizes grown from it."""

    fit: threads.Fit
    parameters: pd.DataFrame
    """Each parameter's estimate, interval, the value `put_in`, and their gap `z` in errors."""
    judgement: threads.Judgement
    share: float
    """The share of the cohort's stories whose threads were used: the first, if not all."""


def compare_threads(run: Run) -> ThreadComparison | None:
    """Fit and regrow the cohort's threads. None if it has no comments, or the run kept no logs."""
    cohort = run.cohort
    sizes = cohort["comments"].to_numpy()
    if not (run.has_logs and sizes.any()):
        return None
    # Whether a thread is used depends on the earlier ones only: choosing by size biases a fit.
    used = cohort["story"][np.cumsum(sizes) - sizes < MOST_COMMENTS]
    forest = threads.Forest.from_comments(run.comments_on(used))
    tree = run.scenario.phases()[0][1].comments.tree
    fit = threads.fit(forest, tree.kind)
    judgement = threads.judge(forest, fit, seed=run.seeds.audience)
    return ThreadComparison(fit, fit.against(tree), judgement, len(used) / len(cohort))
