"""Effects before all the replications are in, judged so that looking early does no harm.

The looks are fixed in advance, and share their allowance for error equally (Bonferroni). Their
intervals all hold together with a chance of 95%. To call an effect clear they may spend only a
tenth of the usual 5%, as in Haybittle and Peto's rule, so that the last look needs no correction
and is the experiment's ordinary result.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from simsocial.metrics import Metric, spoken
from simsocial.running.runs import Runs
from simsocial.scenario.experiment import Experiment
from simsocial.studies.effects import LEVEL, critical_t
from simsocial.studies.experiments.moves import largest_first, moves_in
from simsocial.studies.experiments.study import effects_table
from simsocial.studies.wording import named, quoted

EARLY_ALARMS = 0.005
LEAST_CHANGED = 8  # fewer differences can agree by chance, where a metric takes few values
_LOOKS = (2, 4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192)


class Look(NamedTuple):
    """An experiment that is still running."""

    experiment: Experiment
    metrics: tuple[Metric, ...]
    replications: int
    effects: pd.DataFrame
    """As those of an `ExperimentResult`. An interval that cannot be told yet is NaN."""

    @property
    def findings(self) -> list[str]:
        """Where the first metric stands, and the largest cost that is already clear."""
        metrics = spoken(self.metrics, self.experiment.scenarios().values())
        moves, what = moves_in(self.effects, metrics), named(metrics[0])
        asked = [move for move in moves if move.metric == metrics[0]]
        if not asked:
            return [f"Too few pairs of runs define {what} to judge it yet."]
        best = max(asked, key=lambda move: move.gain)
        name, alone = quoted(best.arm), len(self.experiment.arms) == 2
        if best.clear:
            first = f"Already clear: {name} {best.verb} {what}, by about {best.by[3:]}"
            first += "." if alone else ". It is too early to rank the designs."
        else:
            whose = f"the estimate for {name}" if alone else f"the leading estimate, for {name},"
            first = f"Too early to be sure about {what}: {whose} is {best.change} so far."
        costs = largest_first(move for move in moves if move.is_cost and move is not best)
        return [first, *(f"A cost is clear: {quoted(it.arm)} {it.in_brief}." for it in costs[:1])]


def early_looks(replications: int) -> list[int]:
    """After how many pairs to look, before the last."""
    return [pairs for pairs in _LOOKS if pairs < replications]


def early_effects(
    runs: Mapping[str, Runs], compared: tuple[Metric, ...], replications: int
) -> pd.DataFrame:
    """`effects_table`, for one of the `early_looks` of an experiment with so many replications."""
    table, looks = effects_table(runs, compared, None), early_looks(replications)
    freedom = table["pairs"] - 1
    wider = critical_t(freedom, 1 - (1 - LEVEL) / len(looks)) / critical_t(freedom)
    margin = (table["high"] - table["difference"]) * wider
    margin = margin.where(margin > 0, math.nan)  # a few equal differences rule nothing out
    judging = max(sum(pairs >= LEAST_CHANGED for pairs in looks), 1)
    enough = (table["changed_pairs"] >= LEAST_CHANGED) & margin.notna()
    return table.assign(
        low=table["difference"] - margin,
        high=table["difference"] + margin,
        significant=enough & (table["p_holm"] < EARLY_ALARMS / judging),
    )
