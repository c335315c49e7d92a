"""From a record of a site to its twin."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from simsocial import threads
from simsocial.errors import InputError
from simsocial.results.hashes import digest
from simsocial.results.repeating import repeatable
from simsocial.running.study import Options, Study
from simsocial.scenario import Scenario, load_scenario
from simsocial.scenario.settings import Layer
from simsocial.scenario.writing import stated_values
from simsocial.site import Run
from simsocial.studies.calibration.terms import Range, tuned_keys_of
from simsocial.studies.twin import check
from simsocial.studies.twin.parameters import FITTED, LEVEL, MEASURED, OPEN, Space
from simsocial.studies.twin.priors import space_for
from simsocial.studies.twin.records import Record, read_record
from simsocial.studies.twin.result import Twin
from simsocial.studies.twin.samples import Floats, firm, summaries, tolerances
from simsocial.studies.twin.search import ROUNDS, Search, Solution
from simsocial.studies.twin.trials import Trials, periods_of

_LEFT_OPEN = 0.55  # of the prior's deviation
_PEAK, _FAINT_RHYTHM = "users.cycle.peak_hour", 0.1
_THREAD_MODEL = "novelty"


@repeatable("fit site")
def fit_site(
    data: Any,
    like: Scenario | str | Path | Mapping[str, Any] | None = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    hold_back: float | str = 0.25,
    tune: Iterable[str] | Mapping[str, Range | None] = (),
    comments: Any = None,
    stories: Any = None,
    columns: Mapping[str, str | int] | None = None,
    time_unit: str | None = None,
    upvotes: Sequence[str | int] | None = None,
    encoding: str | None = None,
    rounds: int = ROUNDS,
    seed: int | None = None,
    **options: Unpack[Options],
) -> Twin:
    """Fit a scenario to snapshots of a ranked page, or to a log of votes.

    `data` is a file, a list of files, a DataFrame, a run, or a stored fit to repeat. `like` gives
    the design that the site is known to have, and needs no more than its ranking. `overrides` are
    values that you know, and are never fitted. `tune` names further keys to fit, as in `calibrate`.

    `hold_back` is the share of the record, or the date from which it is, kept for the check.
    `comments` is anything that `threads.read` takes. `network` may be an edge list's path.
    `stories`, `columns`, `time_unit`, `upvotes` and `encoding` are as in `voting.read_votes`, and
    the rest is as in `run_experiment`.
    """
    if like is None:
        raise InputError("Say what design the site has, with --like and a scenario or its name.")
    if not 2 <= rounds <= 100:
        raise InputError(f"rounds is {rounds}. Give from 2 to 100.")
    overrides = dict(overrides or {})
    if isinstance(options.get("network"), str | os.PathLike):
        overrides |= {"network.kind": "file", "network.path": os.fspath(options.pop("network"))}
        overrides |= {"network.encoding": encoding} if encoding else {}
    if isinstance(data, Run):
        data = data.snapshots if data.logs.get("snapshots") is not None else data.votes
    study = Study("fit site", **options)
    files = _files(data)
    study.name = study.name.partition(".")[0] or (files[0].name.partition(".")[0] if files else "")

    stated, known = stated_values(like), load_scenario(like, overrides)
    held = list(stated_values(known, [Layer(overrides)]))
    design = study.inputs.design(known)
    network = design.links.network if design.links else None

    def read() -> tuple[threads.Forest | None, Record]:
        study.progress("Reading", 0, 1)
        forest = None if comments is None else threads.read(comments, encoding=encoding)
        reading = {"stories": stories, "upvotes": upvotes, "encoding": encoding}
        return forest, read_record(data, hold_back, forest, network, columns, time_unit, **reading)

    forest, record = study.inputs.read([*files, *_files(comments), *_files(stories)], read)
    measured: dict[str, tuple[Any, str]] = {}
    if forest is not None and not any(key.startswith("comments.tree") for key in held):
        shape = threads.fit(forest, _THREAD_MODEL)
        if shape.unidentified:
            record.notes.append("The threads are too few or too flat to fix their shape.")
        else:
            measured["comments.tree"] = shape.tree.model_dump(), f"from {len(forest):,} threads"
    if network and "users.count" not in {*stated, *held}:
        measured["users.count"] = network.users, "the users in the network"
    base = known.with_values({key: value for key, (value, _) in measured.items()})
    cycle = record.observer.real(record.fitted)["cycle"]
    keys = [*stated, *measured, *["network"] * bool(network)]
    space = space_for(base, keys, held, record.observer.profile, cycle, record.fitted.hours)
    tuned_keys = tuned_keys_of(space.scenario(np.zeros(len(space.keys))), tune) if tune else []
    space.add(tuned_keys)
    space.settled |= {key: (MEASURED, reason) for key, (_, reason) in measured.items()}

    seed = known.seed if seed is None else seed
    asked = {
        "data": _stored(data),
        "like": stated,
        "overrides": stated_values(known, [Layer(overrides)]),
        "hold_back": hold_back if isinstance(hold_back, int | float) else str(hold_back),
        "tune": [(tuned.key, (tuned.low, tuned.high)) for tuned in tuned_keys],
        "comments": _stored(comments),
        "stories": _stored(stories),
        "columns": columns and dict(columns),
        "time_unit": time_unit,
        "upvotes": upvotes,
        "encoding": encoding,
        "rounds": rounds,
        "seed": seed,
    }
    with study.asked(asked, counts={"rounds": rounds}, arms={"like": design}, seed=seed):
        return study.finish(_fit(study, record, space, rounds, seed))


def _fit(study: Study, record: Record, space: Space, rounds: int, seed: int) -> Twin:
    observer, fitted, held_back = record.observer, record.fitted, record.held_back
    periods = periods_of(observer, fitted, space.weekly)
    trials = Trials(study, observer, periods, seed)

    def simulate(points: Sequence[tuple[Floats, int]], stage: str) -> Floats:
        return trials.summaries([(space.scenario(at), number) for at, number in points], stage)

    real = np.mean([summaries(observer.real(period)) for period in periods], 0)
    whole = observer.real(fitted)
    search = Search(
        simulate, real, tolerances(whole), firm(whole), len(periods), space.bounds, seed
    )
    solution = search.run(rounds, space.rivals)

    scale = observer.profile.scale
    description = f"A twin of {study.name or 'a site'}."
    description += f" One vote stands for {scale:,}." * (scale > 1)
    scenario = space.scenario(solution.best).with_values({"description": description})
    checked = held_back or fitted
    runs = Trials(study, observer, [checked], seed).samples(scenario, check.RUNS, "Checking")
    warnings = list(space.warnings)
    if study.inputs.given:
        warnings.append("The network came from Python, so the scenario lacks it. Pass it to runs.")
    return Twin(
        scenario=scenario,
        alternatives=[space.values(point) for point in solution.alternatives],
        origins=_origins(space, solution),
        scale=scale,
        fitted=record.describe(fitted),
        held_back=record.describe(held_back) if held_back else "",
        real=observer.real(checked),
        earlier=whole if held_back else None,
        runs=runs,
        axes=observer.axes,
        misfits=solution.history,
        notes=record.notes,
        warnings=warnings,
    )


def _origins(space: Space, solution: Solution) -> dict[str, tuple[str, str]]:
    is_open = dict(zip(space.keys, solution.doubt > _LEFT_OPEN, strict=True))
    if LEVEL in is_open:  # only stories that are noticed show their interest
        is_open[LEVEL] |= is_open.get("stories.rate", False)
    least = np.vstack([solution.best, *solution.alternatives]).min(0) - space.bounds[0]
    if len(space.rivals) > 1 and (least[space.rivals] < 1e-6).all():  # each will do alone
        is_open |= {space.keys[place]: True for place in space.rivals}
    # The rhythm's prior comes from the record itself, so the search has little to add to it.
    is_open |= {key: False for key in is_open if key.startswith("users.cycle.")}
    if _PEAK in is_open:
        is_open[_PEAK] = space.scenario(solution.best).users.cycle.daily < _FAINT_RHYTHM
    origins = {key: (OPEN if left else FITTED, "") for key, left in is_open.items()}
    order = [FITTED, OPEN, MEASURED]
    return dict(
        sorted(
            (origins | space.settled).items(),
            key=lambda item: ([*order, item[1][0]].index(item[1][0]), item[0]),
        )
    )


def _files(source: Any) -> list[Path]:
    """The files that a source names, with those in its folders."""
    if isinstance(source, Mapping):
        raise InputError("This fit's data were given from Python, and are not stored. Fit anew.")
    names = source if isinstance(source, list | tuple) else [source]
    paths = [Path(name).expanduser() for name in names if isinstance(name, str | os.PathLike)]
    found = [file for path in paths for file in [path, *sorted(path.rglob("*"))]]
    return [file.absolute() for file in found if file.is_file()]


def _stored(source: Any) -> Any:
    """A source as a manifest holds it: paths, or else a hash."""
    if source is None:
        return None
    if isinstance(source, str | os.PathLike | list | tuple):
        names = source if isinstance(source, list | tuple) else [source]
        return [str(Path(name).expanduser().absolute()) for name in names]
    if not isinstance(source, pd.DataFrame):
        source = pd.DataFrame({"parent": threads.read(source).parents})
    return {"table": digest(int(pd.util.hash_pandas_object(source, index=False).sum()))}
