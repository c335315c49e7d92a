"""`simsocial search` and `simsocial sensitivity`."""

import enum
from typing import Annotated, Any

import typer

from simsocial.cli import options
from simsocial.cli.app import app
from simsocial.cli.run_study import run_study
from simsocial.errors import InputError

Vary = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KEY=RANGE",
        help="A key to vary, as in `stories.rate=20..80`, in place of the file's. May be repeated.",
    ),
]


class Method(enum.StrEnum):
    sobol = "sobol"
    screening = "screening"


def _file(what: str) -> Any:
    return options.argument("FILE", f"{what}, a stored one to repeat, or a scenario with `--vary`.")


def _aim(way: str) -> Any:
    return typer.Option(metavar="METRIC", help=f"A metric to {way}. May be repeated.")


def _constraints(settings: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """As a search's file has them: for each metric, its bounds."""
    found: dict[str, dict[str, Any]] = {}
    for key, value in settings.items():
        metric, dot, bound = key.partition(".")
        if not dot:
            raise InputError(
                f"--constraint {key:.80}: add the kind of bound, as in {key:.80}.may_fall=2%. "
                "The others are may_rise, at_least and at_most."
            )
        found.setdefault(metric, {})[bound] = value
    return found


@app.command()
def search(
    file: Annotated[str, _file("A search's file or bundled name")],
    settings: options.Set = None,
    vary: Vary = None,
    maximize: Annotated[list[str] | None, _aim("raise")] = None,
    minimize: Annotated[list[str] | None, _aim("lower")] = None,
    constraint: Annotated[
        list[str] | None,
        typer.Option(
            metavar="METRIC.BOUND=VALUE",
            help="A limit, as in `mean_votes.may_fall=2%`, in place of the file's. The other "
            "bounds are `may_rise`, `at_least` and `at_most`. May be repeated.",
        ),
    ] = None,
    trials: Annotated[int | None, options.option("N", "Designs to try.", "60")] = None,
    replications: Annotated[int | None, options.option("N", "Runs of each.", "4")] = None,
    fresh: Annotated[
        int | None, options.option("N", "Fresh seeds to judge the winners on.", "30")
    ] = None,
    no_alternatives: options.NoAlternatives = False,
    metrics: options.Metrics = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    out: options.Out = None,
    allow_code: options.AllowCode = False,
    as_json: options.Json = False,
) -> None:
    """Find the best design for one aim or several, and judge it on fresh seeds.

    The winners are written as scenarios. It saves and resumes as `experiment` does, and more trials
    continue the same search.
    """
    from simsocial.results.repeating import recall
    from simsocial.scenario import parse_settings
    from simsocial.scenario.search import load_search

    keys: dict[str, Any] = dict(trials=trials, replications=replications, fresh=fresh, seed=seed)
    keys |= dict(
        vary=parse_settings(vary, "--vary") or None,
        maximize=maximize or None,
        minimize=minimize or None,
        constraints=_constraints(parse_settings(constraint, "--constraint")) or None,
    )
    keys["alternatives"] = False if no_alternatives else None
    keys["overrides"], stored = parse_settings(settings), recall(file, "search")
    # Bad input is refused before the slow imports.
    load_search(stored["arguments"].get("search") if stored else file, **keys)

    from simsocial import report, studies

    keys |= dict(search=file, metrics=metrics or None, allow_code=allow_code)
    where: dict[str, Any] = dict(workers=workers, cluster=cluster, out=out)
    run_study(studies.search_designs, report.search_page, as_json, **keys, **where)


@app.command()
def sensitivity(
    file: Annotated[str, _file("An analysis's file")],
    settings: options.Set = None,
    vary: Vary = None,
    effect: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=VALUE",
            help="Explain the effect of this change, and not the level. May be repeated.",
        ),
    ] = None,
    method: Annotated[
        Method | None,
        typer.Option(help="Shares of the variance, or a ranking.", show_default="sobol to 6 keys"),
    ] = None,
    samples: Annotated[
        int | None,
        options.option(
            "N", "Points to change each key from: a power of 2.", "128, or 16 to screen"
        ),
    ] = None,
    metrics: options.Metrics = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    out: options.Out = None,
    allow_code: options.AllowCode = False,
    as_json: options.Json = False,
) -> None:
    """Say which keys decide a metric or an effect, and how much is the simulation's own noise.

    It saves and resumes as `experiment` does, and more samples compute only the new ones.
    """
    from simsocial.results.repeating import recall
    from simsocial.scenario import parse_settings
    from simsocial.scenario.sensitivity import load_sensitivity

    keys: dict[str, Any] = dict(method=method and method.value, samples=samples, seed=seed)
    keys |= dict(
        vary=parse_settings(vary, "--vary") or None,
        effect=parse_settings(effect, "--effect") or None,
    )
    keys["overrides"], stored = parse_settings(settings), recall(file, "sensitivity")
    load_sensitivity(stored["arguments"].get("analysis") if stored else file, **keys)

    from simsocial import report, studies

    keys |= dict(analysis=file, metrics=metrics or None, allow_code=allow_code)
    where: dict[str, Any] = dict(workers=workers, cluster=cluster, out=out)
    run_study(studies.study_sensitivity, report.sensitivity_page, as_json, **keys, **where)
