"""What the jobs do: call a study, and tell the server what to show."""

import contextlib
import functools
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from simsocial.explorer.jobs import Tell
from simsocial.explorer.limits import scenarios_in
from simsocial.explorer.plans import Plan
from simsocial.explorer.views import answer, story
from simsocial.report.experiment_report import experiment_page
from simsocial.running.designs import warm_up
from simsocial.running.inputs import Inputs
from simsocial.running.journal import Journal
from simsocial.running.runner import Runner
from simsocial.scenario import Scenario
from simsocial.scenario.experiment import Experiment
from simsocial.scenario.experiment_schema import BASELINE
from simsocial.studies.experiments.controls import Controls
from simsocial.studies.experiments.live import follow, run_ahead
from simsocial.studies.experiments.recording import Life, Recording, in_other_worlds
from simsocial.studies.horizon import Horizon

Regions = dict[str, str]
"""New HTML for some parts of the page, by their ids."""

_TINY = {"users.count": 300, "time": {"warmup": 0, "duration": 2}, "stories.lifetime": 2}


class Setup(NamedTuple):
    """How every job runs. They share one journal, so no tab computes what another has."""

    journal: Path
    workers: int | None
    allow_code: bool


@functools.lru_cache(maxsize=4)
def inputs_of(setup: Setup) -> Inputs:
    """The network and the code of a site. The server reads them once, for all forked jobs."""
    return Inputs(allow_code=setup.allow_code)


class _Runner(Runner):
    def __init__(self, setup: Setup, tell: Tell) -> None:
        super().__init__(workers=setup.workers, progress=self._report)
        self.inputs = inputs_of(setup)
        self._path, self._tell, self._reached = setup.journal, tell, ("", -1.0)
        self.on_stage = lambda stage: None

    def _open_journal(self) -> contextlib.AbstractContextManager[Journal]:
        return contextlib.closing(Journal(self._path))

    def _report(self, stage: str, done: float, total: float) -> None:
        if (stage, done) != self._reached:
            self._tell(self.on_stage(stage) if stage != self._reached[0] else None)
        self._reached = stage, done


def find_answer(setup: Setup, plan: Plan, tell: Tell) -> None:
    """Tell the `Horizon`, and `Regions` as the answer firms up."""
    with _Runner(setup, tell) as runner:
        if not plan.compares:
            for horizon in run_ahead(runner, plan.experiment):
                tell(horizon)
            return
        runner.on_stage = functools.partial(answer.at_setting, plan.experiment)  # type: ignore[assignment]
        for stage in follow(runner, plan.experiment):
            tell(stage if isinstance(stage, Horizon) else answer.regions(plan.experiment, stage))


def write_report(setup: Setup, plan: Plan, tell: Tell) -> None:
    """Tell the report's HTML. The journal has its runs, if the page has shown the answer."""
    with _Runner(setup, tell) as runner:
        *_, result = follow(runner, plan.experiment)
    tell(experiment_page(result).html())  # type: ignore[arg-type]


def record(setup: Setup, scenario: Scenario, seed: int, tell: Tell) -> None:
    """Tell the `Recording` of one run."""
    _give_way()
    tell(Recording.of(inputs_of(setup).design(scenario), seed))


def follow_story(setup: Setup, runs: Mapping[str, Recording], number: int, tell: Tell) -> None:
    """Tell the `Regions` of a story's life in each design, and then of its other worlds."""
    _give_way()
    lives = {
        name: Life.of(inputs_of(setup).design(run.scenario), run.seed, number)
        for name, run in runs.items()
        if number in run.stories.index
    }
    tell({"story": story.lives(number, lives, runs), "worlds": story.worlds(None)})
    sites, seed = {name: runs[name].scenario for name in lives}, next(iter(runs.values())).seed
    with _Runner(setup, tell) as runner:
        tell({"worlds": story.worlds(in_other_worlds(runner, sites, seed, number))})


def _give_way() -> None:
    """Let the answer have the cores first."""
    if hasattr(os, "nice"):
        os.nice(3)


def rehearse(setup: Setup, experiment: Experiment) -> None:
    """Read, compile and import in the server what each forked job would otherwise do anew."""
    inputs = inputs_of(setup)
    inputs.metrics(experiment.plan.metrics)
    warm_up([inputs.design(each) for each in scenarios_in(experiment)], set())
    tiny = Scenario().with_values(_TINY)
    for ranking in ("hacker_news", {"kind": "formula", "score": "votes"}):
        warm_up([inputs.design(tiny.with_values({"interface.ranking": ranking}))], set())
    Controls(inputs.design(tiny)).of([0])
    design = inputs.design(tiny)
    story.lives(0, {BASELINE: Life.of(design, 0, 0)}, {BASELINE: Recording.of(design, 0)})
