"""`simsocial experiment`, `simsocial variance` and `simsocial show`."""

import dataclasses
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from simsocial.cli import options, output
from simsocial.cli.app import app
from simsocial.cli.run_study import run_study
from simsocial.errors import InputError


@app.command()
def experiment(
    file: Annotated[
        str,
        options.argument(
            "FILE",
            "An experiment's file or bundled name, a stored one to repeat, or a scenario "
            "with `--change`.",
        ),
    ],
    change: options.Change = None,
    settings: options.Set = None,
    replications: Annotated[
        int | None,
        typer.Option(metavar="N", help="Runs of each arm, in place of what the file says."),
    ] = None,
    metrics: options.Metrics = None,
    uncertain: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=RANGE",
            help="A key in doubt, as in users.novelty_half_life=6h..2d. Repeat it for more.",
        ),
    ] = None,
    no_alternatives: options.NoAlternatives = False,
    seed: options.Seed = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    replay: Annotated[
        str | None,
        typer.Option(
            metavar="ARM:N", help="Instead, repeat one run in full. ARM:N@3 is one at setting 3."
        ),
    ] = None,
    out: options.Out = None,
    allow_code: options.AllowCode = False,
    as_json: options.Json = False,
) -> None:
    """Compare designs on the same seeds, and say what changes and how surely.

    Runs are saved as they finish. The same command resumes, and more replications compute only
    the new ones. It exits with 1 if any run failed.
    """
    from simsocial.metrics import METRICS
    from simsocial.results.repeating import name_of, recall
    from simsocial.scenario import parse_settings
    from simsocial.scenario.experiment import load_experiment, one_change

    keys: dict[str, Any] = {"replications": replications, "seed": seed, "metrics": metrics}
    keys["uncertain"] = parse_settings(uncertain, "--uncertain") or None
    keys["alternatives"] = False if no_alternatives else None
    overrides, stored = parse_settings(settings), None if change else recall(file, "experiment")
    plan = stored["arguments"].get("experiment") if stored else file
    if change:
        plan = one_change(file, parse_settings(change, "--change"))
    loaded = load_experiment(plan, overrides, METRICS, **keys)
    if change:
        loaded = dataclasses.replace(loaded, name=name_of(file))
    loaded.check_levers()
    if replay is not None:
        from simsocial.studies.experiments.result import replay_seed
        from simsocial.studies.experiments.study import settled

        at = re.fullmatch(r"(.*:\d+)@(\d{1,9})", replay)
        arm, number = _run_named(at[1] if at else replay, "baseline:0")
        setting = int(at[2]) if at else 0
        run_seed = replay_seed(loaded, arm, number, setting)
        name = f"{stored['name'] if stored else loaded.name}-{arm}-{number}"
        name += f"-setting-{setting}" if setting else ""
        with output.progress() as progress, _trials(allow_code, progress) as runner:
            loaded, _ = settled(runner, loaded)
        return _replay(loaded.scenarios(setting)[arm], run_seed, name, out, allow_code, as_json)

    from simsocial import report, studies

    given = (
        {"experiment": file, "overrides": overrides, **keys} if stored else {"experiment": loaded}
    )
    where: dict[str, Any] = dict(workers=workers, cluster=cluster, out=out, allow_code=allow_code)
    run_study(studies.run_experiment, report.experiment_page, as_json, **given, **where)
    return None


@app.command()
def variance(
    scenario: options.StudyScenario,
    settings: options.Set = None,
    worlds: Annotated[
        int | None, options.option("N", "Audiences to replay the same stories for, or 0.", "30")
    ] = None,
    blocks: Annotated[
        int | None, options.option("N", "Blocks of eight runs on crossed seeds, or 0.", "30")
    ] = None,
    metrics: options.Metrics = None,
    precision: Annotated[
        float | None,
        options.option("SHARE", "The precision to plan for, as a share of the mean.", "0.01"),
    ] = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    replay: Annotated[
        str | None,
        typer.Option(metavar="PART:N", help="Instead, repeat `world:N` or `crossed:N` in full."),
    ] = None,
    out: options.Out = None,
    allow_code: options.AllowCode = False,
    as_json: options.Json = False,
) -> None:
    """Say how much of a story's fate is luck, and where the variance between runs comes from.

    It replays the same stories in many worlds, and splits each metric's variance among the network,
    the stories and the audience. It saves and resumes as `experiment` does.
    """
    from simsocial.results.repeating import name_of, recall
    from simsocial.scenario import load_scenario, parse_settings

    overrides = parse_settings(settings) | ({} if seed is None else {"seed": seed})
    stored = recall(scenario, "variance")
    loaded = load_scenario(stored["arguments"].get("scenario") if stored else scenario, overrides)
    if replay is not None:
        from simsocial.scenario.horizon import free_keys, own_keys
        from simsocial.studies.horizon import settle
        from simsocial.studies.variance.result import seeds_of

        part, number = _run_named(replay, "world:0")
        name = f"{stored['name'] if stored else name_of(scenario)}-{part}-{number}"
        seeds = seeds_of(loaded.seed, part, number)
        given = stored["arguments"] if stored else {"scenario": own_keys(scenario)}
        free = free_keys(given["scenario"], [overrides], given.get("lengthen"))
        with output.progress() as progress, _trials(allow_code, progress) as runner:
            loaded = loaded.with_values(settle(runner, {"": loaded}, loaded.seed, free).values)
        return _replay(loaded, seeds, name, out, allow_code, as_json)

    from simsocial import report, studies

    run_study(
        studies.study_variance,
        report.variance_page,
        as_json,
        scenario=scenario,
        overrides=overrides,
        worlds=worlds,
        blocks=blocks,
        metrics=metrics or None,
        precision=precision,
        workers=workers,
        cluster=cluster,
        out=out,
        allow_code=allow_code,
    )
    return None


@app.command()
def show(
    folder: Annotated[Path, options.argument("FOLDER", "A result of any command.")],
    as_json: options.Json = False,
) -> None:
    """Print a stored result's findings again. Nothing is computed, and no code is run."""
    from simsocial.results import open_result

    output.result(open_result(folder), as_json)


def _run_named(text: str, example: str) -> tuple[str, int]:
    name, _, number = text.rpartition(":")
    if not (name and number.isdecimal() and len(number) < 10):
        raise InputError(f"--replay {text!r:.80}: write a name and a number, as in {example}.")
    return name, int(number)


def _trials(allow_code: bool, progress: Any) -> Any:
    """A runner for the trials that settle a study's horizon, which a replay must share."""
    from simsocial.running import Runner

    return Runner(workers=1, allow_code=allow_code, progress=progress)


def _replay(
    scenario: Any, seed: Any, name: str, out: Path | None, allow_code: bool, as_json: bool
) -> None:
    from simsocial.cli.run import run_and_show

    run_and_show(scenario, seed, name, out=out, allow_code=allow_code, as_json=as_json)
