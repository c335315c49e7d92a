"""The experiment that a tab's entries spell. The page runs it, and the download holds it."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from simsocial.errors import InputError
from simsocial.explorer import limits
from simsocial.explorer.opening import NEW, PAIRS, Opening
from simsocial.metrics import METRICS
from simsocial.scenario import Scenario, dump_yaml
from simsocial.scenario.documents import read_value
from simsocial.scenario.experiment import Experiment, load_experiment
from simsocial.scenario.experiment_schema import BASELINE, unknown_metric
from simsocial.scenario.horizon import HORIZON
from simsocial.scenario.keys import split

UNUSED = ("description", "record")
"""The sections of a scenario that have no bearing on an answer."""

Entries = Mapping[str, str]
"""Text by name: new.KEY, both.KEY, kept.NAME, sweep.KEY, doubt.KEY, and the `SINGLE` names."""

SINGLE = ("metric", "pairs", "lengthen")


class Plan(NamedTuple):
    """A valid experiment. While nothing is changed, its one arm is the baseline again."""

    name: str
    """The site's."""
    keys: dict[str, Any]
    experiment: Experiment
    compares: bool

    @property
    def baseline(self) -> Scenario:
        return self.experiment.arms[BASELINE].scenario

    @property
    def edited(self) -> Scenario:
        """The design that the controls show."""
        arm = self.experiment.arms.get(NEW)
        return arm.scenario if arm else self.baseline

    def to_yaml(self) -> str:
        return "# Run it with: simsocial experiment THIS-FILE\n" + dump_yaml(self.keys)


def group(entries: Entries, prefix: str) -> dict[str, str]:
    """The entries of one kind, by what follows the prefix."""
    start = f"{prefix}."
    return {name.removeprefix(start): entries[name] for name in entries if name.startswith(start)}


def changes_in(kept: str) -> dict[str, str]:
    """The text at each key of a kept design."""
    try:
        changes = json.loads(kept)
        if all(isinstance(text, str) for text in changes.values()):
            return changes
    except (ValueError, AttributeError, RecursionError):
        pass
    raise InputError("This kept design is damaged. The address may have been cut short.")


def make_plan(opening: Opening, entries: Entries) -> Plan:
    """Load the experiment as its file would be loaded, and refuse what a browser may not ask."""
    new = _values(group(entries, "new"))
    arms = {NEW: new} if new else {}
    for name, kept in group(entries, "kept").items():
        if name.casefold() in ("", NEW.casefold(), BASELINE):
            raise InputError(f"A kept design cannot be called “{name}”. Give it another name.")
        arms[name] = _values(changes_in(kept))
    sweep = _values({key: f"[{text}]" for key, text in group(entries, "sweep").items()})
    points = 1
    for values in sweep.values():
        points *= len(values) if isinstance(values, list) else 1
    designs = len(arms) + points * bool(sweep)
    limits.check_count(designs, limits.MOST_DESIGNS, "designs", "Sweep or keep fewer.")

    own: dict[str, Any] = {
        "set": _values(group(entries, "both")),
        "arms": arms if designs else {NEW: {}},
        "sweep": sweep and {key: [value] for key, value in new.items()} | sweep,
        "uncertain": _values(group(entries, "doubt")),
    }
    keys: dict[str, Any] = {"description": f"What changes on {opening.name}?"}
    keys |= {key: value for key, value in own.items() if value}
    keys |= {"metrics": _metrics(opening, entries), "replications": entries.get("pairs", PAIRS)}
    keys |= {key: value for key, value in opening.keys.items() if key not in keys}
    if entries.get("lengthen") == "no":
        keys["lengthen"] = []
    elif entries.get("lengthen") == "yes" and keys.get("lengthen") == []:
        keys["lengthen"] = list(HORIZON)
    experiment = load_experiment(keys, known_metrics=METRICS)
    keys["replications"] = pairs = experiment.plan.most_replications

    if not limits.own_code(experiment) <= opening.own_code:
        raise InputError(limits.NO_CODE)
    for key in own["uncertain"].keys() & own["set"].keys():
        raise InputError(f"{key} is both given a value and held in doubt. Remove one of the two.")
    limits.check_count(pairs, limits.MOST_PAIRS, "pairs of runs", "Use `simsocial experiment`.")
    settings = len(experiment.doubt.settings)
    limits.check_count(settings, limits.MOST_SETTINGS, "plausible settings", "Doubt fewer values.")
    for scenario in limits.scenarios_in(experiment):
        limits.check_size(scenario)
    experiment.check_levers()
    return Plan(opening.name, keys, experiment, bool(designs))


def _values(texts: Mapping[str, str]) -> dict[str, Any]:
    for key in texts:
        if split(key)[0] in UNUSED:
            raise InputError(f"{key:.60}: this key has no bearing on an answer. Remove it.")
    return {key: read_value(text, f"{key:.80}") for key, text in texts.items()}


def _metrics(opening: Opening, entries: Entries) -> list[Any]:
    """The site's own list, led by the one that was chosen."""
    listed, lead = list(opening.keys["metrics"]), entries.get("metric")
    if lead is None:
        return listed
    if lead not in METRICS:  # a metric can also be named by its file, though not from here
        raise InputError(unknown_metric(lead, METRICS))
    return [lead, *(each for each in listed if each != lead)]
