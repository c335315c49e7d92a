"""The heading, and the panel of controls."""

import json
from collections.abc import Mapping

from simsocial.errors import InputError
from simsocial.explorer.controls import FIRST, Control, controls_of, shown
from simsocial.explorer.opening import PAIRS, Opening
from simsocial.explorer.plans import changes_in, group
from simsocial.explorer.state import State, address
from simsocial.explorer.views.rendering import render
from simsocial.metrics import METRICS
from simsocial.report.experiment_figures import metric_title

MOST_SHOWN = 40
_TOPICS = {
    "Pages": "interface.",
    "Readers": "users.",
    "Stories": "stories.",
    "Comments": "comments.",
    "Moderation": "moderation.",
    "Attacks": "attacks.",
    "Defences": "defences.",
    "Length of a run": "time.",
}
_PAIRS = (10, PAIRS, 50, 100, 200)


def regions(
    state: State, openings: Mapping[str, Opening], search: str, action: str, notice: str
) -> dict[str, str]:
    """`notice` says why an `action` could not be done."""
    controls, experiment = controls_of(state), state.plan.experiment
    found = shown(controls, search)
    found += [it for it in controls.values() if it.error and it not in found]
    lead, pairs = state.plan.keys["metrics"][0], experiment.plan.most_replications
    usual = [it for it in state.opening.keys["metrics"] if isinstance(it, str)]
    varied = [it for it in controls.values() if _can_vary(it)]
    values = dict(
        state=state,
        sites=list(openings),
        query=address(state, {}),
        controls=found[:MOST_SHOWN] + [it for it in found[MOST_SHOWN:] if it.error],
        more=max(len(found) - MOST_SHOWN, 0),
        search=search,
        topics=_TOPICS,
        changed=bool(group(state.written, "new")),
        shared={key: controls[key] for key in group(state.entries, "both")},
        kept={name: _in_brief(text) for name, text in group(state.written, "kept").items()},
        sweeps=group(state.written, "sweep"),
        doubts=group(state.written, "doubt"),
        alternatives=len(experiment.doubt.alternatives) + len(experiment.doubt.sites),
        labels={key: control.label for key, control in controls.items()},
        first=[it for key in FIRST for it in varied if it.key == key],
        others=[it for it in varied if it.key not in FIRST],
        lead=lead if isinstance(lead, str) else "",
        measures={name: metric_title(METRICS[name]).rstrip("†") for name in [*usual, *METRICS]},
        usual=usual,
        pairs=pairs,
        pair_choices=sorted({*_PAIRS, pairs}),
        action=action,
        notice=notice,
    )
    return {name: render(name, **values) for name in ("heading", "controls", "tools", "terms")}


def _can_vary(control: Control) -> bool:
    return control.form in ("number", "choice") and not (control.idle or control.is_fixed_to_both)


def _in_brief(kept: str) -> str:
    try:
        return ", ".join(f"{key}: {text}" for key, text in changes_in(kept).items())
    except InputError:
        return json.dumps(kept[:80])
