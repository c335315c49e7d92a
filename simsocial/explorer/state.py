"""A tab's state, which its address holds whole, and the edits that lead to the next one.

An entry that is refused is not dropped. It stays as typed, with its message, beside the entries in
force, and is tried again after every edit: another key may be all that it lacked.
"""

import json
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Self
from urllib.parse import parse_qsl, urlencode

from simsocial import words
from simsocial.errors import InputError
from simsocial.explorer.opening import Opening
from simsocial.explorer.plans import SINGLE, Entries, Plan, changes_in, group, make_plan
from simsocial.scenario.keys import related, split

LONGEST_ADDRESS = 30_000
MOST_ENTRIES = 100
VIEW = ("site", "hour", "list", "shown", "story")
"""What the address holds besides entries. None of these changes the experiment."""

_PREFIXES = ("new.", "both.", "kept.", "sweep.", "doubt.")
_TYPED = "typed."


@dataclass(frozen=True)
class State:
    opening: Opening
    plan: Plan
    entries: Entries
    """Those in force. They always make a valid plan."""
    refused: Entries = field(default_factory=dict)
    errors: Entries = field(default_factory=dict)
    """Why each of those was refused."""

    @classmethod
    def of(cls, opening: Opening, entries: Entries, typed: Entries | None = None) -> Self:
        """The state that keeps as many of `entries` as it can, and then takes what was `typed`."""
        typed = dict(typed or {})
        _check_entries({**entries, **typed})
        try:
            return cls(opening, make_plan(opening, {**entries, **typed}), {**entries, **typed})
        except InputError:
            pass
        try:
            state = cls(opening, make_plan(opening, entries), entries)
        except InputError:
            state, typed = cls(opening, make_plan(opening, {}), {}), {**entries, **typed}
        state = replace(state, refused=typed)
        for _ in range(2):  # an entry may need a later one
            before = len(state.refused)
            for name in list(state.refused):
                state = state._trying(name)
            if len(state.refused) in (0, before):
                break
        return state

    def _trying(self, name: str) -> Self:
        """With a refused entry in force, alone or with those of its section, or else its error."""
        if name not in self.refused:
            return self
        section = name.rpartition(".")[0] + "."
        together = [each for each in self.refused if each.startswith(section)]
        errors = []
        for names in [[name], together][: 1 + (name.endswith(".kind") and len(together) > 1)]:
            entries = {**self.entries, **{each: self.refused[each] for each in names}}
            try:
                plan = make_plan(self.opening, entries)
            except InputError as error:
                errors.append(str(error))
                continue
            left = {each: text for each, text in self.refused.items() if each not in names}
            why = {each: text for each, text in self.errors.items() if each in left}
            return type(self)(self.opening, plan, entries, left, why)
        return replace(self, errors={**self.errors, name: errors[-1]})

    @property
    def written(self) -> Entries:
        """Every entry, as it was last typed."""
        return {**self.entries, **self.refused}

    def query(self) -> dict[str, str]:
        return {**self.entries, **{_TYPED + name: text for name, text in self.refused.items()}}

    def edited(self, typed: Entries | None = None, without: Collection[str] = ()) -> Self:
        """The state less some entries, and then with some that were typed."""
        entries = {name: text for name, text in self.entries.items() if name not in without}
        refused = {name: text for name, text in self.refused.items() if name not in without}
        return self.of(self.opening, entries, refused | dict(typed or {}))

    def within(self, name: str) -> list[str]:
        """An entry's name, and for a key those that go with it, such as a kind's own keys."""
        if split(name)[0] not in ("new", "both"):
            return [name]
        key = split(name.removesuffix(".kind"))
        return [each for each in self.written if tuple(each.split("."))[: len(key)] == key]

    def moved(self, name: str) -> Self:
        """With a change to the new design made to all designs, or the reverse."""
        side, _, key = name.partition(".")
        other = {"new": "both", "both": "new"}.get(side, side)
        own = group(self.written, side)
        kinds = [it for it in own if it.endswith(".kind") and related(split(it)[:-1], split(key))]
        names = self.within(f"{side}.{min(kinds, key=len, default=key)}")
        return self.edited({other + it.removeprefix(side): self.written[it] for it in names}, names)

    def kept(self, name: str) -> Self:
        """With the new design put aside under a name, and the controls back at the baseline."""
        changes, entry = group(self.entries, "new"), f"kept.{name}"
        if not changes:
            raise InputError("Change a control first: the new design is still the baseline.")
        if entry in self.written:
            raise InputError(f"A design called “{name}” is already kept. Give another name.")
        entries = {it: text for it, text in self.entries.items() if not it.startswith("new.")}
        entries[entry] = json.dumps(changes, ensure_ascii=False)
        make_plan(self.opening, {it: entries[it] for it in entries if not it.startswith("sweep.")})
        return self.of(self.opening, entries, self.refused)

    def reopened(self, entry: str) -> Self:
        """With a kept design copied to the controls."""
        if group(self.written, "new"):
            raise InputError("Keep or reset the new design first, so that it is not lost.")
        changes = changes_in(self.written.get(entry, ""))
        return self.edited({f"new.{key}": text for key, text in changes.items()}, [entry])


def read_address(query: str, openings: dict[str, Opening]) -> tuple[State, dict[str, str]]:
    """The state and the view in an address. One that names no site is a new tab's."""
    if len(query) > LONGEST_ADDRESS:
        raise InputError(f"The address has over {LONGEST_ADDRESS:,} characters.")
    given = dict(parse_qsl(query.removeprefix("?"), keep_blank_values=True))
    view = {name: given[name] for name in VIEW if name in given}
    first = next(iter(openings.values()))
    if (opening := openings.get(view.setdefault("site", first.name))) is None:
        raise InputError(
            f"This address is for the site “{view['site']:.60}”, and the explorer was started on "
            f"“{first.name}”. Start it on that site to see the address as it was."
        )
    entries = {name: text for name, text in given.items() if is_entry(name)}
    typed = {name: text for name, text in group(given, "typed").items() if is_entry(name)}
    return State.of(opening, entries if "site" in given else opening.entries | entries, typed), view


def address(state: State, view: Entries) -> str:
    return "?" + urlencode({"site": state.opening.name, **state.query(), **view})


def is_entry(name: str) -> bool:
    return name in SINGLE or name.startswith(_PREFIXES)


def _check_entries(entries: Entries) -> None:
    """Refuse what the address could not bring back."""
    for name, text in entries.items():
        if not is_entry(name) or words.printable(name + text) != name + text:
            raise InputError(f"{words.printable(name):.60} is unknown, or has control characters.")
    if len(entries) > MOST_ENTRIES or len(urlencode(entries)) > LONGEST_ADDRESS / 2:
        raise InputError(
            "That is more than the page's address can hold. Put it in a scenario file."
        )
