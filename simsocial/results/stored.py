"""Any command's result, opened from its folder."""

import functools
import html
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from simsocial.errors import InputError
from simsocial.results.hashes import file_hash
from simsocial.results.manifests import REPORT, Manifest, folder_of, is_inside, read_manifest
from simsocial.results.result import Result

_LABELS = ["arm"]  # the columns to read as text, where a manifest does not list them
_GUARDED = r"^'(?=\s*[=+\-@]|[\t\r])"  # what `write_csv` puts before text that looks like a formula


def open_result(path: str | os.PathLike[str]) -> "StoredResult":
    """The findings, cautions and tables in a folder that any command wrote. No code is run."""
    manifest = read_manifest(path)
    if "files" not in manifest:
        raise InputError(f"{path}: the manifest lists no files. Restore it as it was written.")
    folder = folder_of(path)
    name = manifest.get("name", folder.resolve().name)
    return StoredResult(manifest, folder.absolute(), name=name, path=folder)


@dataclass(frozen=True, eq=False, repr=False)
class StoredResult(Result):
    """A result as it was stored. Its tables are read when they are first used."""

    manifest: Manifest
    _folder: Path

    @property
    def title(self) -> str:
        return self._said.get("title") or f"simsocial {self.manifest['kind']}: {self.name}"

    @property
    def subtitle(self) -> str:
        return self._said.get("subtitle", "")

    @property
    def findings(self) -> list[str]:
        return self._said.get("findings", [])

    @property
    def cautions(self) -> list[str]:
        changed = [
            f"`{name}` has been {'edited' if file.exists() else 'deleted'} since it was written."
            for name, file in self._files.items()
            if not file.is_file() or file_hash(file) != self.manifest["files"][name]
        ]
        return [*changed, *self._said.get("cautions", [])]

    @property
    def summary(self) -> pd.DataFrame:
        return pd.DataFrame(self._said.get("summary", []))

    @functools.cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables: dict[str, pd.DataFrame] = {}
        for name, file in sorted(self._files.items(), reverse=True):  # Parquet before its CSV copy
            stem = name.removesuffix(file.suffix)
            if file.suffix in (".csv", ".parquet") and file.is_file() and stem not in tables:
                tables[stem] = self._read(file, stem)
        return dict(sorted(tables.items()))

    @property
    def texts(self) -> dict[str, str]:
        return {
            name: file.read_text(encoding="utf-8")
            for name, file in self._files.items()
            if file.suffix in (".yaml", ".json", ".txt") and file.is_file()
        }

    def details(self) -> dict[str, Any]:
        return {"kind": self.manifest["kind"], "files": list(self._files), "summary": self.summary}

    @property
    def _files(self) -> dict[str, Path]:
        return {name: self._folder / name for name in self.manifest["files"] if is_inside(name)}

    def _read(self, file: Path, name: str) -> pd.DataFrame:
        texts = self._said.get("text_columns", {}).get(name, _LABELS)
        try:
            if file.suffix == ".parquet":
                return pd.read_parquet(file)
            table = pd.read_csv(
                file,
                dtype=dict.fromkeys(texts, str),
                keep_default_na=False,
                na_values=[""],
            )
        except pd.errors.EmptyDataError:
            return pd.DataFrame()
        except ValueError as error:
            raise InputError(f"{file} cannot be read: {error}. Restore it.") from None
        return table.replace(_GUARDED, "", regex=True)

    @functools.cached_property
    def _said(self) -> dict[str, Any]:
        """The sentences: from the manifest where it has them, and otherwise from the report."""
        if "result" in self.manifest:
            return self.manifest["result"]
        report = self._folder / REPORT
        if report.is_file():
            return _top_of(report.read_text(encoding="utf-8"))
        return self.manifest.get("comparison", {})


def _top_of(page: str) -> dict[str, Any]:
    """The title and the sentences of a report. All text in it is escaped, so tags are ours."""

    def texts(pattern: str, within: str) -> list[str]:
        found = re.findall(pattern, within, re.DOTALL)
        return [html.unescape(re.sub("</?code>", "`", text)) for text in found]

    def items(name: str) -> list[str]:
        block = re.search(f'<div class="{name}">(.*?)</div>', page, re.DOTALL)
        return texts("<li>(.*?)</li>", block[1] if block else "")

    return {
        "title": "".join(texts("<h1>(.*?)</h1>", page)),
        "subtitle": "".join(texts('<p class="subtitle">(.*?)</p>', page)),
        "findings": items("findings"),
        "cautions": items("cautions"),
    }
