"""The other settings that fit a site's record about as well as its scenario does."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from simsocial.errors import InputError
from simsocial.scenario import catalog
from simsocial.scenario.documents import read_document
from simsocial.scenario.keys import under
from simsocial.scenario.loading import load_scenario
from simsocial.scenario.settings import without

ALTERNATIVES = "alternatives.yaml"


def load_alternatives(source: str | Path) -> list[dict[str, Any]]:
    """The other settings of a fitted site, each as `overrides`. Any other site has none.

    `source` is a bundled name, a fit's folder, the `scenario.yaml` in it, or a file that extends
    one of those. The keys that such a file sets are left out, so that they keep its values.
    """
    path = catalog.find(source)
    scenario, own = load_scenario(path), []  # which refuses files that extend in a circle
    while not (file := _file_of(path)):
        data = dict(read_document(path).data)
        if (parent := data.pop("extends", None)) is None:
            return []
        own.append(data)
        path = catalog.find(parent, path.parent)

    document = read_document(file)
    settings = document.data.get("alternatives")
    if not isinstance(settings, list) or not all(isinstance(each, dict) for each in settings):
        raise InputError(
            f"{file}: write `alternatives:` and then a list, each item with dotted keys and values."
        )
    kept = []
    for number, values in enumerate(settings):
        kept.append(without(values, own))
        scenario.with_values(kept[-1], under(document.where, "alternatives", str(number)))
    return kept


def alternatives_of(base: Any, folder: Path | None) -> list[dict[str, Any]]:
    """The other settings that a base brings, which may be written out and extend a fitted site."""
    if isinstance(base, str | Path):
        return load_alternatives(catalog.find(base, folder))
    if isinstance(base, Mapping) and base.get("extends"):
        return [without(each, [base]) for each in load_alternatives(base["extends"])]
    return []


def _file_of(scenario: Path) -> Path | None:
    if scenario in catalog.bundled().values():
        file = scenario.parent / "alternatives" / scenario.name
    elif scenario.name == catalog.SCENARIO_FILE:
        file = scenario.with_name(ALTERNATIVES)
    else:
        return None
    return file if file.is_file() else None
