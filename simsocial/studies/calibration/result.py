"""What a calibration reached."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from simsocial.results.result import Result
from simsocial.scenario import Scenario, dump_yaml
from simsocial.studies.calibration import findings
from simsocial.studies.calibration.terms import Target, TunedKey
from simsocial.studies.effects import critical_t
from simsocial.words import count, number


@dataclass(frozen=True, eq=False, repr=False)
class Calibration(Result):
    """A tuned scenario, and how it stands to its targets on seeds that the search never saw."""

    scenario: Scenario
    tuned_keys: tuple[TunedKey, ...]
    targets: tuple[Target, ...]
    history: pd.DataFrame
    """The keys, and the metrics on the search's own seeds, at the start and after each round."""
    checks: pd.DataFrame
    """The metrics of the tuned scenario, with a row for each fresh seed."""
    runs: int
    site_cautions: Sequence[str] = ()
    """What a trial run showed to be amiss with the tuned site."""

    @property
    def values(self) -> dict[str, float]:
        """The tuned value of each key."""
        return {tuned.key: self.history[tuned.key].iloc[-1].item() for tuned in self.tuned_keys}

    @property
    def table(self) -> pd.DataFrame:
        """Each target's `low` and `high`, the metric at the `start` and as `reached`, and `met`.

        `margin` is the half-width of the 95% interval of `reached`.
        """
        table = pd.DataFrame(
            {
                "low": [target.low for target in self.targets],
                "high": [target.high for target in self.targets],
                "start": self.history[self.checks.columns].iloc[0],
                "reached": self.checks.mean(),
                "margin": self.checks.sem() * critical_t(self.checks.count() - 1),
            }
        )
        met = table["reached"].between(table["low"], table["high"])
        return table.assign(met=met).rename_axis("metric")

    @property
    def met(self) -> bool:
        """Whether every target was met."""
        return bool(self.table["met"].all())

    @property
    def findings(self) -> list[str]:
        """What was met, with which values, and each miss."""
        return findings.findings(self)

    @property
    def cautions(self) -> list[str]:
        """What is amiss with the site, and why a target may have been missed, or only just met."""
        return [*self.site_cautions, *findings.cautions(self)]

    def to_yaml(self) -> str:
        """The tuned scenario as a file, with every key."""
        table = self.table
        notes = [f"Tuned by simsocial calibrate: {', '.join(self.values)}."] + [
            f"{row.Index}: {number(row.reached)}, for a target of {target}"
            + ("." if row.met else ". Missed.")
            for row, target in zip(table.itertuples(), self.targets, strict=True)
        ]
        lines = "\n".join(notes).splitlines()
        return "".join(f"# {line}\n" for line in lines) + dump_yaml(self.scenario)

    @property
    def title(self) -> str:
        return f"A calibration of {self.name}" if self.name else "A calibration"

    @property
    def subtitle(self) -> str:
        return f"{count(len(self.tuned_keys), 'key')}, {count(len(self.targets), 'target')}"

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"targets": self.table.reset_index(), "history": self.history.reset_index()}

    @property
    def texts(self) -> dict[str, str]:
        return {"scenario.yaml": self.to_yaml()}

    @property
    def summary(self) -> pd.DataFrame:
        table = self.table.drop(columns=["low", "high"]).rename(columns={"margin": "±"})
        table.insert(0, "target", [str(target) for target in self.targets])
        return table

    def details(self) -> dict[str, Any]:
        return {
            "scenario": self.path and self.path / "scenario.yaml",
            "met": self.met,
            "values": self.values,
            "targets": self.table.to_dict("index"),
            "rounds": len(self.history) - 1,
            "runs": self.runs,
        }
