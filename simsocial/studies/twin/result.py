"""A fitted site."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from simsocial.results.result import Result
from simsocial.scenario import Scenario, dump_yaml
from simsocial.scenario.alternatives import ALTERNATIVES
from simsocial.scenario.keys import value_at
from simsocial.scenario.writing import annotated_yaml
from simsocial.studies.twin import check, findings
from simsocial.studies.twin.parameters import FITTED, OPEN
from simsocial.studies.twin.samples import Floats, Sample
from simsocial.words import number, percent


@dataclass(frozen=True, eq=False, repr=False)
class Twin(Result):
    """A scenario that was fitted to a site's record, and how it stands to a later part of that."""

    scenario: Scenario
    alternatives: list[dict[str, Any]]
    """Other settings that fit about as well. Each maps dotted keys to values."""
    origins: dict[str, tuple[str, str]]
    """Each key's status, and the reason for its value."""
    scale: int
    """The real votes that one of the twin's stands for."""
    fitted: str
    held_back: str
    """The two parts of the record, in words. This one is empty if all was fitted."""
    real: Sample
    """What the record shows in the part that is checked."""
    earlier: Sample | None
    """What it shows in the fitted part, if that is another."""
    runs: list[Sample]
    """What it would show of some runs of the twin."""
    axes: dict[str, Floats]
    misfits: Floats
    """At each step of the search: the summaries' errors, in what noise and tolerance allow."""
    notes: list[str]
    """What reading assumed, dropped or mended."""
    warnings: list[str]

    @functools.cached_property
    def distances(self) -> pd.DataFrame:
        """A row for each measure, with its `distance` between the twin and the checked part.

        For a distribution that is Kolmogorov and Smirnov's: `real` and `twin` are medians, and the
        shares are those up to the value `at` which they differ most. For a number it is the
        relative error, and for a curve that error's root mean square. A distance is `allowed` to be
        as large as that `between_real_periods`, or that between the twin's own runs `by_chance`.
        """
        return check.distances(self.real, self.runs, self.earlier)

    @functools.cached_property
    def values(self) -> pd.DataFrame:
        """Each key's `value` and `status`, and its `range` over all the settings that fit."""
        rows = []
        for key, (status, reason) in self.origins.items():
            value, ends = value_at(self.scenario, key), ""
            if status in (FITTED, OPEN):
                others = [value, *(each[key] for each in self.alternatives)]
                others.sort(key=lambda each: np.inf if each is None else each)
                ends = f"{_shown(others[0])} to {_shown(others[-1])}"
            rows.append((key, _shown(value), status, ends, reason))
        return pd.DataFrame(rows, columns=["key", "value", "status", "range", "reason"])

    @property
    def findings(self) -> list[str]:
        return findings.findings(self)

    @property
    def cautions(self) -> list[str]:
        return [*self.warnings, *findings.cautions(self)]

    @property
    def title(self) -> str:
        return f"A twin of {self.name or 'a site'}"

    @property
    def subtitle(self) -> str:
        return f"Fitted to {self.fitted}" + f", and checked on {self.held_back}" * bool(
            self.held_back
        )

    @property
    def remarks(self) -> dict[str, str]:
        """For each key, its status and then its range or its reason."""
        rows = self.values.itertuples()
        return {row.key: f"{row.status}: {row.range or row.reason}" for row in rows}

    def to_yaml(self) -> str:
        """The scenario as a file, which says where each value comes from."""
        return f"# {self.subtitle}.\n{annotated_yaml(self.scenario, self.remarks)}"

    @property
    def texts(self) -> dict[str, str]:
        head = "# Other settings that fit about as well. Each is laid over the fitted scenario.\n"
        others = head + dump_yaml({"alternatives": self.alternatives})
        return {"scenario.yaml": self.to_yaml(), ALTERNATIVES: others}

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"distances": self.distances, "values": self.values}

    @property
    def summary(self) -> pd.DataFrame:
        table = self.distances

        def written(column: str) -> list[str]:
            return [
                f"{each:.3f}" if kind == check.DISTRIBUTION and each >= 0 else percent(each)
                for kind, each in zip(table["kind"], table[column], strict=True)
            ]

        names = ["distance", *["between_real_periods"] * bool(self.held_back), "by_chance"]
        shown = table[["measure", "real", "twin"]]
        shown = shown.assign(**{name.replace("_", " "): written(name) for name in names})
        return shown.assign(verdict=table["verdict"])

    def details(self) -> dict[str, Any]:
        return {
            "scenario": self.path and self.path / "scenario.yaml",
            "scale": self.scale,
            **self.tables,
            "alternatives": self.alternatives,
            "notes": self.notes,
        }


def _shown(value: Any) -> str:
    if isinstance(value, BaseModel):
        return str(getattr(value, "kind", "a section"))
    if isinstance(value, int | float) and not isinstance(value, bool):
        return number(value)
    return "none" if value is None else f"{value!s:.80}"
