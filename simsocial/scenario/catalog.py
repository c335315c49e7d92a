"""The bundled scenarios, experiments and searches, found by name."""

import os
from collections.abc import Sequence
from pathlib import Path

from simsocial.errors import InputError
from simsocial.scenario.mistakes import suggest
from simsocial.scenario.units import absolute

JSON_SCHEMA = Path(__file__).with_name("scenario.schema.json")
"""The keys of a scenario file, for editors."""

SCENARIO_FILE = "scenario.yaml"
"""The scenario in the folder of a fit or a calibration."""

_IN_WHEEL = Path(__file__).with_name("bundled")
_FOLDER = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[2] / "scenarios"

KINDS = {
    "scenario": ("", "a scenario", "run"),
    "experiment": ("experiments", "an experiment", "experiment"),
    "search": ("searches", "a search", "search"),
}
"""For each kind of bundled file: its folder, what a sentence calls one, and its command."""


def of_kind(kind: str) -> dict[str, Path]:
    """The bundled files of one of the `KINDS`, by name."""
    return {path.stem: path for path in sorted((_FOLDER / KINDS[kind][0]).glob("*.yaml"))}


def kind_of(name: object) -> str | None:
    """The kind of the bundled file of this name, if there is one."""
    return next((kind for kind in KINDS if name in of_kind(kind)), None)


def bundled(experiment: bool = False) -> dict[str, Path]:
    """The files of the bundled scenarios, or of the bundled experiments, by name."""
    return of_kind("experiment" if experiment else "scenario")


def find(source: str | Path, folder: Path | None = None, experiment: bool = False) -> Path:
    """`find_kind`, for a scenario or an experiment."""
    return find_kind(source, ["experiment" if experiment else "scenario"], folder)


def find_kind(source: str | Path, kinds: Sequence[str], folder: Path | None = None) -> Path:
    """The file that a bundled name stands for, or else that path, taken from `folder` if given.

    A name wins over a file or folder of the same name, such as an earlier run's results.
    Where a scenario will do, a folder stands for the `scenario.yaml` in it.
    """
    names = {name: path for kind in kinds for name, path in of_kind(kind).items()}
    if isinstance(source, str) and source in names:
        return names[source]
    path = absolute(source, folder) if folder or str(source).startswith("~") else Path(source)
    if os.path.exists(path):  # noqa: PTH110 (Path's raises on a name that is too long)
        inside = path / SCENARIO_FILE
        return inside if "scenario" in kinds and inside.is_file() else path
    if kind := kind_of(source):
        _, other, command = KINDS[kind]
        hint = ", or give `--change`" if (kind, kinds[0]) == ("scenario", "experiment") else ""
        raise InputError(f"{source} is {other}. Use `simsocial {command} {source}`{hint}.")
    nearby = [file.name for file in path.parent.glob("*.y*ml")]
    raise InputError(
        f"there is no bundled {kinds[0]} {str(source)!r:.200} and no file {path!s:.200}. "
        + suggest(path.name, [*names, *sorted(nearby)[:20]], "choices")
    )


def kinds_for(command: str) -> list[str]:
    """The kinds of bundled file that a command takes."""
    return {"experiment": ["experiment"], "search": ["search", "scenario"]}.get(
        command, ["scenario"]
    )
