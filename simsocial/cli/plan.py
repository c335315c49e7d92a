"""`simsocial plan-test`."""

from pathlib import Path
from typing import Annotated

import typer

from simsocial.cli import options, output, vote_inputs
from simsocial.cli.app import app
from simsocial.cli.run_study import run_study


@app.command("plan-test")
def plan_test(
    scenario: Annotated[
        str,
        options.argument(
            "SCENARIO",
            "A scenario file, a bundled name, a plan's file, or a stored plan to repeat.",
        ),
    ],
    change: options.Change = None,
    metric: Annotated[
        str | None,
        options.option("NAME", "What the test measures, or your own as `file.py:name`.", "votes"),
    ] = None,
    designs: Annotated[
        list[str] | None,
        options.option(
            "NAME",
            "`split`, `alternating` or `before_after`. May be repeated.",
            "all that are possible",
            "--design",
        ),
    ] = None,
    power: Annotated[
        float | None, options.option("CHANCE", "The wanted chance of finding the effect.", "0.8")
    ] = None,
    alpha: Annotated[
        float | None, options.option("CHANCE", "The chance of a false alarm.", "0.05")
    ] = None,
    share: Annotated[
        float | None,
        options.option("SHARE", "The share of readers in a split's test group.", "0.5"),
    ] = None,
    period: Annotated[
        int | None, options.option("DAYS", "The length of alternating periods.", "1")
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The site's snapshots or log of votes, for its noise."),
    ] = None,
    daily: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="In place of `--data`: the metric's `value` on each `day`."
        ),
    ] = None,
    columns: vote_inputs.Columns = None,
    time_unit: vote_inputs.TimeUnit = None,
    encoding: options.Encoding = None,
    settings: options.Set = None,
    days: Annotated[
        int | None, options.option("N", "The days of each simulated run.", "28")
    ] = None,
    replications: Annotated[
        int | None, options.option("N", "The runs of each design.", "20")
    ] = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    out: options.Out = None,
    allow_code: options.AllowCode = False,
    as_json: options.Json = False,
) -> None:
    """Say how many days a real test of a change needs, and what it would measure."""
    from simsocial import report, studies, tables
    from simsocial.scenario import parse_settings

    plan = run_study(
        studies.plan_test,
        report.plan_page,
        as_json,
        scenario=scenario,
        change=parse_settings(change, "--change") or None,
        overrides=parse_settings(settings),
        metric=metric,
        designs=designs or None,
        power=power,
        alpha=alpha,
        share=share,
        period=period,
        data=data,
        daily=daily,
        columns=tables.parse_names(columns) if columns else None,
        time_unit=time_unit,
        encoding=encoding,
        days=days,
        replications=replications,
        seed=seed,
        workers=workers,
        cluster=cluster,
        out=out,
        allow_code=allow_code,
    )
    for note in plan.record.notes if plan.record else ():
        output.note(note)
