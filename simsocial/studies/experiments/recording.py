"""One run of a design, kept so that its pages can be shown at any hour, and any story followed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from simsocial import site, voting
from simsocial.running.designs import Design
from simsocial.running.runner import Runner
from simsocial.scenario import Scenario
from simsocial.scenario.record import Record
from simsocial.studies.comparison.assumptions import outside_the_equation
from simsocial.studies.comparison.votes import fan_growth, measured_parameters, story_inputs
from simsocial.studies.variance.result import WORLD, seeds_of
from simsocial.threads.forest import Forest

PLACES = 60  # of each list
WORLDS = 20
_MOST_SNAPSHOTS = 1_000
_AGES = 160
_STORIES = ["submitted_at", "interest", "fan_interest", "submitter_fans", "votes", "comments"]
_STORIES += ["promoted_at", "first_page_at", "first_page_hours"]


@dataclass(frozen=True, eq=False)
class Recording:
    """What is needed of a run. Its size does not grow with the network."""

    scenario: Scenario
    seed: int
    step: float
    """The hours between two snapshots."""
    stories: pd.DataFrame
    """Those that lived a whole life, by number. `top` is the share with at least its interest."""
    snapshots: pd.DataFrame
    votes: pd.DataFrame
    comments: pd.DataFrame
    parameters: voting.Parameters | None
    """The rate equation's values as measured in this run. None if the site is outside it."""

    @classmethod
    def of(cls, design: Design, seed: int) -> Self:
        scenario = design.scenario
        step = 0.5 * math.ceil(2 * scenario.end / _MOST_SNAPSHOTS)
        record = Record(snapshots=min(step, scenario.end), top=PLACES)
        run = replace(design, scenario=scenario.model_copy(update={"record": record})).simulate(
            seed
        )
        stories = run.stories[_STORIES]
        stories = stories.assign(
            top=stories["interest"].rank(method="max", ascending=False, pct=True)
        )
        holds = not outside_the_equation(scenario)
        return cls(
            scenario,
            seed,
            min(step, scenario.end),
            stories[stories["submitted_at"] <= scenario.time.warmup + scenario.time.duration],
            run.snapshots,
            run.votes[["story", "time"]].astype({"story": np.int32, "time": np.float32}),
            run.comments[["story", "parent"]].astype(np.int32),
            measured_parameters(run, fan_growth(run)) if holds else None,
        )

    @property
    def hours(self) -> tuple[float, float]:
        """The first and last snapshots of the time in which the cohort is submitted."""
        time = self.scenario.time
        last = max(math.floor((time.warmup + time.duration) / self.step), 1)
        return self.step * min(max(math.ceil(time.warmup / self.step), 1), last), self.step * last

    def page(self, name: str, hour: float) -> pd.DataFrame:
        """A list at the last snapshot up to an hour: rank, story, votes, comments and age."""
        times = self.snapshots["time"].to_numpy()
        moment = self.step * math.floor(hour / self.step + 1e-9)
        rows = self.snapshots.iloc[slice(*np.searchsorted(times, [moment - 1e-6, moment + 1e-6]))]
        rows = rows[rows["page"] == name]
        submitted = self.stories["submitted_at"].reindex(rows["story"]).to_numpy()
        return rows.assign(age=moment - submitted).dropna(subset="age")

    def life(self, story: int) -> "Life":
        """What happened to one of its `stories`."""
        row = self.stories.loc[[story]]
        start = row["submitted_at"].item()
        span = (
            self.scenario.end if self.scenario.stories.catalogue else self.scenario.stories.lifetime
        )
        ages = span * np.linspace(0, 1, _AGES) ** 2
        times = self.votes["time"].to_numpy()[self.votes["story"].to_numpy() == story]
        counts = np.searchsorted(times, (start + ages).astype(np.float32), "right")
        votes = pd.DataFrame({"age": ages, "simulated": counts})
        if self.parameters is not None:
            expected = voting.solve_curves(
                hours=ages, parameters=self.parameters, **story_inputs(row)
            )
            votes["equation"] = np.ravel(expected.votes)
        places = self.snapshots.query("story == @story and page == 'front'")
        ranks = pd.Series(places["rank"].to_numpy(float), np.rint(places["time"] / self.step))
        steps = np.arange(math.ceil(start / self.step), (start + span) / self.step)
        ranks = pd.DataFrame(
            {"age": steps * self.step - start, "rank": ranks.reindex(steps).to_numpy()}
        )
        parents = self.comments["parent"][self.comments["story"] == story]
        return Life(row.iloc[0], votes, ranks, Forest.from_parents([parents]))


class Life(NamedTuple):
    """One story in one design."""

    facts: pd.Series
    """Its row of the recording's `stories`."""
    votes: pd.DataFrame
    """By age: `simulated`, and where it applies the rate `equation`."""
    ranks: pd.DataFrame
    """By age: its `rank` on the front list, or NaN while it is not in the first `PLACES`."""
    thread: Forest


def in_other_worlds(
    runner: Runner, sites: Mapping[str, Scenario], seed: int, story: int
) -> dict[str, pd.DataFrame]:
    """A story's final `votes`, and whether it reached the `first_page`, in a row for each world.

    The worlds have the stories and the network of `seed`, and each an audience of its own. Every
    story's fate is journalled, so that the next story needs no runs.
    """
    seeds = [seeds_of(seed, WORLD, world) for world in range(1, WORLDS + 1)]
    runs = runner.run(sites, seeds, observe=_fates, logs=False, stage="trying other worlds")
    return {
        name: pd.DataFrame(
            {fact: [world[story] for world in each.each(fact)] for fact in ("votes", "first_page")}
        )
        for name, each in runs.items()
    }


def _fates(run: "site.Run") -> dict[str, pd.Series]:
    stories = run.stories
    return {"votes": stories["votes"], "first_page": stories["first_page_at"].notna()}
