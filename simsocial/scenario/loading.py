"""From a name, a file or a mapping, and overrides, to a scenario."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from simsocial.errors import InputError
from simsocial.scenario import catalog
from simsocial.scenario.documents import MOST_BYTES, read_document, read_value
from simsocial.scenario.keys import Where
from simsocial.scenario.mistakes import refusal
from simsocial.scenario.schema import Scenario
from simsocial.scenario.settings import Layer, overlay
from simsocial.scenario.workload import Workload, check_workload

MOST_EXTENDS = 32

_DEFAULTS = Scenario()


def load_scenario(
    source: str | Path | Scenario | Mapping[str, Any], overrides: Mapping[str, Any] | None = None
) -> Scenario:
    """Load a scenario by its bundled name, from a YAML file, or from a mapping of the same keys.

    `overrides` maps dotted keys to values, as in `{"time.duration": "30d"}`. A key that is given
    nowhere has its default. Bad input raises an InputError that names the file, line and fix.
    """
    if isinstance(source, Scenario):
        return with_layers(source, [Layer(overrides)]) if overrides else source
    return with_layers(_DEFAULTS, [*layers_of(source), Layer(overrides or {})])


def layers_of(source: Any) -> list[Layer]:
    """The values of a name, a file or a mapping, after those of all that it extends."""
    if isinstance(source, Mapping):
        return _layers(source, lambda key: "", [])
    if isinstance(source, str | Path):
        return _file_layers(catalog.find(source), [])
    raise InputError(f"{source!r:.60} is not a scenario. Give a name, a path or a mapping.")


def with_layers(base: Scenario, layers: Sequence[Layer]) -> Scenario:
    """`base` with some layers laid over it, unless validating that would take too long."""
    sizes = [Workload.of(layer.values) for layer in layers]
    largest = layers[sizes.index(max(sizes))]
    check_workload([inherited(base).plus(*sizes)], largest.where(()))
    return overlay(base, layers)


def inherited(base: Scenario) -> Workload:
    """What a scenario adds to the work of validating each one that is made from it."""
    return Workload.of(base.__dict__)._replace(
        settings=Workload.of({"changes": base.changes}).settings
    )


def parse_settings(settings: Iterable[str] | None, option: str = "--set") -> dict[str, Any]:
    """Overrides, from `KEY=VALUE` as on the command line. Each value is read as YAML."""
    overrides = {}
    for setting in settings or ():
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not (key and equals and text):
            raise InputError(
                f"{option} {setting!r:.80}: write KEY=VALUE, as in --set time.duration=30d."
            )
        overrides[key] = text if key == "description" else read_value(text, f"{option} {key:.80}")
    return overrides


def _file_layers(path: Path, descendants: list[Path]) -> list[Layer]:
    document = read_document(path)
    if "base" in document.data and "extends" not in document.data:
        raise InputError(
            f"{document.where(('base',))}: `base` belongs in an experiment. Run the file with "
            "`simsocial experiment`, or write `extends` if it is a scenario."
        )
    return _layers(document.data, document.where, [*descendants, path])


def _layers(values: Mapping[str, Any], where: Where, files: list[Path]) -> list[Layer]:
    """The layers of what `values` extends, and then its own. `files` led here, in that order."""
    own = dict(values)
    if (name := own.pop("extends", None)) is None:
        return [Layer(own, where)]
    try:
        parent = _parent(name, files)
    except InputError as error:
        raise refusal(where(("extends",)), "extends", error) from None
    own.setdefault("description", "")  # the parent's describes the parent
    return [*_file_layers(parent, files), Layer(own, where)]


def _parent(name: Any, files: list[Path]) -> Path:
    if not isinstance(name, str | Path):
        raise InputError(f"{name!r:.60} will not do here. Write one bundled name or path.")
    parent = catalog.find(name, files[-1].parent if files else None)
    if any(parent.samefile(file) for file in files):
        circle = " -> ".join(file.name for file in [*files, parent])
        raise InputError(f"these files extend one another in a circle: {circle}. Break it.")
    if len(files) >= MOST_EXTENDS:
        raise InputError(f"over {MOST_EXTENDS} files extend one another. Merge some of them.")
    if files and sum(file.stat().st_size for file in [*files, parent]) > MOST_BYTES:
        raise InputError(f"together these files have over {MOST_BYTES:,} bytes. Shorten them.")
    return parent
