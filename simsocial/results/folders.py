"""Stored results: folders that appear whole or not at all, and never replace a different result.

output = Output(out, "run", name, settings={...}, inputs=[path])   # refuses a taken folder now
with output.writing() as folder:                                   # a hidden folder beside it
    table.to_parquet(folder / "table.parquet")
output.path                                                        # where the result now is
"""

import contextlib
import errno
import itertools
import json
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import simsocial
from simsocial.errors import InputError, notify
from simsocial.results.hashes import digest, file_hash
from simsocial.results.json_text import to_json
from simsocial.results.manifests import (
    FORMAT,
    MANIFEST,
    REPORT,
    Manifest,
    is_inside,
    manifest_in,
    versions,
)

_unfinished: set[Path] = set()


class Output:
    """The folder that one result will be written to.

    Make it before the work starts, so that a folder that is taken or cannot be written is refused
    at once. `kind` is the command, such as "fit threads". `settings` is all that decides the
    result, and stands at the top level of the manifest; `inputs` are the files that it is made
    from, which are hashed now, or a mapping of those already read to the hashes that they had then.
    With no `out`, the folder is `results/<name>-<a hash of those>`.

    `supersedes` is given the manifest of another result found there, and says whether this one
    holds all of it and so may take its place, as a study with more replications does.
    """

    def __init__(
        self,
        out: str | os.PathLike[str] | None,
        kind: str,
        name: str,
        settings: Mapping[str, Any],
        inputs: Iterable[str | os.PathLike[str]] = (),
        supersedes: Callable[[Manifest], bool] = lambda found: False,
    ) -> None:
        settings = json.loads(to_json(settings))
        self._unread: dict[str, Any] = {}
        if not isinstance(inputs, Mapping):
            self._unread = {str(Path(path).resolve()): _stamp(path) for path in inputs}
            inputs = {path: file_hash(path) for path in self._unread}
        hashes = {str(Path(path).resolve()): value for path, value in inputs.items()}
        self.id = digest([kind, simsocial.__version__, settings, sorted(hashes.values())])
        self.manifest: Manifest = {
            "format": FORMAT,
            "kind": kind,
            "id": self.id,
            **settings,
            "inputs": hashes,
            "versions": versions(),
        }
        self.path = Path("results", f"{slug(name)}-{self.id[:8]}") if out is None else Path(out)
        self._chosen = out is not None
        self._supersedes = supersedes
        self._check()

    @contextlib.contextmanager
    def writing(self) -> Iterator[Path]:
        """A hidden folder to write the files in. It becomes the result if the block ends well.

        Writing the same result again changes nothing, but for restoring files that were deleted.
        Results are told apart by their files, the report aside, so keep timings out of those.
        """
        draft = self._hidden("partial")
        _unfinished.add(draft)
        try:
            draft.mkdir(parents=True)
            yield draft
            self._seal(draft)
            self._publish(draft)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
            _unfinished.discard(draft)

    def _check(self) -> None:
        target = self.path.resolve()
        if target == Path.cwd() or os.path.ismount(target):
            raise InputError(
                f"{self.path}: a result needs a folder of its own. "
                f"Name one inside it, such as --out {self.path / 'result'}."
            )
        parent = next(folder for folder in target.parents if folder.exists())
        if not (parent.is_dir() and os.access(parent, os.W_OK)):
            raise InputError(f"{self.path}: cannot write in {parent}. Give --out another folder.")
        if self._chosen and target.exists() and (target.is_file() or any(target.iterdir())):
            found = manifest_in(target)
            if not found or not (found.get("id") == self.id or self._supersedes(found)):
                holds = "a different result" if found else "something that is not a result"
                raise InputError(
                    f"{self.path} already holds {holds}. Give --out another folder, or remove it."
                )

    def _hidden(self, state: str) -> Path:
        target = self.path.resolve()
        return target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.{state}")

    def _seal(self, draft: Path) -> None:
        self.manifest["created"] = datetime.now(UTC).isoformat(timespec="seconds")
        self.manifest["files"] = {
            name: file_hash(draft / name) for name in _files(draft) if name != REPORT
        }
        self.manifest["report"] = file_hash(draft / REPORT) if (draft / REPORT).exists() else None
        for path, stamp in self._unread.items():
            if (
                _stamp(path) not in (stamp, None)
                and file_hash(path) != self.manifest["inputs"][path]
            ):
                self.manifest["inputs"][path] = None  # which of the two was read is not known
                notify(f"{path} changed while this result was made, so it cannot be repeated.")
        self.manifest["checksum"] = _checksum(self.manifest)
        (draft / MANIFEST).write_text(to_json(self.manifest) + "\n", encoding="utf-8")
        # Some file systems only say that they are full, or only keep the bytes, when made to.
        for name in _files(draft):
            with (draft / name).open("rb+") as file:
                os.fsync(file.fileno())

    def _publish(self, draft: Path) -> None:
        """Take the folder, or else the first free one beside it: finished work is never dropped."""
        wanted = self.path
        for attempt in itertools.count(2):
            if self._take(draft, self.path.resolve()):
                break
            self.path = wanted.with_name(f"{wanted.name}-{attempt}")
        if self._chosen and self.path != wanted:
            raise InputError(
                f"{wanted} holds a different result, which was left as it is. "
                f"The new one is in {self.path}."
            )

    def _take(self, draft: Path, target: Path) -> bool:
        if _rename(draft, target):
            return True
        found = manifest_in(target)
        if found and found.get("id") == self.id:
            return self._restore(draft, target, found)
        return bool(found) and self._supersedes(found) and self._replace(draft, target, found)

    def _restore(self, draft: Path, target: Path, found: Manifest) -> bool:
        if found.get("files") != self.manifest["files"]:
            return False
        for name in _files(draft):
            if not os.path.lexists(target / name):
                _move(draft / name, target / name)
            elif name in found["files"] and not _as_written(target, name, found):
                notify(
                    f"{self.path / name} has been edited, and is left as it is. "
                    "Move it away, and the same command restores the original."
                )
        return True

    def _replace(self, draft: Path, target: Path, found: Manifest) -> bool:
        """File by file, and the manifest last, so that all else in the folder stays as it is."""
        new = _files(draft)
        names = {*new, REPORT, *found.get("files", ())} - {MANIFEST}
        for name in [*sorted(name for name in names if is_inside(name)), MANIFEST]:
            if os.path.lexists(target / name) and not _as_written(target, name, found):
                kept = _set_aside(target / name)
                notify(f"{self.path / name} had changes of yours, and is kept as {kept.name}.")
            if name in new:
                _move(draft / name, target / name)
            else:
                (target / name).unlink(missing_ok=True)  # an old report, say, would mislead
        return True


def _as_written(folder: Path, name: str, manifest: Manifest) -> bool:
    """Whether a file of a stored result is still just what simsocial wrote."""
    file = folder / name
    if file.is_symlink() or not file.is_file():
        return False
    if name == MANIFEST:
        return manifest.get("checksum") == _checksum(manifest)
    return file_hash(file) == {**manifest.get("files", {}), REPORT: manifest.get("report")}.get(
        name
    )


def _checksum(manifest: Manifest) -> str:
    return digest({key: value for key, value in manifest.items() if key != "checksum"})


def _set_aside(file: Path) -> Path:
    marks = itertools.chain(["edited"], (f"edited-{number}" for number in itertools.count(2)))
    names = (file.with_name(f"{file.stem}.{mark}{file.suffix}") for mark in marks)
    return file.rename(next(name for name in names if not os.path.lexists(name)))


def _move(file: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    file.replace(target)


def _rename(folder: Path, target: Path) -> bool:
    """Rename a folder unless the target holds anything. Of two that try at once, one succeeds."""
    try:
        with contextlib.suppress(OSError):
            target.rmdir()  # Windows will not rename onto even an empty folder
        folder.rename(target)
    except OSError as error:
        if error.errno in (errno.ENOTEMPTY, errno.EEXIST, errno.ENOTDIR, errno.ENOENT):
            if error.errno == errno.ENOENT and not target.exists():
                raise
            return False
        raise
    return True


def _stamp(path: str | os.PathLike[str]) -> tuple[int, ...] | None:
    """What changes whenever a file does, and is far quicker to get than its hash."""
    with contextlib.suppress(OSError):
        status = Path(path).stat()
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return None


def _files(folder: Path) -> list[str]:
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def discard_unfinished() -> None:
    """Remove this process's half-written folders, when it must end without unwinding."""
    for draft in list(_unfinished):
        shutil.rmtree(draft, ignore_errors=True)


def slug(name: object) -> str:
    """A name from a user's file, made safe to be part of a file name."""
    return re.sub(r"[\W_]+", "-", str(name))[:60].strip("-") or "result"
