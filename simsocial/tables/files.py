"""Opening files, plain or compressed, within limits."""

import abc
import codecs
import contextlib
import io
import os
import sys
import zipfile
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from xopen import xopen

from simsocial import memory
from simsocial.errors import InputError
from simsocial.tables import formats

BLOCK = 2_000_000
"""The characters parsed at a time: few enough for Ctrl-C to be heard."""
LONGEST_ROW = 50_000_000
MOST_SWELLING, FREE_SWELLING = 200, 20_000_000
"""A compressed file may unpack to so many times its size, and so many bytes more."""
HEAD = 300_000
"""The bytes by which a file's format and columns are told."""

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
            yield from io.StringIO(block)

    def head(self) -> list[str]:
        """The first few hundred thousand characters, as whole lines."""
        with contextlib.closing(self.blocks(HEAD)) as blocks:
            head = next(blocks, "")
        if not head.strip():
            raise InputError(f"{self.name}: is empty. Check that it is the right file.")
        return list(io.StringIO(head))


class File(Text):
    """A user's file, which is unpacked as it is read. Any fault in that is an InputError.

    `format` is what it holds: "text", "json", "xlsx" or another name from `formats`. Text is in
    `encoding`, by default UTF-8. Bytes that are not become `formats.UNDECODED`, so that they
    matter only where they are used. `start` has the first few hundred thousand bytes.
    """

    def __init__(self, path: str | os.PathLike[str], encoding: str | None = None) -> None:
        self.path, self.name, self.encoding = Path(path), str(path), checked_encoding(encoding)
        self._is_zipped = False
        if self.path.is_dir():
            raise InputError(f"{path}: is a folder. Name the files in it.")
        if self.path.exists() and not self.path.is_file():
            raise InputError(
                f"{path}: is a pipe or device, and can be read only once. Save it to a file."
            )
        with self.open() as content:
            self.start = content.read(HEAD)
            self.format, is_packed = formats.of(self.start, self.encoding), not content.seekable()
            if self.format == "zip" and not is_packed:
                self.format = formats.of_archive(zipfile.ZipFile(content).namelist())
        if self.format == "zip" and not is_packed:
            self._is_zipped = is_packed = True
            with self.open() as content:
                self.start = content.read(HEAD)
            self.format = formats.of(self.start, self.encoding)
        if is_packed and self.format in ("gzip", "zip", "parquet"):
            called = formats.called(self.format)
            raise InputError(f"{path}: is {called} within a compressed file. Unpack it first.")

    @contextlib.contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The unpacked bytes, as a stream."""
        try:
            self._file = file = self.path.open("rb")
        except OSError as error:
            raise InputError(
                f"{self.name}: cannot be read ({error.strerror}). Check the path."
            ) from None
        vars(file.raw)["name"] = ""  # or xopen would trust the name above the content
        try:
            with file, self._member() if self._is_zipped else xopen(file, "rb", threads=0) as inner:
                yield file if inner is file else io.BufferedReader(_Limited(inner, self), 2**16)
        except (OSError, NotImplementedError, zipfile.BadZipFile) as error:
            raise damaged(self.name, error) from None

    def _member(self) -> Any:
        """The one file in a zip archive."""
        archive = zipfile.ZipFile(self._file)
        names = [name for name in archive.namelist() if name[-1:] != "/" and "__MACOSX" not in name]
        if len(names) != 1:
            raise InputError(
                f"{self.name}: is a zip archive that holds {len(names)} files. "
                "Unpack it, and name one of them."
            )
        try:
            return archive.open(names[0])
        except RuntimeError as error:  # a password, or a method that zipfile lacks
            raise InputError(f"{self.name}: cannot be unpacked ({error}). Unpack it.") from None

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
        text = io.TextIOWrapper(self.contents(growth), self.encoding, "simsocial")
        return text.read().replace("\ufeff", "")

    def blocks(self, size: int | None = None) -> Generator[str, None, None]:
        with self.open() as content, io.TextIOWrapper(content, self.encoding, "simsocial") as text:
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


class _Limited(io.RawIOBase):
    """Unpacked content, which is refused as soon as it outgrows the part of the file behind it."""

    def __init__(self, content: Any, file: File, size: int = 0) -> None:
        self.content, self.name, self.packed, self.size = content, file.name, file._file, size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            self.size += (size := self.content.readinto(buffer))
        except Exception as error:  # each kind of compression has errors of its own
            raise damaged(self.name, error) from None
        limit_swelling(self.name, self.packed.tell(), self.size)
        return size


def members(file: File) -> dict[str, bytes]:
    """The unpacked files of a zip archive, within the limit on swelling."""
    unpacked, size = {}, 0
    with file.open() as packed, zipfile.ZipFile(packed) as archive:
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


def damaged(name: str, error: Exception) -> InputError:
    """The error for a file that a library could not read to its end."""
    return InputError(f"{name}: is cut short or damaged ({error}). Download or copy it again.")
