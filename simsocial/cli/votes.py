"""`simsocial solve`, `simsocial fit votes` and `simsocial predict`."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any

import typer

from simsocial import words
from simsocial.cli import options, output
from simsocial.cli import vote_inputs as reading
from simsocial.cli.app import app, fit
from simsocial.errors import InputError

_ROWS = 10


@app.command()
def solve(
    interest: Annotated[
        float, typer.Option(metavar="R", help="The chance that a viewer votes.", show_default=False)
    ],
    fans: Annotated[int, typer.Option(metavar="S", help="The submitter's fans.", min=0)] = 0,
    hours: Annotated[
        float | None,
        typer.Option(metavar="H", help="The last age. By default, a story's lifetime."),
    ] = None,
    fan_interest: Annotated[
        float | None, typer.Option(metavar="R", help="The chance that a fan votes, if it differs.")
    ] = None,
    submitted_at: Annotated[
        float, typer.Option(metavar="HOUR", help="When it is submitted, where rates vary in time.")
    ] = 0,
    replications: Annotated[
        int, typer.Option(metavar="N", help="Runs of the random process.", min=0)
    ] = 10_000,
    scenario: reading.Site = None,
    settings: options.Set = None,
    parameter: reading.Parameter = None,
    seed: options.Seed = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Follow one story by the rate equation, the random process and the master equation."""
    from simsocial import tables, voting
    from simsocial.results import Output
    from simsocial.scenario import load_scenario, parse_settings
    from simsocial.studies.comparison.assumptions import outside_the_equation

    site = load_scenario(scenario or "digg-2006", parse_settings(settings))
    parameters = reading.parameters_of(site, parameter)
    if fan_interest is None and site.stories.fan_interest.factor != 1:
        fan_interest = min(interest * site.stories.fan_interest.factor, 1)
    asked: dict[str, Any] = dict(
        interest=interest,
        fans=fans,
        hours=site.stories.lifetime if hours is None else hours,
        fan_interest=fan_interest,
        submitted_at=submitted_at,
        replications=replications,
        seed=site.seed if seed is None else seed,
    )
    stored = Output(out, "solve", "story", asked | {"parameters": parameters.to_data()})
    ignored = words.listing([str(lever) for lever in outside_the_equation(site)])
    cautions = [f"The equations leave out this scenario's {ignored}."] if ignored else []
    with output.progress() as progress:
        from simsocial.report.vote_report import portrait_title, solve_page

        story = voting.portray(**asked, parameters=parameters, progress=progress)
        progress("Writing the report", 0, 1)
        with stored.writing() as folder:
            tables.write_csv(story.curve, folder / "curve.csv")
            tables.write_csv(story.boundary, folder / "boundary.csv")
            if story.odds is not None:
                tables.write_csv(story.odds.curve, folder / "promotion.csv")
            solve_page(story, cautions).save(folder / "report.html")
    _show(portrait_title(story), story.to_data(), cautions, [], stored.path, as_json)


@fit.command("votes")
def fit_votes(
    files: reading.Files,
    scenario: reading.Site = None,
    settings: options.Set = None,
    parameter: reading.Parameter = None,
    sample: Annotated[
        bool,
        typer.Option("--sample", help="These are only some of the site's stories."),
    ] = False,
    known_traffic: Annotated[
        bool,
        typer.Option("--known-traffic", help="The scenario's visit rate is the site's own."),
    ] = False,
    stories: reading.Stories = None,
    network: reading.Network = None,
    direction: reading.Direction = "fan_first",
    network_columns: reading.NetworkColumns = None,
    column: reading.Columns = None,
    time_unit: reading.TimeUnit = None,
    end: reading.End = None,
    upvote: reading.Upvotes = None,
    encoding: options.Encoding = None,
    digg_time: reading.DiggTime = False,
    seed: options.Seed = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Estimate each story's interest and the site's parameters from real votes."""
    from simsocial import tables, voting
    from simsocial.results import Output

    source = reading.Source(
        files,
        stories,
        network,
        direction,
        network_columns,
        column,
        time_unit,
        end,
        digg_time,
        upvote,
        encoding,
    )
    site = source.scenario(scenario, settings)
    asked: dict[str, Any] = dict(
        page_size=site.interface.page_size,
        sample=sample,
        known_traffic=known_traffic,
        fan_factor=site.stories.fan_interest.factor,
        friends_share=site.users.friends_share,
        seed=1 if seed is None else seed,
    )
    recorded = asked | source.settings() | {"scenario": site.to_data(), "parameters": parameter}
    stored = Output(out, "fit votes", source.name, recorded, source.inputs())
    with output.progress() as progress:
        from simsocial.report.vote_report import most_voted, votes_page

        result = voting.fit(*source.read(site, parameter), **asked, progress=progress)
        progress("Writing the report", 0, 1)
        with stored.writing() as folder:
            tables.write_csv(result.stories, folder / "stories.csv")
            tables.write_csv(result.site, folder / "site.csv")
            if result.ranks is not None:
                tables.write_csv(result.ranks.visibility, folder / "visibility.csv")
            votes_page(result, source.name).save(folder / "report.html")
    shown = [most_voted(result, _ROWS)]
    _show(
        f"{source.name}: {result.history.summary}",
        result.to_data(),
        [],
        shown,
        stored.path,
        as_json,
    )


@app.command()
def predict(
    files: reading.Files,
    hours: Annotated[
        float | None, typer.Option(metavar="H", help="Use only each story's first hours.")
    ] = None,
    votes: Annotated[
        int | None, typer.Option(metavar="N", help="Use only each story's first votes.")
    ] = None,
    history: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Learn from these earlier votes. May be repeated."),
    ] = None,
    backtest: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="Learn from this first share of the stories instead."),
    ] = None,
    horizon: Annotated[
        float | None,
        typer.Option(metavar="H", help="The age to forecast. By default, a story's lifetime."),
    ] = None,
    level: Annotated[float, typer.Option(metavar="SHARE", help="What intervals cover.")] = 0.9,
    one_interest: Annotated[
        bool, typer.Option("--one-interest", help="Do not tell fans' interest from the others'.")
    ] = False,
    scenario: reading.Site = None,
    settings: options.Set = None,
    parameter: reading.Parameter = None,
    stories: reading.Stories = None,
    network: reading.Network = None,
    direction: reading.Direction = "fan_first",
    network_columns: reading.NetworkColumns = None,
    column: reading.Columns = None,
    time_unit: reading.TimeUnit = None,
    end: reading.End = None,
    upvote: reading.Upvotes = None,
    encoding: options.Encoding = None,
    digg_time: reading.DiggTime = False,
    seed: options.Seed = None,
    out: options.Out = None,
    allow_code: options.AllowCode = False,
    as_json: options.Json = False,
) -> None:
    """Forecast promotion and final votes from early votes, beside log-linear extrapolation.

    It learns from runs of the scenario, unless given `--history` or `--backtest`. Stories whose
    record goes on to the horizon are also scored.
    """
    from simsocial import tables, voting
    from simsocial.results import Output

    if history and backtest is not None:
        raise InputError("--history and --backtest both say what to learn from. Give one.")
    source = reading.Source(
        files,
        stories,
        network,
        direction,
        network_columns,
        column,
        time_unit,
        end,
        digg_time,
        upvote,
        encoding,
    )
    earlier = dataclasses.replace(source, files=history, end=None) if history else None
    site = source.scenario(scenario, settings)
    asked: dict[str, Any] = dict(
        hours=hours,
        votes=votes,
        horizon=site.stories.lifetime if horizon is None else horizon,
        level=level,
        one_interest=one_interest,
        page_size=site.interface.page_size,
        seed=1 if seed is None else seed,
    )
    recorded = asked | source.settings() | {"scenario": site.to_data(), "parameters": parameter}
    recorded |= {"backtest": backtest, "history": [file.name for file in history or ()]}
    inputs = [*source.inputs(), *(earlier.inputs() if earlier else site.files())]
    stored = Output(out, "predict", source.name, recorded, inputs)
    with output.progress() as progress:
        from simsocial.report.vote_report import highest_forecasts, prediction_page
        from simsocial.studies.votes import simulated_past

        (record, parameters), cautions = source.read(site, parameter), []
        if backtest is not None:
            record, past = voting.split(record, backtest)
        elif earlier:
            past = earlier.read(site, parameter)[0]
        else:
            past = simulated_past(
                site, seed=asked["seed"], allow_code=allow_code, progress=progress
            )
            cautions.append(
                "The forecasts were learned from simulated runs, and hold only for a site like the "
                "scenario. To learn from your own site, give --history or --backtest."
            )
        result = voting.predict(record, past, parameters, **asked, progress=progress)
        progress("Writing the report", 0, 1)
        with stored.writing() as folder:
            tables.write_csv(result.stories, folder / "forecasts.csv")
            if not result.scores.empty:
                tables.write_csv(result.scores, folder / "scores.csv")
            prediction_page(result, source.name, cautions).save(folder / "report.html")
    shown = [highest_forecasts(result, _ROWS)]
    _show(f"Forecasts for {source.name}", result.to_data(), cautions, shown, stored.path, as_json)


def _show(
    title: str,
    data: dict[str, Any],
    cautions: list[str],
    tables: list[Any],
    out: Path,
    as_json: bool,
) -> None:
    from simsocial.report.vote_report import FORMATS

    data = data | {"cautions": [*cautions, *data["cautions"]], "out": out}
    if as_json:
        output.json(data)
        return
    output.heading(title)
    output.sentences(data["findings"])
    output.cautions(data["cautions"])
    for table in tables:
        output.say()
        output.table(table, FORMATS)
    output.saved(out)
