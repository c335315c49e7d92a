"""The bundled scenarios and experiments, found by name."""

import os
from pathlib import Path

from simsocial.errors import InputError
from simsocial.scenario.mistakes import suggest
from simsocial.scenario.units import absolute

JSON_SCHEMA = Path(__file__).with_name("scenario.schema.json")
"""The keys of a scenario file, for editors."""

_IN_WHEEL = Path(__file__).with_name("bundled")
_FOLDER = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[2] / "scenarios"


def bundled(experiment: bool = False) -> dict[str, Path]:
    """The files of the bundled scenarios, or of the bundled experiments, by name."""
    folder = _FOLDER / "experiments" if experiment else _FOLDER
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def find(source: str | Path, folder: Path | None = None, experiment: bool = False) -> Path:
    """The file that a bundled name stands for, or else that path, taken from `folder` if given.

    A name wins over a file or folder of the same name, such as an earlier run's results.
    """
    names = bundled(experiment)
    if isinstance(source, str) and source in names:
        return names[source]
    path = absolute(source, folder) if folder or str(source).startswith("~") else Path(source)
    if os.path.exists(path):  # noqa: PTH110 (Path's raises on a name that is too long)
        return path
    what = "experiment" if experiment else "scenario"
    if source in bundled(not experiment):
        other, command = ("a scenario", "run") if experiment else ("an experiment", "experiment")
        raise InputError(f"{source} is {other}. Use `simsocial {command} {source}`.")
    nearby = [file.name for file in path.parent.glob("*.y*ml")]
    raise InputError(
        f"there is no bundled {what} {str(source)!r:.200} and no file {path!s:.200}. "
        + suggest(path.name, [*names, *sorted(nearby)[:20]], "choices")
    )
