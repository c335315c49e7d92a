"""What the explorer is opened on: a site, and the designs that came with it."""

import functools
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simsocial import words
from simsocial.errors import InputError
from simsocial.explorer import limits
from simsocial.metrics import METRICS, for_sites
from simsocial.results.manifests import MANIFEST, check_inputs, read_manifest
from simsocial.results.repeating import name_of, recall, stored_at
from simsocial.scenario import Scenario, catalog
from simsocial.scenario.documents import read_document, read_value
from simsocial.scenario.experiment import Experiment, load_experiment
from simsocial.scenario.experiment_schema import BASELINE
from simsocial.scenario.settings import Layer
from simsocial.scenario.units import plain
from simsocial.studies.experiments.study import keys_of

Source = str | Path | Scenario | Mapping[str, Any]

PAIRS = 20
NEW = "New design"
_MEASURES = (
    *("mean_votes", "votes_per_impression", "first_page_age", "first_page_best_missed"),
    *("first_page_share", "top_percent_share", "thread_size"),
)


@dataclass(frozen=True)
class Opening:
    """All that is trusted. It comes from whoever started the explorer, never from a browser."""

    name: str
    experiment: Experiment
    keys: dict[str, Any]
    """The keys of an experiment file that the page cannot change. They name no scenario file."""
    entries: dict[str, str]
    """The state of a new tab."""

    @property
    def scenario(self) -> Scenario:
        return self.experiment.arms[BASELINE].scenario

    @functools.cached_property
    def own_code(self) -> set[str]:
        return limits.own_code(self.experiment)


def open_source(source: Source, overrides: Mapping[str, Any] | None = None) -> Opening:
    """A scenario or an experiment, bundled or in a file, a fitted site, or any stored result."""
    asked, name = _as_experiment(source), _name(source)
    experiment = load_experiment(asked, overrides, METRICS)
    plan, site = experiment.plan, experiment.arms[BASELINE].scenario
    limits.check_size(site, mend="Or make it smaller here with --set.")

    resolved = keys_of(experiment)
    keys = {
        key: resolved[key]
        for key in ("lengthen", "alternatives", "sites", "draws")
        if resolved.get(key)
    }
    keys = {"lengthen": [], **keys, "base": site.with_values({"seed": experiment.seed})}
    if isinstance(source, str) and source in catalog.bundled() and not overrides:
        keys = {"base": source}
    if not plan.controls:
        keys["controls"] = False
    keys["metrics"] = plan.metrics or [
        *dict.fromkeys([for_sites(None, [site])[0].name, *_MEASURES])
    ]

    entries = {f"sweep.{key}": _text(values)[1:-1] for key, values in plan.sweep.items()}
    entries |= {f"doubt.{key}": _text(each) for key, each in resolved.get("uncertain", {}).items()}
    for arm, changes in plan.arms.items():
        texts = {".".join(key): _text(value) for key, value in Layer(changes).settings()}
        if arm == NEW:  # as in a file that the page gave
            entries |= {f"new.{key}": text for key, text in texts.items()}
        elif texts:
            entries[f"kept.{arm}"] = json.dumps(texts)
    if plan.replications not in (None, PAIRS):
        entries["pairs"] = str(plan.replications)
    return Opening(name, experiment, keys, entries)


def with_bundled(first: Opening) -> dict[str, Opening]:
    """By name, that site and then each bundled one that is small enough and runs no code."""
    openings = {first.name: first}
    for name in catalog.bundled():
        with suppress(InputError):
            if name not in openings and not (opening := open_source(name)).own_code:
                openings[name] = opening
    return openings


def _name(source: Source) -> str:
    if isinstance(source, str | Path) and not catalog.kind_of(source):
        source = Path(source).resolve()
        source = source.parent if source.name == MANIFEST else source
    return words.printable(name_of(source)) or "scenario"


def _text(value: Any) -> str:
    """A value as it would be typed. YAML reads JSON."""
    with suppress(InputError):
        if isinstance(value, str) and value.isprintable() and read_value(value, "") == value:
            return value
    return json.dumps(plain(value), ensure_ascii=False)


def _as_experiment(source: Source) -> Any:
    if isinstance(source, str | Path):
        if catalog.kind_of(source) == "experiment":
            return source
        if folder := stored_at(source):
            return _stored(folder)
        if "base" in read_document(catalog.find(source)).data:
            return source
    elif isinstance(source, Mapping) and "base" in source:
        return source
    return _unchanged(source)


def _unchanged(site: Any) -> dict[str, Any]:
    return {"base": site, "arms": {"unchanged": {}}}


def _stored(path: Path) -> dict[str, Any]:
    """A stored experiment as it was, or the site that another command studied."""
    manifest = read_manifest(path)
    if manifest["kind"] == "experiment" and (stored := recall(path, "experiment")):
        return stored["arguments"]["experiment"]
    if manifest.get("given_network"):
        raise InputError(f"{path}: its network was given from Python, and is not stored.")
    check_inputs(manifest)
    studies = (each for each in manifest.get("arguments", {}).values() if isinstance(each, dict))
    if site := manifest.get("scenario") or next(
        (it["base"] for it in studies if "base" in it), None
    ):
        return _unchanged(site)
    raise InputError(
        f"{path} is from `simsocial {manifest['kind']}`, and holds no site to explore. "
        "Name a scenario, a run, a study of a site or a fitted site."
    )
