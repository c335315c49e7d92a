"""How much each step from the rate equation to the site moves promotion and votes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from simsocial.scenario import Scenario
from simsocial.scenario.network import WellMixed
from simsocial.studies.comparison.assumptions import outside_the_equation
from simsocial.studies.effects import paired_effect
from simsocial.studies.wording import as_html
from simsocial.words import listing, number, percent

STEPS = {
    "equation": (
        "the rate equation",
        "The scenario's rates, with Table 1's k_f, a and b unless the scenario sets them.",
    ),
    "noise": ("counting noise", "The same assumptions as a random process: votes come one by one."),
    "speed": (
        "the lists' real speed",
        "Stories sink at the mean k_u and k_f measured on the site.",
    ),
    "network": (
        "the real network",
        "Each voter tells her own fans, who overlap as in the network, in place of Eq. 7.",
    ),
    "audience": (
        "a finite audience",
        "The site itself. A user who meets a story again does not decide again, and the lists "
        "move by fits and starts.",
    ),
    "levers": ("the design's other levers", "The site with what the equation knows nothing of."),
}
"""Each step's name in a sentence, and what it adds to those before it."""

MEASURES = ("promoted_share", "mean_votes", "promoted_votes", "time_to_promotion")


@dataclass(frozen=True, eq=False, repr=False)
class Gap:
    """The same stories under the rate equation, on the site, and at each step between."""

    scenario: Scenario
    runs: pd.DataFrame
    """The `seed` and the four `MEASURES`, with a row for each step of each replication."""
    by_interest: pd.DataFrame
    """For each step and narrow band of interest: its stories, share promoted and mean votes."""

    @cached_property
    def steps(self) -> pd.DataFrame:
        """The mean of each measure after each step."""
        return self.runs.groupby("step", sort=False)[list(MEASURES)].mean()

    @cached_property
    def changes(self) -> pd.DataFrame:
        """Each step's `change` in each measure from the step `before`, with its 95% interval."""
        runs = dict(list(self.runs.groupby("step", sort=False)))
        rows = [
            (
                step,
                name,
                *paired_effect(runs[last][name].to_numpy(), runs[step][name].to_numpy())[:4],
            )
            for last, step in zip(runs, list(runs)[1:], strict=False)
            for name in MEASURES
        ]
        return pd.DataFrame(rows, columns=["step", "metric", "before", "change", "low", "high"])

    @property
    def findings(self) -> list[str]:
        """The whole gap, and then what each step does."""
        first, last = self.steps.iloc[0], self.steps.iloc[-1]
        if pd.isna(first.mean_votes):
            return ["No story was submitted during `time.duration`, so there is no gap to explain."]
        whole = (
            f"The rate equation promotes {percent(first.promoted_share, 3)} of stories, and the "
            f"site {percent(last.promoted_share, 3)}. Mean votes are {number(first.mean_votes)} "
            f"by the equation, and {number(last.mean_votes)} on the site."
        )
        return [" ".join([whole, *self._largest()]), *map(self._effect_of, self.steps.index[1:])]

    def _largest(self) -> Iterator[str]:
        for name, what in (("promoted_share", "promotion"), ("mean_votes", "votes")):
            changes = self.changes[self.changes["metric"] == name]
            largest = changes.loc[changes["change"].abs().fillna(0).idxmax()]
            if _is_clear(largest):
                yield f"The largest step in {what} is {STEPS[largest.step][0]}."

    def _effect_of(self, step: str) -> str:
        rows = self.changes[self.changes["step"] == step].set_index("metric")
        share, votes = rows.loc["promoted_share"], rows.loc["mean_votes"]
        if not (_is_clear(share) or _is_clear(votes)):
            return f"Adding {STEPS[step][0]} makes no clear change to promotion or to votes."
        points = f"{number(100 * abs(share.change), 2)} points"
        return (
            f"Adding {STEPS[step][0]} {_move(share, 'the share promoted', points)}, "
            f"and {_move(votes, 'mean votes', percent(abs(votes.change / votes.before)))}."
        )

    @property
    def cautions(self) -> list[str]:
        """What to know before reading the steps."""
        found = []
        if isinstance(self.scenario.network, WellMixed) and "network" not in self.steps.index:
            found.append("`well_mixed` fans are the equation's own, so there is no network step.")
        if levers := outside_the_equation(self.scenario):
            found.append(
                f"All but the last step leave out {listing(list(map(str, levers)))}, which the "
                "equation cannot describe."
            )
        return found

    def to_data(self) -> dict[str, Any]:
        """The findings and the two small tables, as `results.to_json` takes them."""
        return {
            "findings": self.findings,
            "cautions": self.cautions,
            "steps": self.steps,
            "changes": self.changes,
        }

    def __repr__(self) -> str:
        return "\n".join([*self.findings, *self.cautions, self.steps.to_string()])

    def _repr_html_(self) -> str:
        return as_html([*self.findings, *self.cautions], self.steps.reset_index())


def _is_clear(row: pd.Series) -> bool:
    return row.low > 0 or row.high < 0


def _move(row: pd.Series, what: str, amount: str) -> str:
    if _is_clear(row):
        return f"{'raises' if row.change > 0 else 'lowers'} {what} by {amount}"
    return f"makes no clear change to {what}"
