"""What is asked of a plan: the keys of its file, and the site with and without the change."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from simsocial.errors import InputError
from simsocial.scenario import Scenario, catalog
from simsocial.scenario.documents import read_document
from simsocial.scenario.horizon import free_keys, own_keys
from simsocial.scenario.keys import Where, under
from simsocial.scenario.levers import idle_lever
from simsocial.scenario.study_file import Listed, StudyFile, read_keys
from simsocial.scenario.units import Count, Number, Options, absolute
from simsocial.studies.planning import rollout
from simsocial.studies.planning.designs import DESIGNS, SPLIT
from simsocial.studies.planning.measures import NOT_SPLIT, check_observable, is_counted

_FILES = ("data", "daily")
_NO_NOISE = (
    "a bulk audience's visits are expectations, which have no noise. "
    "A test over time can take that from the real site's `daily` visits"
)


class PlanFile(StudyFile):
    """The keys of a plan's file, which are also the arguments of `plan_test`."""

    change: Options
    metric: Any = "votes"
    designs: Annotated[
        tuple[Literal["split", "alternating", "before_after"], ...] | None, Listed
    ] = Field(None, min_length=1)
    power: Number = Field(0.8, ge=0.5, lt=1)
    alpha: Number = Field(0.05, ge=1e-6, lt=0.5)
    share: Number = Field(0.5, gt=0, lt=1)
    period: Count = Field(1, ge=1, le=28)
    days: Count = Field(28, ge=14, le=364)
    replications: Count = Field(20, ge=5, le=100_000)
    data: Any = None
    daily: Any = None
    columns: dict[str, str | int] = Field(default_factory=dict)
    time_unit: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Request:
    """A plan that can be carried out."""

    keys: PlanFile
    base: Scenario
    """The site as it is. A page that the change adds is there already, but nobody opens it."""
    changed: Scenario
    as_given: Scenario
    designs: tuple[str, ...]
    refused: dict[str, str]
    """Why each other design cannot test this change, if all were asked for."""
    free_keys: tuple[str, ...]

    @property
    def days(self) -> int:
        """The days of each run: whole rounds of two periods, and two rounds at least."""
        both = 2 * self.keys.period
        return both * max(2, -(-self.keys.days // both))

    @property
    def runs(self) -> int:
        """At most: one of the site as it is, one of the changed site, and one of each test."""
        return self.keys.replications * (2 + len(self.designs))


def is_plan(keys: Mapping[str, Any]) -> bool:
    """Whether a file with these keys is meant as a plan."""
    return "change" in keys and "extends" not in keys


def load_request(source: Any, overrides: Mapping[str, Any] | None = None, **given: Any) -> Request:
    """Load a plan's file or mapping, or make a plan for a scenario. `given` keys replace its own.

    No code is imported and no data read.
    """
    data, in_file = _read(source)
    if not (given.get("change") or data.get("change")):
        raise InputError(
            "there is no change to test. Give one, as in --change interface.ranking=hacker_news."
        )

    keys, where = read_keys(PlanFile, data, in_file, given)
    for name in _FILES:
        if isinstance(file := getattr(keys, name), str | Path) and not absolute(file).is_file():
            raise InputError(f"{name}: there is no file {file}. Check the path.")
    if keys.data is not None and keys.daily is not None:
        raise InputError("`data` and `daily` both give the site's noise. Keep one.")
    site = keys.load_site(keys.base, ("base",), None, where, overrides)
    site = site if keys.seed is None else site.with_values({"seed": keys.seed})
    changed = site.with_values(keys.change, under(where, "change"))
    for each in (site, changed):
        _check_steady(each)
    if run_keys := [key for key in rollout.differences(site, changed) if _is_of_the_run(key)]:
        raise InputError(f"{run_keys[0]} belongs to the simulation, and is no change to a site.")
    if idle := idle_lever(site, {"": changed}):
        raise InputError(str(idle))
    check_observable(keys.metric)
    base, changed = rollout.with_same_pages(site, changed)
    designs, refused = _possible(keys, base, changed)
    own = [keys.set, overrides or {}, keys.change]
    free = free_keys(own_keys(keys.base) if keys.base is source else keys.base, own, keys.lengthen)
    return Request(keys, base, changed, site, designs, refused, free)


def _read(source: Any) -> tuple[dict[str, Any], Where]:
    if isinstance(source, str | Path):
        document = read_document(catalog.find(source))
        if is_plan(document.data):
            data, folder = dict(document.data), document.path.parent
            if isinstance(data.get("base"), str):
                data["base"] = catalog.find(data["base"], folder)
            files = [key for key in _FILES if isinstance(data.get(key), str)]
            return data | {key: absolute(data[key], folder) for key in files}, document.where
        if "base" in document.data:
            raise InputError(f"{source}: a plan needs the key `change`, with the keys to test.")
    is_mapped = isinstance(source, Mapping) and is_plan(source)
    return dict(source) if is_mapped else {"base": source}, lambda key: ""


def _is_of_the_run(key: str) -> bool:
    return key.split(".")[0] in ("seed", "time", "record") or key == "stories.lifetime"


def _check_steady(site: Scenario) -> None:
    if site.stories.catalogue or not site.stories.rate:
        raise InputError(
            "a test is planned in days, so it needs a flow of stories, and this site has none. "
            "Compare its designs with `simsocial experiment`."
        )
    for key in ("changes", "split"):
        if getattr(site, key):
            raise InputError(f"the site has `{key}` of its own, and the plan sets it. Remove it.")


def _possible(
    keys: PlanFile, base: Scenario, changed: Scenario
) -> tuple[tuple[str, ...], dict[str, str]]:
    refused = {}
    for design in keys.designs or DESIGNS:
        if design != SPLIT:
            reason = rollout.why_not_timed(base, changed)
        else:
            reason = rollout.why_not_split(base, changed, keys.share)
            reason = reason or ("" if is_counted(keys.metric) else NOT_SPLIT)
        is_exact = keys.metric == "daily_visits" and base.audience.visit_rate
        if is_exact and (design == SPLIT or keys.daily is None):
            reason = reason or _NO_NOISE
        if reason:
            refused[design] = reason
    designs = tuple(it for it in DESIGNS if it in (keys.designs or DESIGNS) and it not in refused)
    if refused and (keys.designs or not designs):
        raise InputError(" ".join(refusals(refused)))
    return designs, refused


def refusals(refused: Mapping[str, str]) -> list[str]:
    """A sentence for each reason for which a design cannot be used."""
    by_reason: dict[str, list[str]] = {}
    for design, reason in refused.items():
        by_reason.setdefault(reason, []).append(f"`{design}`")
    return [
        f"No test by {' or '.join(names)} is possible: {it}." for it, names in by_reason.items()
    ]
