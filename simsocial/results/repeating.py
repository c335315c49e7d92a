"""Repeating a stored study: its function is called again, with the arguments in its manifest."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from simsocial.errors import InputError, notify
from simsocial.results.manifests import (
    MANIFEST,
    Manifest,
    check_inputs,
    folder_of,
    manifest_in,
    read_manifest,
    why_different,
)
from simsocial.scenario import catalog

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


def repeatable(kind: str) -> Callable[[Callable[Arguments, Answer]], Callable[Arguments, Answer]]:
    """Let a study's function take a stored result of `kind` in place of its first argument.

    Arguments that are given replace the stored ones, and None counts as not given. The function
    is also given `name`, which is the stored study's or its file's.
    """

    def decorate(study: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
        signature = inspect.signature(study)
        names = [p.name for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]

        @functools.wraps(study)
        def repeating(*arguments: Any, **named: Any) -> Any:
            signature.bind(*arguments, **named)
            given = dict(zip(names, arguments, strict=False)) | named
            source = given.pop(names[0], signature.parameters[names[0]].default)
            given = {name: value for name, value in given.items() if value is not None}
            call: Any = study
            manifest = recall(source, kind, network_given="network" in given)
            if manifest is None:
                return call(source, **{"name": name_of(source), **given})
            # A manifest may come from anyone, so it has no say in options such as `allow_code`.
            if not {names[0]} <= manifest["arguments"].keys() <= set(names):
                raise InputError(
                    f"{source}: the manifest's arguments are not those of `{kind}`. "
                    "Restore it as it was written, or upgrade simsocial."
                )
            stored = {"name": manifest["name"], **manifest["arguments"]}
            if given.get("overrides", {}).keys() & {"seed"}:
                stored.pop("seed", None)
            result = call(**stored | given)
            if not any(given[name] not in ({}, stored.get(name)) for name in given.keys() & names):
                _compare(result.outcome(), manifest)
            return result

        return repeating

    return decorate


def _compare(outcome: str, manifest: Manifest) -> None:
    if manifest.get("outcome", outcome) != outcome:
        cause = why_different(manifest)
        notify(f"The repeated study's tables differ from the stored ones: {cause}.")


def name_of(source: Any) -> str:
    """What to call a scenario or an experiment. A `scenario.yaml` takes its folder's name."""
    if not isinstance(source, str | Path):
        return ""
    path = Path(source)
    return path.absolute().parent.name if path.name == catalog.SCENARIO_FILE else path.stem


def stored_at(source: Any, kind: str = "run") -> Path | None:
    """The path of a stored result, if `source` names a folder or a manifest.

    A folder with a scenario in it is a result only to the command that wrote it.
    """
    if not isinstance(source, str | Path):
        return None
    path = catalog.find_kind(source, catalog.kinds_for(kind))
    if path.name == catalog.SCENARIO_FILE != Path(source).name:
        return path.parent if manifest_in(path.parent).get("kind") == kind else None
    return path if path.is_dir() or path.name == MANIFEST else None


def recall(source: Any, kind: str, network_given: bool = False) -> Manifest | None:
    """The manifest of a stored study that can be repeated, or None if `source` is not stored."""
    if (path := stored_at(source, kind)) is None:
        return None
    manifest = read_manifest(path, kind)
    try:
        arguments = dict(manifest.get("arguments") or _arguments_of_first_release(manifest))
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"{path}: the manifest lacks some keys. Restore it as it was written."
        ) from None
    if manifest.get("given_network") and not network_given:
        raise InputError(
            f"{path}: this study's network was given from Python, and is not stored. "
            "Give the folder from Python, with the same `network`."
        )
    check_inputs(manifest)
    return {"name": folder_of(path).resolve().name, **manifest, "arguments": arguments}


def _arguments_of_first_release(manifest: Manifest) -> dict[str, Any]:
    """Version 0.1.0 wrote them at the top of the manifest, each study in its own way."""
    if manifest["kind"] == "variance":
        manifest = manifest | manifest["counts"] | {"metrics": list(manifest["metrics"])}
    if manifest["kind"] == "experiment":  # its effects were plain means
        manifest = manifest | {"experiment": {**manifest["experiment"], "controls": False}}
    names = {
        "experiment": ["experiment"],
        "variance": ["scenario", "worlds", "blocks", "precision", "metrics"],
        "calibrate": ["scenario", "tune", "targets", "replications", "rounds", "seed"],
        "explain": ["scenario", "replications", "seed"],
    }
    return {name: manifest[name] for name in names[manifest["kind"]]}
