"""A run on disk: its tables and its manifest, from which it can be opened or repeated."""

from __future__ import annotations

import functools
import hashlib
import itertools
import os
import shutil
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import pandas as pd

import simsocial
from simsocial import networks
from simsocial.errors import InputError
from simsocial.progress import Progress, silent
from simsocial.results.folders import Output
from simsocial.results.hashes import file_hash, network_hash
from simsocial.results.manifests import (
    Manifest,
    check_inputs,
    folder_of,
    read_manifest,
    why_different,
)
from simsocial.scenario import Scenario, load_scenario
from simsocial.sources import own_files
from simsocial.streams import Seeds

if TYPE_CHECKING:
    from simsocial.site import Run

Location = str | os.PathLike[str]

_LOGS = ("votes", "comments")
_ALWAYS = ("stories", "comparison", *_LOGS)
_KEYS = (
    "name",
    "scenario",
    "seed",
    "seeds",
    "engine",
    "users",
    "given_network",
    "outcome",
    "files",
    "inputs",
)


@dataclass(frozen=True)
class Recipe:
    """All that decides a run's tables."""

    name: str
    scenario: Scenario
    seed: int | Seeds
    engine: str = "compiled"
    given_network: str | None = None
    """The hash of a network that was given from Python, in place of the scenario's."""

    @classmethod
    def of(cls, run: Run, name: str) -> Recipe:
        if run.stopped_at is not None:
            raise InputError(
                f"This run had reached only hour {run.stopped_at:g} of {run.scenario.end:g}, so "
                "its counts are not final and it cannot be repeated. Run it to its end."
            )
        for file in run.edited_files:
            raise InputError(
                f"{file} has changed since this run read it, so the run would be stored under "
                "the wrong version of it. Simulate it again, and save that."
            )
        seed = run.seeds if run.seed is None else run.seed
        return cls(name, run.scenario, seed, run.engine, _given_network(run))

    @classmethod
    def from_manifest(cls, manifest: Manifest) -> Recipe:
        seed = Seeds(**manifest["seeds"]) if manifest["seed"] is None else manifest["seed"]
        scenario = load_scenario(manifest["scenario"])
        return cls(manifest["name"], scenario, seed, manifest["engine"], manifest["given_network"])

    def output(self, out: Location | None, logs: str) -> Output:
        """The folder for this run, whose logs are to `keep`, to `stream`, or `none`."""
        seed, seeds = self.seeds()
        scenario = self.scenario if seed is None else self.scenario.with_values({"seed": seed})
        settings = {
            "scenario": scenario.to_data(),
            "seed": seed,
            "seeds": seeds._asdict(),
            "engine": self.engine,
            "logs": logs,
            "given_network": self.given_network,
        }
        output = Output(out, "run", self.name, settings, files_read(scenario))
        output.manifest["name"] = self.name
        return output

    def seeds(self) -> tuple[int | None, Seeds]:
        """The run's one seed, if it has one, and its three."""
        return (
            (None, self.seed) if isinstance(self.seed, Seeds) else (self.seed, Seeds.of(self.seed))
        )

    def simulate(self, network: Any = None, **options: Any) -> Run:
        """Make the run. `options` go to `simulate`."""
        if self.given_network and network is None:
            raise InputError(
                "This run's network was given from Python, and is not stored. "
                "Give it again, as in simsocial.repeat_run(folder, network=graph)."
            )
        return simsocial.simulate(self.scenario, self.seed, self.engine, network=network, **options)


def files_read(scenario: Scenario) -> list[Path]:
    """The files that a scenario names, and those of the user's that its code imports."""
    files = (own_files(file) if file.suffix == ".py" else [file] for file in scenario.files())
    return list(dict.fromkeys(itertools.chain(*files)))


def write_tables(run: Run, folder: Path, manifest: Manifest) -> None:
    """Write a run's tables, unless they were streamed there, and add its outcome to `manifest`."""
    manifest |= {"users": run.network.users, "outcome": outcome(run)}
    for name, table in {"stories": run.stories, **run.logs}.items():
        path = folder / f"{name}.parquet"
        if isinstance(table, pd.DataFrame):
            table.to_parquet(path, index=False)
        elif table is not None and not path.exists():
            shutil.copyfile(table, path)


def outcome(run: Run) -> str:
    """A hash of every story's counts, which does not depend on the library that stores them."""
    counts = run.stories[["views", "votes", "comments"]].to_numpy("<i8")
    return hashlib.sha256(counts.tobytes()).hexdigest()


def _given_network(run: Run) -> str | None:
    """The hash of a run's network, if it is not the one that its scenario makes."""
    if isinstance(run.network, _StoredNetwork):
        return run.network.recipe.given_network
    own = networks.build(run.scenario.network, run.scenario.users.count, run.seeds.network)
    return None if network_hash(own) == (given := network_hash(run.network)) else given


class _StoredNetwork:
    """Stands for a stored run's `Network`, which is made again when more than its size is asked."""

    def __init__(self, recipe: Recipe, manifest: Manifest) -> None:
        self.recipe, self.users, self._manifest = recipe, manifest["users"], manifest

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._network, name)

    @functools.cached_property
    def _network(self) -> networks.Network:
        if self.recipe.given_network:
            raise InputError("This run's network was given from Python, and is not stored.")
        check_inputs(self._manifest)
        scenario, (_, seeds) = self.recipe.scenario, self.recipe.seeds()
        return networks.build(scenario.network, scenario.users.count, seeds.network)


def read_run_manifest(path: Location) -> Manifest:
    """The manifest of a stored run, given its folder or the file."""
    manifest = read_manifest(path, "run")
    if missing := [key for key in _KEYS if key not in manifest]:
        raise InputError(
            f"{path}: the manifest has no `{missing[0]}`. Restore it as it was written."
        )
    return manifest


def open_run(path: Location) -> Run:
    """A stored run, given its folder. Its votes and comments are read when they are first used."""
    manifest = read_run_manifest(path)
    recipe = Recipe.from_manifest(manifest)
    folder = folder_of(path).absolute()
    logs: dict[str, Any] = {name: folder / f"{name}.parquet" for name in _LOGS}
    if not all(log.exists() for log in logs.values()):  # left out, or deleted to save room
        logs = dict.fromkeys(_LOGS)
    for name in manifest["files"]:  # the tables that rules keep
        table = folder / Path(name).name
        if table.suffix == ".parquet" and table.stem not in _ALWAYS and table.exists():
            logs[table.stem] = table
    for table in [folder / "stories.parquet", *filter(None, logs.values())]:
        if file_hash(table) != manifest["files"].get(table.name):
            raise InputError(f"{table} has changed since it was written. Repeat the run.")
    seed, seeds = recipe.seeds()
    return simsocial.Run(
        scenario=recipe.scenario,
        seed=seed,
        seeds=seeds,
        engine=recipe.engine,
        network=cast(networks.Network, _StoredNetwork(recipe, manifest)),
        stories=pd.read_parquet(folder / "stories.parquet"),
        logs=logs,
    )


def repeat_run(
    path: Location,
    *,
    network: Any = None,
    allow_code: bool = False,
    logs: bool | Location = True,
    progress: Progress = silent,
) -> Run:
    """Simulate a stored run again, from its manifest alone. Changed input files are refused.

    It warns if the new run ends differently. Give `network` if the first run was given one.
    """
    manifest = read_run_manifest(path)
    check_inputs(manifest)
    recipe = Recipe.from_manifest(manifest)
    run = recipe.simulate(network, allow_code=allow_code, logs=logs, progress=progress)
    if network is not None and _given_network(run) != recipe.given_network:
        raise InputError("This is not the network that the stored run had. Give the same one.")
    if difference := difference_from(manifest, run):
        warnings.warn(difference, stacklevel=2)
    return run


def difference_from(manifest: Manifest, run: Run) -> str | None:
    """A sentence on how a repeated run differs from the stored one, or None if it does not."""
    if outcome(run) == manifest["outcome"]:
        return None
    return f"The repeated run ends differently from the stored one: {why_different(manifest)}."
