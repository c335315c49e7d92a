"""A result's manifest: what made it, from which inputs, and the files that it holds."""

import json
import os
import platform
from importlib import metadata
from pathlib import Path
from typing import Any

import simsocial
from simsocial.errors import InputError
from simsocial.results.hashes import file_hash

FORMAT = 1
MANIFEST = "manifest.json"
REPORT = "report.html"
_MAPPINGS = {"arguments", "files", "inputs", "result", "versions"}
_LIBRARIES = ("numpy", "numba", "scipy", "pandas", "pyarrow", "mesa", "simpy", "networkx")

Manifest = dict[str, Any]


def read_manifest(path: str | os.PathLike[str], kind: str | None = None) -> Manifest:
    """The manifest of a stored result, given its folder or the file. It must be of `kind`."""
    file = Path(path, MANIFEST) if Path(path).is_dir() else Path(path)
    fix = "Name a folder that simsocial wrote."
    try:
        manifest = json.loads(file.read_bytes())
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. {fix}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is not a manifest: {error}. {fix}") from None
    if not isinstance(manifest, dict) or not {"format", "kind"} <= manifest.keys():
        raise InputError(f"{file} is not a manifest: it has no format and kind. {fix}")
    if manifest["format"] != FORMAT:
        raise InputError(
            f"{file} has format {manifest['format']!r}, and this simsocial reads format {FORMAT}. "
            "Upgrade simsocial."
        )
    for key in _MAPPINGS & manifest.keys():
        if not isinstance(manifest[key], dict):
            raise InputError(f"{file}: `{key}` is not a mapping. Restore it as it was written.")
    if kind not in (None, manifest["kind"]):
        raise InputError(f"{file} is from `simsocial {manifest['kind']}`, not `simsocial {kind}`.")
    return manifest


def manifest_in(folder: Path) -> Manifest:
    """A folder's manifest, which is empty if the folder is not a result."""
    try:
        return read_manifest(folder)
    except InputError:
        return {}


def folder_of(path: str | os.PathLike[str]) -> Path:
    """A result's folder, given that or its manifest."""
    return Path(path) if Path(path).is_dir() else Path(path).parent


def is_inside(name: str) -> bool:
    """Whether a file that a manifest lists lies in its folder. A manifest may come from anyone."""
    return not (Path(name).anchor or ".." in Path(name).parts)


def check_inputs(manifest: Manifest) -> None:
    """Refuse to go on if a file that a result was made from is missing or has changed."""
    for path, expected in manifest.get("inputs", {}).items():
        if expected is None:
            raise InputError(
                f"{path} changed while the result was being made, so it cannot be repeated."
            )
        if file_hash(path) != expected:
            raise InputError(
                f"{path} has changed since the result was made, so the result cannot be repeated. "
                f"Restore the file whose SHA-256 is {expected}."
            )


def why_different(manifest: Manifest) -> str:
    """What may have made a repeat end differently from the stored result."""
    changed = [
        f"{name} was {before} and is {now}"
        for name, now in versions().items()
        if (before := manifest.get("versions", {}).get(name)) != now
    ]
    return "; ".join(changed) or "no version has changed, so code has been edited"


def versions() -> dict[str, str]:
    """The versions of simsocial, Python and the libraries on which results depend."""
    own = {"simsocial": simsocial.__version__, "python": platform.python_version()}
    return own | {library: metadata.version(library) for library in _LIBRARIES}
