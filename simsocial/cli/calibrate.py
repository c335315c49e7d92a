"""`simsocial calibrate`."""

import shlex
from typing import Annotated, Any

import typer

from simsocial.cli import options, output
from simsocial.cli.app import app
from simsocial.cli.run_study import run_study
from simsocial.errors import InputError


@app.command()
def calibrate(
    scenario: options.StudyScenario,
    tune: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY", help="A key to tune, or `KEY=LOW..HIGH`. May be repeated."),
    ] = None,
    target: Annotated[
        list[str] | None,
        typer.Option(
            metavar="METRIC=VALUE",
            help="A value to come within 5% of, `METRIC=LOW..HIGH` with one end or both, or "
            "`digg-2006` for the vote paper's figures. A metric may be your own, as "
            "`file.py:name`. May be repeated.",
        ),
    ] = None,
    settings: options.Set = None,
    replications: Annotated[
        int | None, options.option("N", "Runs of each setting that is tried, at first.", "2", min=1)
    ] = None,
    rounds: Annotated[
        int | None, options.option("N", "The most rounds of search.", "30", min=1)
    ] = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    out: options.Out = None,
    allow_code: options.AllowCode = False,
    as_json: options.Json = False,
) -> None:
    """Tune keys of a scenario until several metrics meet their targets, and write the scenario."""
    from simsocial import report, studies
    from simsocial.scenario import parse_settings

    result = run_study(
        studies.calibrate,
        report.calibration_page,
        as_json,
        scenario=scenario,
        tune=keys_to_tune(tune) if tune else None,
        targets=_targets(target) if target else None,
        overrides=parse_settings(settings),
        replications=replications,
        rounds=rounds,
        seed=seed,
        workers=workers,
        cluster=cluster,
        out=out,
        allow_code=allow_code,
    )
    if result.path and not as_json:
        output.say(f"Run it:  simsocial run {shlex.quote(str(result.path))}")


def keys_to_tune(texts: list[str]) -> dict[str, Any]:
    """The keys that `--tune` names, each with its range or None."""
    from simsocial.studies.calibration.terms import parse_range

    keys = dict(map(parse_range, texts))
    for key, ends in keys.items():
        if isinstance(ends, float):
            raise InputError(
                f"--tune {key}={ends:g}: give a range, as {key}=LOW..HIGH, or the key alone. "
                "--set gives it a value to start from."
            )
    return keys


def _targets(texts: list[str]) -> dict[Any, Any]:
    from simsocial.studies.calibration.terms import named_targets, parse_range

    targets: dict[Any, Any] = {}
    for name, value in map(parse_range, texts):
        targets |= named_targets(name) if value is None else {name: value}
    return targets
