"""Opening files, plain or compressed, within limits."""

import abc
import bz2
import codecs
import contextlib
import gzip
import io
import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from simsocial import memory
from simsocial.errors import InputError
from simsocial.tables import formats

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

BLOCK = 2_000_000
"""The characters parsed at a time: few enough for Ctrl-C to be heard."""
LONGEST_ROW = 50_000_000
MOST_SWELLING, FREE_SWELLING = 200, 20_000_000
"""A compressed file may unpack to so many times its size, and so many bytes more."""

_HEAD = 300_000
_READ_ERRORS = (
    EOFError,
    NotImplementedError,
    OSError,
    zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    zipfile.BadZipFile,
)
# Pushshift's dumps need a larger window than zstd allows by default.
_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
_UNPACKERS: dict[str | None, Callable[[Any], Any]] = {
    "gzip": gzip.open,
    "bzip2": bz2.open,
    "xz": lzma.open,
    "zstd": lambda file: zstd.open(file, options=_WINDOW),
    "zip": lambda file: _only_member(zipfile.ZipFile(file), file.name),
}

codecs.register_error("simsocial", lambda error: (formats.UNDECODED, error.end))


class Text(abc.ABC):
    """Text that can be gone through more than once."""

    name: str
    share_read = 0.0

    @abc.abstractmethod
    def blocks(self, size: int | None = None) -> Generator[str, None, None]:
        """Runs of whole lines, of about `size` characters, that each end with a line feed."""

    def lines(self) -> Iterator[str]:
        """Every line."""
        for block in self.blocks():
            yield from lines_of(block)

    def head(self) -> list[str]:
        """The first few hundred thousand characters, as whole lines."""
        with contextlib.closing(self.blocks(_HEAD)) as blocks:
            head = next(blocks, "")
        if not head.strip():
            raise InputError(f"{self.name}: is empty. Check that it is the right file.")
        return lines_of(head)


class File(Text):
    """A user's file, which is unpacked as it is read. Any fault in that is an InputError.

    `format` is what it holds: "text", "json", "xlsx" or another name from `formats`. Text is in
    `encoding`, by default UTF-8. Bytes that are not become `formats.UNDECODED`, so that they
    matter only where they are used. `start` has the first few hundred thousand bytes.
    """

    def __init__(self, path: str | os.PathLike[str], encoding: str | None = None) -> None:
        self.path, self.name, self.encoding = Path(path), str(path), checked_encoding(encoding)
        self._packing: str | None = None
        if self.path.is_dir():
            raise InputError(f"{path}: is a folder. Name the files in it.")
        if self.path.exists() and not self.path.is_file():
            raise InputError(
                f"{path}: is a pipe or device, and can be read only once. Save it to a file."
            )
        with self.open() as file:
            self.start = file.read(_HEAD)
            found = formats.of_bytes(self.start)
            if found == "zip":
                found = formats.of_archive(zipfile.ZipFile(file).namelist())
        if found in _UNPACKERS:
            self._packing = found
            with self.open() as content:
                self.start = content.read(_HEAD)
            inner = formats.of_bytes(self.start)
            if found and inner and inner in (*_UNPACKERS, "parquet"):
                raise InputError(
                    f"{path}: is {formats.called(inner)} within {formats.called(found)}. "
                    "Unpack it first."
                )
            found = inner
        self.format = found or formats.of_text(self.start, self.encoding)

    @contextlib.contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The unpacked bytes, as a stream."""
        try:
            self._file = file = self.path.open("rb")
        except OSError as error:
            raise InputError(
                f"{self.name}: cannot be read ({error.strerror}). Check the path."
            ) from None
        try:
            with file:
                if self._packing is None:
                    yield file
                else:
                    with _UNPACKERS[self._packing](file) as content:
                        yield io.BufferedReader(_Limited(content, file), 2**16)
        except _READ_ERRORS as error:
            raise damaged(self.name, error) from None

    def contents(self, growth: float = 2) -> io.BytesIO:
        """All the unpacked bytes, if `growth` times as many, which parsing takes, fit in memory."""
        whole = io.BytesIO()
        with self.open() as content:
            while whole.write(content.read(BLOCK)):
                needed = growth * whole.tell()
                memory.require(needed, f"Reading {self.name}", "Split it, and use a part.")
        whole.seek(0)
        return whole

    def text(self, growth: float = 2) -> str:
        """All the text, however long its lines. `growth` is as in `contents`."""
        with self._decoded(self.contents(growth)) as text:
            return text.read().replace("\ufeff", "")

    def blocks(self, size: int | None = None) -> Generator[str, None, None]:
        with self.open() as content, self._decoded(content) as text:
            file, size_on_disk = self._file, self.path.stat().st_size
            while block := text.read(size or BLOCK):
                rest = text.readline(LONGEST_ROW)
                if len(rest) == LONGEST_ROW:
                    raise InputError(
                        f"{self.name}: has a line of over {LONGEST_ROW:,} characters. "
                        "Write one row a line."
                    )
                block = (block + rest).replace("\ufeff", "")  # joined files each bring their mark
                self.share_read = file.tell() / size_on_disk
                yield block if block.endswith("\n") else block + "\n"

    @contextlib.contextmanager
    def _decoded(self, content: BinaryIO) -> Iterator[io.TextIOWrapper]:
        try:
            if formats.is_misread(self.start[:200], self.encoding):
                raise UnicodeError
            yield io.TextIOWrapper(content, self.encoding, "simsocial")
        except UnicodeError:
            raise formats.wrong_encoding(self.name, self.start, self.encoding) from None


class _Limited(io.RawIOBase):
    """Unpacked content, which is refused as soon as it outgrows the part of the file behind it."""

    def __init__(self, content: Any, file: BinaryIO, size: int = 0) -> None:
        self.content, self.file, self.size = content, file, size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.size += (size := self.content.readinto(buffer))
        limit_swelling(self.file.name, self.file.tell(), self.size)
        return size


def members(file: BinaryIO) -> dict[str, bytes]:
    """The unpacked files of a zip archive, within the limit on swelling."""
    unpacked, size = {}, 0
    with zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            member.file_size = sys.maxsize  # what an archive says of sizes is not trusted
            with archive.open(member) as content:
                unpacked[member.filename] = _Limited(content, file, size).readall()
            size += len(unpacked[member.filename])
    return unpacked


def limit_swelling(name: str, packed: int, unpacked: int) -> None:
    """Refuse a file that unpacks to more than any real data does."""
    if unpacked > MOST_SWELLING * packed + FREE_SWELLING:
        raise InputError(
            f"{name}: unpacks to over {MOST_SWELLING} times its size, which is the limit. "
            "If you trust it, unpack it or save it as plain CSV first."
        )


def checked_encoding(encoding: str | None) -> str:
    """`encoding`, if Python knows it, or UTF-8 if there is none."""
    try:
        b"a".decode(encoding or "utf-8", "replace")
    except (LookupError, ValueError, TypeError):
        raise InputError(
            f"{encoding!r:.40} is not an encoding. Give one such as utf-8, cp1252 or utf-16."
        ) from None
    return encoding or "utf-8"


def contents(path: str | Path) -> io.BytesIO:
    """A file's bytes, unpacked if it is compressed, for a format that another library parses."""
    return File(path).contents()


def lines_of(block: str) -> list[str]:
    """A block's lines. str.splitlines would also break at form feeds and other controls."""
    return [line + "\n" for line in block.split("\n")[:-1]]


def damaged(name: str, error: Exception) -> InputError:
    """The error for a file that a library could not read to its end."""
    return InputError(f"{name}: is cut short or damaged ({error}). Download or copy it again.")


def _only_member(archive: zipfile.ZipFile, path: str) -> Any:
    names = [
        name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name
    ]
    if len(names) != 1:
        raise InputError(
            f"{path}: is a zip archive that holds {len(names)} files. "
            "Unpack it, and name one of them."
        )
    try:
        return archive.open(names[0])
    except RuntimeError as error:  # a password, or a method that zipfile lacks
        raise InputError(f"{path}: cannot be unpacked ({error}). Unpack it first.") from None
