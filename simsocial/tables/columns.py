"""The columns that a reader wants, and finding them in a header."""

import dataclasses
import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from simsocial.errors import InputError
from simsocial.tables.formats import NOT_DECODED, UNDECODED
from simsocial.words import listing

Places = dict[str, int]
"""Where each wanted column stands in a file, counted from 0."""


@dataclasses.dataclass(frozen=True)
class Column:
    """A wanted column: what it holds, and the names that files give it, the likeliest first.

    A name with a dot reaches into JSON objects. A required column's cells cannot be blank,
    unless `blanks` allows it. In a column of `whole` numbers, 1,520 can only be in the thousands.
    """

    kind: Literal["id", "text", "number", "time"]
    usual: tuple[str, ...] = ()
    required: bool = True
    blanks: bool = False
    whole: bool = False


@dataclasses.dataclass(frozen=True)
class Wanted:
    """All that a reader asks of a file. `read` explains the fields."""

    columns: Mapping[str, Column]
    names: Mapping[str, int | str] = dataclasses.field(default_factory=dict)
    headerless: Sequence[str] = ()
    any_header: bool = False
    advice: str = ""

    def __post_init__(self) -> None:
        for key, name in self.names.items():
            if key not in self.columns:
                raise InputError(
                    f"there is no column {key!r:.60} to name. They are {listing([*self.columns])}."
                )
            if not isinstance(name, str) and name < 1:
                raise InputError(f"{key}={name}: columns are counted from 1. Give 1 or more.")

    def advice_for(self, key: str | None = None) -> str:
        """How to name a column: the one at fault, or else the first."""
        return self.advice.replace("{key}", key or next(iter(self.columns), "NAME"))

    def positions(self) -> Places:
        """The places that the user gave by number."""
        return {key: name - 1 for key, name in self.names.items() if not isinstance(name, str)}

    def match(self, header: Sequence[str]) -> Places:
        """The places of those wanted columns that `header` has. No place serves twice."""
        words = [normalized(name) for name in header]
        places = {key: place for key, place in self.positions().items() if place < len(header)}
        for key, name in self.names.items():
            if isinstance(name, str) and normalized(name) in words:
                places[key] = (
                    header.index(name) if name in header else words.index(normalized(name))
                )
        for key, column in self.columns.items():
            if key not in self.names:
                usual = [word for word in map(normalized, (key, *column.usual)) if word in words]
                if free := [at for at in map(words.index, usual) if at not in places.values()]:
                    places[key] = free[0]
        return places

    def missing(self, places: Places) -> list[str]:
        """The columns that are needed, and not among `places`."""
        needed = [key for key, each in self.columns.items() if each.required or key in self.names]
        return [key for key in needed if key not in places]

    def locate(self, header: Sequence[str], origin: str) -> Places:
        """The places of the wanted columns, or an InputError that says which is not there."""
        places = self.match(header)
        if missing := self.missing(places):
            places = self._in_order(header, places)
            if self.missing(places):
                raise InputError(f"{origin}: {self._absent(missing[0], header)}")
        for key, place in places.items():
            twins = [name for name in header if normalized(name) == normalized(header[place])]
            chosen = key in self.positions() or twins.count(str(self.names.get(key))) == 1
            if len(twins) > 1 and not chosen:
                raise InputError(
                    f"{origin}: two columns are called {twins[0]!r}. {self.advice_for(key)}"
                )
        return self.distinct(places, origin)

    def distinct(self, places: Places, origin: str) -> Places:
        """`places`, unless the user gave one column for two purposes."""
        if len(set(places.values())) < len(places):
            raise InputError(f"{origin}: one column is named for two purposes. {self.advice_for()}")
        return places

    def _in_order(self, header: Sequence[str], found: Places) -> Places:
        """The headerless order, if that is allowed and no name speaks against it."""
        places = {key: place for place, key in enumerate(self.headerless)}
        fits = len(header) == len(places) and found.items() <= places.items()
        return places if self.any_header and fits and not self.names else found

    def _absent(self, key: str, header: Sequence[str]) -> str:
        shown = listing([f"{name!r:.40}" for name in header[:30]]) or "none"
        if UNDECODED in "".join(header):
            return f"no column is found for {key}, and the header {NOT_DECODED}"
        if key in self.names:
            close = difflib.get_close_matches(str(self.names[key]), header, n=1)
            advice = f"Did you mean {close[0]!r}?" if close else self.advice_for(key)
            return f"there is no column {self.names[key]!r}. The columns are {shown}. {advice}"
        usual = list(dict.fromkeys([key, *self.columns[key].usual]))[:6]
        called = listing(usual, "or")
        return f"no column is called {called}. The columns are {shown}. {self.advice_for(key)}"


def normalized(name: str) -> str:
    """A column's name without its case, spaces and punctuation: `User ID` is `user_id`."""
    return re.sub(r"[^\w.]|_", "", unicodedata.normalize("NFC", name).casefold())


def parse_names(pairs: Iterable[str] | None) -> dict[str, int | str]:
    """The user's names for columns, from `user=who` or `user=2` as on the command line."""
    names: dict[str, int | str] = {}
    for pair in pairs or ():
        key, _, name = (part.strip() for part in pair.partition("="))
        if not (key and name):
            raise InputError(
                f"--column {pair!r:.60}: write KEY=NAME or KEY=POSITION, as in user=2."
            )
        names[key] = int(name) if name.isdecimal() and len(name) < 10 else name
    return names
