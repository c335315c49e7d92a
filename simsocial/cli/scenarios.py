"""`simsocial check` and `simsocial scenarios`. Neither imports a user's code."""

from collections.abc import Set
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from simsocial.cli import options, output
from simsocial.cli.app import app
from simsocial.errors import InputError
from simsocial.words import count, listing, number

if TYPE_CHECKING:
    from simsocial.scenario import Scenario


@app.command()
def check(
    source: Annotated[
        str,
        options.argument(
            "FILE", "The file of a scenario or of a study, or the name of a bundled one."
        ),
    ],
    settings: options.Set = None,
    show: Annotated[
        bool,
        typer.Option("--show", help="Print every key with its value, as YAML."),
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Check a scenario or a study's file, and open its network, without running it."""
    from simsocial.scenario import catalog, dump_yaml, load_scenario, parse_settings
    from simsocial.scenario.documents import read_document

    overrides = parse_settings(settings)
    path = catalog.find_kind(source, [catalog.kind_of(source) or "scenario"])
    keys = read_document(path).data.keys()
    if keys & {"vary", "maximize", "minimize", "effect"}:
        result, scenarios, lines = _variation(path, keys, overrides)
    elif "change" in keys and "extends" not in keys:
        result, scenarios, lines = _plan(path, overrides)
    elif keys & {"base", "arms", "sweep"} and "extends" not in keys:
        result, scenarios, lines = _experiment(path, overrides, as_json or show)
    else:
        scenario = load_scenario(path, overrides)
        scenarios, lines = [scenario], _describe(scenario)
        result = {"kind": "scenario", "scenario": scenario.to_data()}
    files = _present(scenarios, source)
    networks = _networks(scenarios)
    code = list(dict.fromkeys(str(name) for each in scenarios for name in each.code()))
    if as_json:
        output.json({"valid": True, **result, "files": files, "networks": networks, "code": code})
    elif show:
        output.say(dump_yaml(result.get("scenario") or result["arms"]).rstrip())
    else:
        output.heading(f"{source} is a valid {result['kind']}.")
        output.sentences([*lines, *networks])
        if code:
            output.cautions([f"It runs {listing(code)}, and so needs --allow-code."])


def _experiment(
    path: Path, overrides: dict[str, Any], in_full: bool
) -> tuple[dict[str, Any], list["Scenario"], list[str]]:
    from simsocial.metrics import METRICS
    from simsocial.scenario.experiment import load_experiment

    experiment = load_experiment(path, overrides, known_metrics=METRICS)
    experiment.check_levers()
    arms = experiment.scenarios()
    shown = [*arms] if len(arms) <= 5 else [*[*arms][:3], f"and {len(arms) - 3:,} more"]
    others = len(experiment.doubt.others)
    lines = [
        experiment.description,
        f"{count(len(arms), 'arm')}: {'; '.join(shown)}.",
        f"Each is run again at {count(others, 'other plausible setting')}." if others else "",
        f"{'At most ' * bool(experiment.plan.precision)}{count(experiment.most_runs, 'run')}.",
    ]
    data = {name: scenario.to_data() for name, scenario in arms.items() if in_full}
    result = {"kind": "experiment", "most_runs": experiment.most_runs, "arms": data}
    elsewhere = [site for each in experiment.doubt.others for site in each.scenarios.values()]
    return result, [*arms.values(), *elsewhere], [*filter(None, lines)]


def _variation(
    path: Path, keys: Set[str], overrides: dict[str, Any]
) -> tuple[dict[str, Any], list["Scenario"], list[str]]:
    from simsocial.metrics import METRICS
    from simsocial.scenario.search import Search, load_search
    from simsocial.scenario.sensitivity import load_sensitivity

    searches = bool(keys & {"maximize", "minimize", "constraints", "design", "trials"})
    study = load_search(path, overrides) if searches else load_sensitivity(path, overrides)
    study.check_levers()
    known, plan = study.check_metrics(METRICS), study.plan
    if isinstance(study, Search):
        study.check_aims(known)
    lines = [
        plan.description,
        f"It varies {listing([*plan.vary])}.",
        f"{'At most ' * searches}{count(plan.most_runs, 'run')}.",
    ]
    kind = "search" if searches else "sensitivity analysis"
    result = {"kind": kind, "most_runs": plan.most_runs, "scenario": study.base.to_data()}
    return result, [*study.corners().values()], [*filter(None, lines)]


def _plan(
    path: Path, overrides: dict[str, Any]
) -> tuple[dict[str, Any], list["Scenario"], list[str]]:
    from simsocial.studies.planning.request import load_request, refusals

    request = load_request(path, overrides)
    lines = [
        request.keys.description,
        f"Designs: {listing(request.designs)}.",
        f"{count(request.runs, 'run')} of {request.days} days.",
        *refusals(request.refused),
    ]
    arms = {"baseline": request.base, "changed": request.changed}
    data = {name: scenario.to_data() for name, scenario in arms.items()}
    result = {"kind": "plan", "most_runs": request.runs, "arms": data}
    return result, [*arms.values()], [*filter(None, lines)]


def _describe(scenario: "Scenario") -> list[str]:
    time, interface = scenario.time, scenario.interface
    planted, changes = scenario.stories.planted, scenario.changes
    cohort = count(round(scenario.stories.rate * time.duration), "story", "stories")
    users = count(scenario.users.count, "user")
    if scenario.network.kind in ("file", "networkx"):
        users += " (or all of the network's, if it has more)"
    lines = [
        scenario.description,
        f"{users} on a {scenario.network.kind} network, "
        f"with {number(scenario.users.visit_rate)} visits an hour.",
        f"A cohort of about {cohort} in {_span(time.duration)}, "
        f"after a warm-up of {_span(time.warmup)}. "
        f"The run ends after {_span(scenario.end)}.",
        f"Promotion: {interface.promotion.kind}. Ranking: {interface.ranking.kind}. "
        f"Threads: {scenario.comments.tree.kind}.",
    ]
    if planted or changes:
        stories = count(len(planted), "planted story", "planted stories")
        lines.append(f"{stories} and {count(len(changes), 'timed change')}.")
    return [*filter(None, lines)]


def _span(hours: float) -> str:
    return f"{hours / 24:,g} days" if hours >= 48 else f"{hours:g} h"


def _present(scenarios: list["Scenario"], source: str) -> list[str]:
    """The files that the runs would read, which must be there."""
    files = list(dict.fromkeys(file for scenario in scenarios for file in scenario.files()))
    for file in files:
        if not file.is_file():
            raise InputError(
                f"{source}: there is no file {file}. "
                "A path is taken from the folder of the YAML file that names it."
            )
    return [str(file) for file in files]


def _networks(scenarios: list["Scenario"]) -> list[str]:
    """Read each network that comes from a file, and say what it holds."""
    specs = dict.fromkeys(each.network for each in scenarios if each.network.kind == "file")
    if not specs:
        return []
    from simsocial import networks

    with output.progress() as progress:
        return [networks.build(spec, 0, 0, progress).summary for spec in specs]


@app.command()
def scenarios(
    name: Annotated[
        str | None, options.argument("[NAME]", "Print this one's file, to copy and edit.")
    ] = None,
    schema: Annotated[
        bool,
        typer.Option("--schema", help="Print the JSON Schema of scenario files."),
    ] = False,
    as_json: options.Json = False,
) -> None:
    """List the bundled scenarios, experiments and searches, or print one."""
    from simsocial.scenario import catalog
    from simsocial.scenario.documents import read_document
    from simsocial.scenario.mistakes import suggest

    if schema:
        print(catalog.JSON_SCHEMA.read_text(encoding="utf-8"), end="")
        return
    groups = {
        folder or "scenarios": catalog.of_kind(kind) for kind, (folder, *_) in catalog.KINDS.items()
    }
    if name is None:
        _list(groups, as_json)
        return
    paths = {name: path for group in groups.values() for name, path in group.items()}
    if name not in paths:
        raise InputError(f"nothing called {name!r} is bundled. {suggest(name, paths, 'names')}")
    if as_json:
        output.json(read_document(paths[name]).data)
    else:
        print(paths[name].read_text(encoding="utf-8"), end="")


def _list(groups: dict[str, dict[str, Path]], as_json: bool) -> None:
    from simsocial.scenario.catalog import KINDS
    from simsocial.scenario.documents import read_document

    listed = {
        group: {
            name: read_document(path).data.get("description", "") for name, path in paths.items()
        }
        for group, paths in groups.items()
    }
    if as_json:
        output.json(listed)
        return
    width = max(len(name) for entries in listed.values() for name in entries)
    for (group, entries), (*_, command) in zip(listed.items(), KINDS.values(), strict=True):
        output.heading(f"{group.capitalize()}, for `simsocial {command} NAME`")
        for name, description in entries.items():
            output.say(f"  {name:<{width}}  {description.strip()}")
        output.say()
    output.say("`simsocial scenarios NAME` prints one, to copy and edit.")
