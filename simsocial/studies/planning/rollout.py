"""How a change reaches the site under each design of test, or why it cannot."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from simsocial.errors import InputError
from simsocial.scenario import Scenario
from simsocial.scenario.keys import related, split, value_at
from simsocial.scenario.schema import FIXED_KEYS
from simsocial.studies.planning.designs import ALTERNATING, BEFORE_AFTER, DAY, SPLIT

AS_IT_IS, WHOLE_SITE = "as_it_is", "whole_site"

_RANKING = re.compile(r"interface\.(ranking|upcoming_ranking|pages\.(\w+)\.ranking)\b")
_CHANCE = re.compile(r"interface\.(?:pages\.(\w+)|(recommended))\.chance$")
_LISTS = {"ranking": "front", "upcoming_ranking": "upcoming"}
_SHARED = {
    ("interface.promotion", "interface.late_promotion", "interface.upcoming_window"): (
        "decides which stories are on the lists, and a story is promoted for everyone or nobody"
    ),
    ("moderation", "defences", "attacks", "interface.bury", "stories"): (
        "acts on the stories or their votes, which both groups share"
    ),
}


def differences(one: Scenario, other: Scenario) -> dict[str, Any]:
    """The dotted keys and values that turn `one` into `other`."""
    found = dict(_differences(one, other, ()))
    found.pop("description", None)
    return found


def _differences(one: Any, other: Any, key: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    if one == other:
        return
    is_section = isinstance(one, BaseModel) and type(one) is type(other)
    # A rule of your own and its options are set together.
    if (is_section and "options" not in dict(one)) or (
        key == ("interface", "pages") and one.keys() == other.keys()
    ):
        for name, value in dict(other).items():
            yield from _differences(dict(one)[name], value, (*key, name))
    elif is_section and key == ("interface", "recommended") and _shut(one) == _shut(other):
        yield "interface.recommended.chance", other.chance
    else:
        yield ".".join(key), other


def _shut(page: Any) -> Any:
    return page and page.model_copy(update={"chance": 0.0})


def with_same_pages(one: Scenario, other: Scenario) -> tuple[Scenario, Scenario]:
    """Two sites, each with the further pages that only the other has, which nobody opens."""

    def completed(site: Scenario, model: Scenario) -> Scenario:
        ours, theirs = site.interface, model.interface
        names = sorted({*ours.pages, *theirs.pages})
        pages = {name: ours.pages.get(name) or _shut(theirs.pages[name]) for name in names}
        feed = ours.recommended or _shut(theirs.recommended)
        interface = ours.model_copy(update={"pages": pages, "recommended": feed})
        return site.with_values({"interface": interface})

    if one.interface.page_names() == other.interface.page_names():
        return one, other
    return completed(one, other), completed(other, one)


def why_not_split(base: Scenario, changed: Scenario, share: float) -> str:
    """Why the change cannot be shown to some readers only, or nothing if it can."""
    for key in differences(base, changed):
        if not (_RANKING.match(key) or _CHANCE.match(key)):
            shared = (why for keys, why in _SHARED.items() if key.startswith(keys))
            other = (
                "is not the order of a list or a further page, which are all that a split varies"
            )
            return f"`{key}` {next(shared, other)}"
    return _refusal(base, {"split.share": share, **_for_test_group(base, changed)})


def why_not_timed(base: Scenario, changed: Scenario) -> str:
    """Why the change cannot be made and undone in mid-run, or nothing if it can."""
    values = differences(base, changed)
    for key in values:
        if any(related(split(key), split(fixed)) for fixed in FIXED_KEYS):
            return f"`{key}` holds for a whole run, and cannot be switched during one"
    return _refusal(base, {"changes": [{"at": 0, "set": values}]})


def _refusal(base: Scenario, values: dict[str, Any]) -> str:
    try:
        base.with_values(values)
    except InputError as error:
        return str(error).rstrip(".")
    return ""


def _for_test_group(base: Scenario, changed: Scenario) -> dict[str, Any]:
    values = {}
    for key, value in differences(base, changed).items():
        if ranking := _RANKING.match(key):
            name = ranking[2] or _LISTS[ranking[1]]
            values[f"split.rankings.{name}"] = value_at(changed, ranking[0])
        elif chance := _CHANCE.match(key):
            values[f"split.chances.{chance[1] or chance[2]}"] = value
    return values


def scenarios(
    base: Scenario, changed: Scenario, designs: tuple[str, ...], share: float, period: int
) -> dict[str, Scenario]:
    """The site as it is, the changed site, and each test, which begins when the warm-up ends.

    All have the same two groups, so that they meet the same readers, and count what those do.
    """
    groups = {"split.share": share if SPLIT in designs else 0}
    start, on, off = base.time.warmup, differences(base, changed), differences(changed, base)
    switches = range(round(start), int(base.end - 1e-6) + 1, DAY * period)
    changes: dict[str, list[tuple[float, dict[str, Any]]]] = {
        SPLIT: [(start, _for_test_group(base, changed))],
        ALTERNATING: [(hour, off if number % 2 else on) for number, hour in enumerate(switches)],
        BEFORE_AFTER: [(start, on)],
    }
    sites = {AS_IT_IS: base.with_values(groups), WHOLE_SITE: changed.with_values(groups)}
    for design in designs:
        timed = [{"at": hour, "set": values} for hour, values in changes[design] if values]
        sites[design] = sites[AS_IT_IS].with_values({"changes": timed})
    return sites
