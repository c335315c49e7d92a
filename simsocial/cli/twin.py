"""`simsocial fit site`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from simsocial.cli import options, output
from simsocial.cli import vote_inputs as reading
from simsocial.cli.app import fit
from simsocial.cli.calibrate import keys_to_tune
from simsocial.cli.run_study import run_study


@fit.command("site")
def fit_site(
    files: Annotated[
        list[Path],
        options.argument(
            "FILE...",
            "Snapshots of a ranked page (time, rank, story, score), a log of votes "
            "(time, user, story), or a stored result of this command to repeat.",
        ),
    ],
    like: Annotated[
        str | None,
        typer.Option(
            metavar="SCENARIO",
            help="The design that the site is known to have: a bundled name, or a file that "
            "names at least its ranking.",
        ),
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="KEY=VALUE",
            help="A value that you know, which is then not fitted. May be repeated.",
        ),
    ] = None,
    tune: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY", help="A further key to fit, or `KEY=LOW..HIGH`. May be repeated."
        ),
    ] = None,
    hold_back: Annotated[
        str | None,
        options.option(
            "SHARE|DATE",
            "The last part, which is kept for the check: a share, or its first date.",
            "0.25",
        ),
    ] = None,
    comments: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The stories' comments, as `fit threads` reads them."),
    ] = None,
    stories: reading.Stories = None,
    network: reading.Network = None,
    direction: reading.Direction = "fan_first",
    network_columns: reading.NetworkColumns = None,
    columns: reading.Columns = None,
    time_unit: reading.TimeUnit = None,
    upvotes: reading.Upvotes = None,
    encoding: options.Encoding = None,
    rounds: Annotated[
        int | None, options.option("N", "The most rounds of search.", "12", min=2)
    ] = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    out: options.Out = None,
    allow_code: options.AllowCode = False,
    as_json: options.Json = False,
) -> None:
    """Fit a whole site to a record of it, and check that twin on the record's last part."""
    from simsocial import report, studies, tables
    from simsocial.scenario import parse_settings

    overrides = parse_settings(settings)
    if network:
        overrides["network"] = {"kind": "file", "path": str(network), "direction": direction}
        given = {"columns": reading.link_columns(network_columns), "encoding": encoding}
        overrides["network"] |= {key: value for key, value in given.items() if value}
    stored = len(files) == 1 and (files[0].is_dir() or files[0].name == "manifest.json")
    result = run_study(
        studies.fit_site,
        report.twin_page,
        as_json,
        data=files[0] if stored else files,
        like=like,
        overrides=overrides or None,
        hold_back=_share_or_date(hold_back),
        tune=keys_to_tune(tune) if tune else None,
        comments=comments,
        stories=stories,
        columns=tables.parse_names(columns) or None,
        time_unit=time_unit,
        upvotes=upvotes or None,
        encoding=encoding,
        rounds=rounds,
        seed=seed,
        workers=workers,
        cluster=cluster,
        out=out,
        allow_code=allow_code,
    )
    if result.path and not as_json:
        output.say(f"Run it:  simsocial run {shlex.quote(str(result.path))}")
        for note in result.notes:
            output.note(note)


def _share_or_date(text: str | None) -> Any:
    if text is None:
        return None
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        return text
