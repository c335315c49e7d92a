"""Lengthening a study's lifetime and warm-up, where they would decide its answer.

One trial run of each arm shows how much still goes on when stories close. The lifetime doubles
until that has died down, and the warm-up then grows to the time that the lists take to fill. The
trials have a seed of their own, so the outcome is the same however often the study is resumed or
repeated, and whatever its number of replications.
"""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from simsocial import site as simulator
from simsocial.errors import InputError
from simsocial.running.runner import Runner
from simsocial.running.runs import replication_seeds
from simsocial.scenario import Scenario
from simsocial.scenario.horizon import LIFETIME, WARMUP
from simsocial.studies.diagnosis import CUT_SHORT, Diagnosis, diagnose, site_cautions, whole_span
from simsocial.studies.wording import quoted, some, span

DIED_DOWN = CUT_SHORT / 2  # once lengthening has begun, it does not stop just under its trigger
MOST_DOUBLINGS = 3
ENOUGH_STORIES = 10_000  # for a trial, however long the study's cohort is
_WEEK = 168

Sites = Mapping[str, Scenario]
Trial = Callable[[Sites], Mapping[str, Diagnosis]]
"""Runs each site once and diagnoses it. A site whose run failed is left out."""


class Horizon(NamedTuple):
    """What the trial runs decided."""

    values: dict[str, float]
    """New hours for `stories.lifetime` and `time.warmup`, in every arm. Mostly there are none."""
    cautions: list[str]
    """What was lengthened and why, and then each arm's troubles."""


def settle(runner: Runner, sites: Sites, seed: int, free: Collection[str] = ()) -> Horizon:
    """The horizon that suits all of a study's arms. Only the `free` keys may change.

    Name a study's only site "", so that the cautions do not speak of arms.
    """

    def trial(some: Sites) -> dict[str, Diagnosis]:
        seeds = replication_seeds(seed, 1, "horizon")
        # A run that fails here fails in the study too, which says why.
        runs = runner.run(
            some, seeds, observe=_observe, stage="trying the horizon", strict=False, counted=False
        )
        done = {name: each for name, each in runs.items() if each.done.all()}
        return {name: Diagnosis(*each["diagnosis"][0]) for name, each in done.items()}

    return decide(sites, free, trial)


def _observe(run: "simulator.Run") -> dict[str, list[float]]:
    return {"diagnosis": list(diagnose(run))}


def decide(sites: Sites, free: Collection[str], trial: Trial) -> Horizon:
    """`settle`, on any way of trying sites."""
    if any(not site.stories.rate for site in sites.values()):
        free = ()  # with no flow of stories, there is no steady state to wait for
    found = dict(trial({name: _shortened(site) for name, site in sites.items()}))
    values: dict[str, float] = {}
    notes = []
    first = next(iter(sites.values()))  # a free key is the same in all

    if LIFETIME in free and (longer := _longer_life(sites, found, trial)):
        values[LIFETIME], arms, again = longer
        found |= again
        notes.append(_note(LIFETIME, first.stories.lifetime, values, "cut stories short", arms))

    unfilled = [name for name, each in found.items() if each.fill_time > first.time.warmup]
    if WARMUP in free and unfilled and not any(map(_has_fixed_times, sites.values())):
        hours = whole_span(max(found[name].fill_time for name in unfilled))
        if _changed(sites, values | {WARMUP: hours}):
            values[WARMUP] = hours
            notes.append(_note(WARMUP, first.time.warmup, values, "left lists unfilled", unfilled))

    final = _changed(sites, values) if values else sites
    diagnosed = {name: (final[name], found[name]) for name in sites if name in found}
    notes += site_cautions(diagnosed)
    if untried := [name for name in sites if name not in found]:
        where = f" of {some([*map(quoted, untried)])}" if any(untried) else ""
        notes.append(
            f"The trial run{where} failed, so the warm-up and the lifetime went unchecked."
        )
    return Horizon(values, notes)


def _longer_life(
    sites: Sites, found: Mapping[str, Diagnosis], trial: Trial
) -> tuple[float, list[str], dict[str, Diagnosis]] | None:
    """The lifetime that the arms which were cut short need, those arms, and their diagnoses at it.

    An arm that no lifetime helps, such as one that shuffles all open stories, asks for none.
    """
    waiting = [name for name in found if found[name].lateness > CUT_SHORT]
    lifetime = next(iter(sites.values())).stories.lifetime
    tried: dict[float, dict[str, Diagnosis]] = {}
    needs: dict[str, float] = {}
    for _ in range(MOST_DOUBLINGS):
        lifetime *= 2
        if not waiting or not (longer := _changed(sites, {LIFETIME: lifetime})):
            break
        latest = trial({name: _shortened(longer[name]) for name in waiting})
        if len(latest) < len(waiting):  # such as for want of memory
            break
        tried[lifetime] = {**tried.get(lifetime / 2, {}), **latest}
        needs |= {name: lifetime for name in waiting if _helped(found[name], latest[name])}
        waiting = [name for name in waiting if latest[name].lateness > DIED_DOWN]
    if not needs:
        return None
    return max(needs.values()), list(needs), tried[max(needs.values())]


def _helped(before: Diagnosis, after: Diagnosis) -> bool:
    """Whether the lateness has died down, or at least halved in what was late."""
    return after.lateness <= DIED_DOWN or any(
        old > CUT_SHORT and new < old / 2
        for old, new in [
            (before.late_votes, after.late_votes),
            (before.late_places, after.late_places),
        ]
    )


def _changed(sites: Sites, values: Mapping[str, float]) -> Sites:
    """The sites with new values, or none of them if that takes any past a limit."""
    try:
        return {name: site.with_values(values) for name, site in sites.items()}
    except InputError:
        return {}


def _has_fixed_times(site: Scenario) -> bool:
    """Whether a longer warm-up would move the cohort away from what is meant to happen to it."""
    part_of_a_week = site.users.cycle.weekend and site.time.duration % _WEEK
    return bool(site.changes or site.stories.planted or part_of_a_week)


def _shortened(site: Scenario) -> Scenario:
    few = site.stories.rate * site.time.duration <= ENOUGH_STORIES
    if few or _has_fixed_times(site) or site.users.cycle.weekend:
        return site
    return site.with_values({"time.duration": ENOUGH_STORIES / site.stories.rate})


def _note(key: str, before: float, values: Mapping[str, float], harm: str, arms: list[str]) -> str:
    scope, where = (" in every arm", f" in {some([*map(quoted, arms)])}") if any(arms) else ("", "")
    return (
        f"`{key}` was lengthened to {span(values[key])}{scope}, because {span(before)} {harm}"
        f"{where}. To keep a value, set it in the study's own file or with `--set`."
    )
