"""`simsocial explain`."""

from typing import Annotated

from simsocial.cli import options
from simsocial.cli.app import app
from simsocial.cli.run_study import run_study


@app.command()
def explain(
    scenario: options.StudyScenario,
    settings: options.Set = None,
    replications: Annotated[
        int | None, options.option("N", "Runs whose stories go through every step.", "8", min=2)
    ] = None,
    metrics: options.Metrics = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    out: options.Out = None,
    allow_code: options.AllowCode = False,
    as_json: options.Json = False,
) -> None:
    """Explain the gap between the rate equation and a site, by adding one thing at a time.

    It saves and resumes as `experiment` does.
    """
    from simsocial.results.repeating import recall
    from simsocial.scenario import load_scenario, parse_settings

    overrides, stored = parse_settings(settings), recall(scenario, "explain")
    # Bad input is refused before the slow imports.
    load_scenario(stored["arguments"]["scenario"] if stored else scenario, overrides)

    from simsocial import report, studies

    run_study(
        studies.explain_gap,
        report.gap_page,
        as_json,
        scenario=scenario,
        overrides=overrides,
        replications=replications,
        metrics=metrics or None,
        seed=seed,
        workers=workers,
        cluster=cluster,
        out=out,
        allow_code=allow_code,
    )
