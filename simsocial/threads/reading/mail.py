"""Mail as threads: each message answers the one that its headers name."""

import email.parser
import email.utils
import functools
import io
import mailbox
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from email.message import Message
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from simsocial import tables
from simsocial.errors import InputError
from simsocial.progress import Progress
from simsocial.tables.formats import UNDECODED
from simsocial.tables.sources import Batch, Source
from simsocial.threads.forest import Forest
from simsocial.threads.reading import posts
from simsocial.threads.reading.building import forest_of, with_remarks
from simsocial.threads.reading.posts import CONTEXT, STAND_IN, STORY, UNKNOWN, Posts, as_array
from simsocial.words import count

LONGEST_HEADER = 1_000_000
"""The bytes in all the headers of one message."""

_DEEPEST = 200  # ancestors to climb in search of a circle, which `assembly` would drop
_ID = re.compile(r"<([^<>]+)>")
_REPLY = re.compile(r"\s*(\[[^\]]*\]\s*)?(re|aw|sv|antw)(\[\d+\])?\s*:", re.IGNORECASE)
_MESSAGE = re.compile(rb"([\w-]+:.*\n([ \t].*\n)*)*?(?i:message-id):\s*<")
_FETCH = "Add the archives of the months before, if there are any."
_parse = email.parser.HeaderParser().parsestr


class _Mail(NamedTuple):
    id: str
    in_reply_to: list[str]
    references: list[str]
    """Its ancestors, the first message of the thread first."""
    says_re: bool
    time: int | None
    author: str | None
    origin: str


def read_mail(files: Sequence[tables.File], progress: Progress) -> Forest:
    """The threads in some mailboxes, or in files of one message each."""
    mails = []
    for done, file in enumerate(files):
        for share, origin, headers in _headers(file):
            progress("Reading", done + share, len(files))
            # An archive that does not escape "From " in a body seems to start a message there.
            if any(name in headers for name in ("message-id", "date", "from")):
                mails.append(_mail(headers, origin))
    source = _Rows(files[0].name, mails)
    table = tables.read(source, posts.COLUMNS)
    del table.columns["group"]
    none = np.zeros(len(table), np.int32)
    found = Posts(table, np.array(source.roles, np.int8), none, none)
    no_story = f"It is mail, whose replies answer messages that are not in it. {_FETCH}"
    forest = forest_of(table, lambda: posts.resolve(found), no_story, _FETCH)
    begun = len(set(map(str, () if forest.ids is None else forest.ids)) - source.known)
    remark = (
        f"The first message of {count(begun, 'thread')} is not in the files, so early replies "
        "may be missing too."
    )
    return with_remarks(forest, remark if begun else "")


def is_mail(file: tables.File) -> bool:
    """Whether a file is a mailbox, or one message as in a Maildir or an .eml file."""
    return file.format == "mbox" or (file.format == "text" and bool(_MESSAGE.match(file.start)))


def _headers(file: tables.File) -> Iterator[tuple[float, str, Message]]:
    """Each message's headers, with the share of the file before it and its place in words."""
    if file.format != "mbox":
        yield 0, file.name, _parsed(io.BytesIO(next(file.blocks()).encode()), file.name)
        return
    with tempfile.TemporaryDirectory() as folder:
        # `mailbox` takes only a plain file, and opens it for writing.
        with (path := Path(folder, "mbox")).open("w", encoding="utf-8") as copy:
            copy.writelines(file.blocks())
        with closing(mailbox.mbox(path, create=False)) as box:
            for number, key in enumerate(box.iterkeys()):
                origin = f"{file.name}, message {number + 1}"
                yield number / len(box), origin, _parsed(box.get_file(key), origin)


def _parsed(message: Any, origin: str) -> Message:
    lines, room = [], LONGEST_HEADER
    while (line := message.readline(room)).strip(b"\r\n"):
        lines.append(line)
        if not (room := room - len(line)):
            raise InputError(
                f"{origin}: has over {LONGEST_HEADER:,} bytes of headers, which is the limit. "
                "Remove the message."
            )
    # Each sender has an encoding of their own, so no one option could settle it.
    return _parse(b"".join(lines).decode().replace(UNDECODED, "?"))


def _mail(headers: Message, origin: str) -> _Mail:
    def ids(name: str) -> list[str]:
        text = headers.get(name, "")
        found = _ID.findall(text) or [word for word in text.split()[:1] if "@" in word]
        return ["".join(each.split()) for each in found]  # a long id may be folded

    try:
        date = email.utils.parsedate_tz(headers.get("date", ""))
        time = date and email.utils.mktime_tz((*date[:9], date[9] or 0))
    except (ValueError, OverflowError, IndexError):
        time = None
    return _Mail(
        id=(ids("message-id") or [origin])[0],
        in_reply_to=ids("in-reply-to"),
        references=ids("references"),
        says_re=bool(_REPLY.match(headers.get("subject", ""))),
        time=time,
        author=_author(headers.get("from", "")[:500]),
        origin=origin,
    )


@functools.lru_cache(100_000)
def _author(sender: str) -> str | None:
    """The address, unless a list has put its own there and the writer's name before "via"."""
    name, address = email.utils.parseaddr(re.sub(r"^(\S+) at (\S+\.\S+)", r"\1@\2", sender))
    writer, via, _ = name.partition(" via ")
    return (
        writer if via else address if "@" in address else " ".join(sender.split())
    ).lower() or None


class _Rows(Source):
    """A row for each message, and for each missing one whose place a list of references shows."""

    def __init__(self, name: str, mails: list[_Mail]) -> None:
        self.name, self.header = name, [*posts.COLUMNS]
        self.places = {column: place for place, column in enumerate(self.header)}
        self.mails, self.known = mails, {mail.id for mail in mails}
        self.rows: list[tuple[Any, ...]] = [
            (mail.id, self._parent(mail), mail.time, mail.author) for mail in mails
        ]
        self.roles = [0 if row[1] else STORY for row in self.rows]
        missing = self._missing({row[0]: row[1] for row in reversed(self.rows)})
        self.rows += [(own, above, None, None) for own, above in missing.items()]
        self.roles += [CONTEXT | STAND_IN | (0 if above else STORY) for above in missing.values()]

    def _messages(self, ids: list[str]) -> list[str]:
        """Without what cannot be an id, such as the <yes> that a patch's author typed for one."""
        return [each for each in ids if "@" in each or each in self.known]

    def _parent(self, mail: _Mail) -> str | None:
        """In-Reply-To comes first, but it may hold an address, or an id that a gateway changed."""
        named = self._messages(mail.in_reply_to) + self._messages(mail.references)[-1:]
        named = [each for each in named if each != mail.id]
        unnamed = UNKNOWN if mail.says_re else None
        return next(filter(self.known.__contains__, named), named[-1] if named else unnamed)

    def _missing(self, parents: dict[str, str | None]) -> dict[str, str | None]:
        """The parent of each message that is only referred to. Lists may be cut, or disagree."""
        for mail in self.mails:
            for above, own in pairwise([None, *self._messages(mail.references)]):
                if own is not None and own not in self.known and parents.get(own) is None:
                    parents[own] = None if _descends(above, own, parents) else above
        return {own: above for own, above in parents.items() if own not in self.known}

    def batches(self) -> Iterator[Batch]:
        columns = "comment_id", "parent_id", "time", "author"
        yield {name: as_array([row[at] for row in self.rows]) for at, name in enumerate(columns)}

    def where(self, row: int) -> str:
        return self.mails[row].origin if row < len(self.mails) else self.name


def _descends(message: str | None, ancestor: str, parents: dict[str, str | None]) -> bool:
    for _ in range(_DEEPEST):
        if message is None or message == ancestor:
            break
        message = parents.get(message)
    return message == ancestor
