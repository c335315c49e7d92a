"""`simsocial run`."""

import dataclasses
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from simsocial.cli import options, output
from simsocial.cli.app import app

if TYPE_CHECKING:
    from simsocial.results.stored_runs import Recipe
    from simsocial.scenario import Scenario
    from simsocial.streams import Seeds


class Engine(StrEnum):
    compiled = "compiled"
    agents = "agents"


class Logs(StrEnum):
    stream = "stream"
    keep = "keep"
    none = "none"


@app.command()
def run(
    scenario: Annotated[
        str,
        options.argument("SCENARIO", "A scenario file, a bundled name, or a stored run to repeat."),
    ],
    settings: options.Set = None,
    seed: options.Seed = None,
    engine: Annotated[
        Engine | None,
        typer.Option(
            help="`compiled` by default. `agents` runs every user through Python, far more slowly, "
            "and gives the same tables."
        ),
    ] = None,
    logs: Annotated[
        Logs,
        typer.Option(
            help="`stream` writes votes and comments as they happen, `keep` holds them in memory "
            "until the end, and `none` leaves them out."
        ),
    ] = Logs.stream,
    out: options.Out = None,
    allow_code: options.AllowCode = False,
    as_json: options.Json = False,
) -> None:
    """Simulate a site, compare it with both papers' models, and write its tables and report."""
    recipe, repeated = _recipe(scenario, settings, seed, engine)
    _run(recipe, out, allow_code, as_json, logs, repeated)


def run_and_show(
    scenario: "Scenario",
    seed: "int | Seeds",
    name: str,
    *,
    out: Path | None,
    allow_code: bool,
    as_json: bool,
) -> None:
    """Do what `simsocial run` does, for a scenario that another command has in hand."""
    from simsocial.results.stored_runs import Recipe

    _run(Recipe(name, scenario, seed), out, allow_code, as_json, Logs.stream, None)


def _run(
    recipe: "Recipe",
    out: Path | None,
    allow_code: bool,
    as_json: bool,
    logs: Logs,
    like: dict[str, Any] | None,
) -> None:
    """Make a run, store it and print its findings. `like` is the manifest of one to equal."""
    stored = recipe.output(out, logs)
    with output.progress() as progress, stored.writing() as folder:
        from simsocial.report.run import subtitle, write_run
        from simsocial.results.stored_runs import difference_from
        from simsocial.studies.comparison.findings import in_brief
        from simsocial.studies.comparison.result import compare

        where = folder if logs is Logs.stream else logs is Logs.keep
        result = recipe.simulate(allow_code=allow_code, logs=where, progress=progress)
        comparison = compare(result, progress)
        progress("Writing the report", 0, 1)
        write_run(comparison, folder, stored.manifest)

    summary: dict[str, Any] = {
        "out": stored.path,
        "seed": result.seed,
        "network": result.network.summary,
    }
    summary |= comparison.to_data()
    if like:
        difference = difference_from(like, result)
        summary["same_as_stored"] = not difference
        summary["cautions"] = [*filter(None, [difference]), *comparison.cautions]
    if as_json:
        return output.json(summary)
    output.heading(f"{recipe.name}: {subtitle(result)}")
    if result.network.users > 1:
        output.say(result.network.summary)
    if summary.get("same_as_stored"):
        output.say("Every story ended as it did in the stored run.")
    output.say()
    output.sentences(summary["findings"])
    later = comparison.paper_cautions if comparison.far else []
    output.cautions(text for text in summary["cautions"] if text not in later)
    if later:
        output.say()
        output.heading("Against the papers' models")
        output.sentences(in_brief(comparison))
        output.cautions(later)
    return output.saved(stored.path)


def _recipe(
    source: str, settings: list[str] | None, seed: int | None, engine: Engine | None
) -> tuple["Recipe", dict[str, Any] | None]:
    """What to run, and the manifest of the stored run that it should equal, if there is one."""
    from simsocial import results
    from simsocial.results.repeating import name_of, stored_at
    from simsocial.results.stored_runs import Recipe, files_read, read_run_manifest
    from simsocial.scenario import load_scenario, parse_settings

    overrides = parse_settings(settings) | ({} if seed is None else {"seed": seed})
    manifest = None
    if path := stored_at(source):
        manifest = read_run_manifest(path)
        recipe = Recipe.from_manifest(manifest)
        scenario = load_scenario(recipe.scenario, overrides)
        used = {str(file.resolve()) for file in files_read(scenario)}
        results.check_inputs({"inputs": {k: v for k, v in manifest["inputs"].items() if k in used}})
    else:
        scenario = load_scenario(source, overrides)
        recipe = Recipe(name_of(source), scenario, scenario.seed)
    recipe = dataclasses.replace(
        recipe,
        scenario=scenario,
        seed=scenario.seed if "seed" in overrides else recipe.seed,
        engine=str(engine or recipe.engine),
    )
    return recipe, None if overrides else manifest
