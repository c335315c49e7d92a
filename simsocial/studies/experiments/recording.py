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


@dataclass(frozen=True, eq=False)
class Recording:
    """A run's lists while its cohort is submitted. It takes about a megabyte."""

    scenario: Scenario
    seed: int
    step: float
    """The hours between two snapshots."""
    stories: pd.DataFrame
    """`submitted_at` and `interest`, by number, of the stories that lived a whole life."""
    snapshots: pd.DataFrame

    @classmethod
    def of(cls, design: Design, seed: int) -> Self:
        run, step = _recorded(design, seed, logs=False)
        time = design.scenario.time
        stories = run.stories[["submitted_at", "interest"]]
        stories = stories[stories["submitted_at"] <= time.warmup + time.duration]
        kept = run.snapshots["time"].between(time.warmup - step, time.warmup + time.duration + step)
        snapshots = run.snapshots[kept].reset_index(drop=True)
        small = dict.fromkeys(["rank", "story", "votes", "comments"], np.int32)
        return cls(design.scenario, seed, step, stories, snapshots.astype(small))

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


class Life(NamedTuple):
    """One story in one design."""

    facts: pd.Series
    """Its row, and the shares with at least (`top`) and over (`behind`) its interest."""
    votes: pd.DataFrame
    """By age: `simulated`, and where it applies the rate `equation`."""
    ranks: pd.DataFrame
    """By age: its `rank` on the front list, or NaN while it is not in the first `PLACES`."""
    thread: Forest

    @classmethod
    def of(cls, design: Design, seed: int, story: int) -> Self:
        """From the same run as the `Recording` of that seed, made again with its logs."""
        (run, step), scenario = _recorded(design, seed, logs=True), design.scenario
        row = run.stories.loc[[story]]
        others, own = run.stories["interest"], row["interest"].item()
        row = row.assign(top=(others >= own).mean(), behind=(others > own).mean())
        start = row["submitted_at"].item()
        span = scenario.end if scenario.stories.catalogue else scenario.stories.lifetime

        ages = span * np.linspace(0, 1, _AGES) ** 2
        counts = np.searchsorted(run.votes_on([story], ["time"])["time"], start + ages, "right")
        votes = pd.DataFrame({"age": ages, "simulated": counts})
        if not outside_the_equation(scenario):
            measured = measured_parameters(run, fan_growth(run))
            expected = voting.solve_curves(hours=ages, parameters=measured, **story_inputs(row))
            votes["equation"] = np.ravel(expected.votes)

        places = run.snapshots.query("story == @story and page == 'front'")
        held = pd.Series(places["rank"].to_numpy(float), np.rint(places["time"] / step))
        steps = np.arange(math.ceil(start / step), (start + span) / step)
        ranks = pd.DataFrame({"age": steps * step - start, "rank": held.reindex(steps).to_numpy()})
        parents = run.comments_on([story], ["parent"])["parent"]
        return cls(row.iloc[0], votes, ranks, Forest.from_parents([parents]))


def _recorded(design: Design, seed: int, logs: bool) -> tuple["site.Run", float]:
    """A run with snapshots, which change nothing in it, and the hours between them."""
    end = design.scenario.end
    step = min(0.5 * math.ceil(2 * end / _MOST_SNAPSHOTS), end)
    scenario = design.scenario.model_copy(update={"record": Record(snapshots=step, top=PLACES)})
    return replace(design, scenario=scenario).simulate(seed, logs=logs), step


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
