"""`simsocial fit threads` and `simsocial grow`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from simsocial.cli import options, output
from simsocial.cli.app import app, fit
from simsocial.errors import InputError

Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="NAME=HEADER",
        help="Say which column is `comment_id`, `parent_id`, `thread_id`, `time`, `author`, "
        "`group` or `type`, by its header or position. In nested JSON give keys, also for "
        "`replies`. May be repeated.",
    ),
]
Parentless = Annotated[
    Literal["stories", "comments"] | None,
    typer.Option(help="What the rows without a parent are, if the file leaves that open."),
]


@fit.command("threads")
def fit_threads(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="Tables of comments, a site's JSON, mail, MATLAB parent vectors, or folders of "
            "those or of a run.",
            show_default=False,
        ),
    ],
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Fit only this model, not all. May be repeated."),
    ] = None,
    column: Columns = None,
    anonymous: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AUTHOR", help="An account that many share, or `''` for none. May be repeated."
        ),
    ] = None,
    parentless: Parentless = None,
    encoding: options.Encoding = None,
    held_out: Annotated[
        float, typer.Option(metavar="SHARE", help="The share of threads held out to score on.")
    ] = 0.25,
    bootstrap: Annotated[
        int,
        typer.Option(
            metavar="N", help="Check the errors by resampling threads this many times.", min=0
        ),
    ] = 0,
    least_threads: Annotated[
        int, typer.Option(metavar="N", help="Fit each group with at least this many.", min=1)
    ] = 100,
    baselines: Annotated[
        bool,
        typer.Option(
            "--baselines",
            help="Also fit Galton-Watson processes, and the T-model with its stopping rule.",
        ),
    ] = False,
    export: Annotated[
        bool, typer.Option("--export", help="Also write the threads as `comments.parquet`.")
    ] = False,
    seed: options.Seed = None,
    out: options.Out = None,
    json: options.Json = False,
) -> None:
    """Fit the thread models to a dump of comments, compare them and judge them against it."""
    from simsocial import tables, threads
    from simsocial.results import Output
    from simsocial.threads.models import model_named
    from simsocial.threads.reading.sources import files_in

    for name in model or ():
        model_named(name)
    paths, names = files_in(files), tables.parse_names(column or [])
    reading: dict[str, Any] = dict(columns=names, anonymous=anonymous, parentless=parentless)
    reading |= {"encoding": encoding} if encoding else {}
    study: dict[str, Any] = dict(
        models=model,
        held_out=held_out,
        resamples=bootstrap,
        least_threads=least_threads,
        baselines=baselines,
        seed=1 if seed is None else seed,
    )
    name = files[0].resolve().name + (f" and {len(files) - 1} more" if files[1:] else "")
    stored = Output(out, "fit threads", name, reading | study | {"export": export}, paths)
    with output.progress() as progress:
        from simsocial.report.thread_report import COMPARISON_FORMATS, threads_page
        from simsocial.studies.thread_analysis import analyse_threads

        forest = threads.read(files, **reading, progress=progress)
        analysis = analyse_threads(forest, **study, progress=progress)
        progress("Writing the report", 0, 1)
        with stored.writing() as folder:
            analysis.write(folder)
            threads_page(analysis, name).save(folder / "report.html")
            if export:
                forest.to_frame().to_parquet(folder / "comments.parquet")
    if json:
        output.json(analysis.to_data() | {"out": stored.path})
        return
    output.heading(f"The threads of {name}")
    output.sentences(analysis.findings())
    output.cautions(analysis.cautions())
    shown = dict.fromkeys([analysis.main.model, analysis.comparison.best.model])
    frames = [analysis.parameters.loc[[*shown]], analysis.bootstrap, analysis.comparison.table]
    if analysis.baselines:
        frames += [analysis.baselines.parameters, analysis.baselines.table]
    for table in frames:
        if table is not None:
            output.say()
            output.table(table, COMPARISON_FORMATS)
    output.saved(stored.path)


@app.command()
def grow(
    scenario: Annotated[
        str,
        typer.Argument(
            metavar="SCENARIO",
            help="A site such as `slashdot`, or any scenario, whose `comments.tree` is used.",
            show_default=False,
        ),
    ],
    count: Annotated[
        int | None,
        typer.Option("--threads", metavar="N", help="How many threads: 1,000 by default.", min=1),
    ] = None,
    size: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Comments in each. By default sizes are geometric, with the paper's mean for the "
            "site named, or else Meneame's.",
            min=1,
        ),
    ] = None,
    like: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Take the sizes and authors from these threads."),
    ] = None,
    column: Columns = None,
    parentless: Parentless = None,
    encoding: options.Encoding = None,
    csv: Annotated[bool, typer.Option("--csv", help="Write CSV, not Parquet.")] = False,
    settings: options.Set = None,
    seed: options.Seed = None,
    out: options.Out = None,
    json: options.Json = False,
) -> None:
    """Grow threads of given sizes under a thread model, without simulating a site."""
    from simsocial import tables, threads, words
    from simsocial.results import Output
    from simsocial.scenario import load_scenario, parse_settings
    from simsocial.scenario.trees import MEAN_SIZES
    from simsocial.threads.growth import draw_sizes
    from simsocial.threads.reading.sources import files_in

    if like and (count or size):
        raise InputError("--like sets the number of threads and their sizes. Give it or them.")
    loaded = load_scenario(scenario, parse_settings(settings or []))
    tree, seed = loaded.comments.tree, loaded.seed if seed is None else seed
    paths, names = files_in(like) if like else [], tables.parse_names(column or [])
    mean = size or MEAN_SIZES.get(scenario, MEAN_SIZES["meneame"])
    asked = dict(tree=tree, threads=count, size=size, mean=mean, columns=names, csv=csv, seed=seed)
    given = dict(parentless=parentless, encoding=encoding)
    reading: dict[str, Any] = {key: value for key, value in given.items() if value}
    stored = Output(out, "grow", f"grow {Path(scenario).stem}", asked | reading, paths)
    with output.progress() as progress:
        real = threads.read(like, names, **reading, progress=progress) if like else None
        sizes = draw_sizes(count or 1000, mean, seed, bool(size)) if real is None else real
        forest = threads.grow(sizes, tree, seed, progress)
        summary = threads.measure(forest).summary
        with stored.writing() as folder:
            if csv:
                tables.write_csv(forest.to_frame(), folder / "comments.csv")
            else:
                forest.to_frame().to_parquet(folder / "comments.parquet")
    cautions = real.reading.sentences()[1:] if real is not None and real.reading else []
    if json:
        counts = {"threads": len(forest), "comments": forest.comments, "cautions": cautions}
        output.json({"tree": tree, "seed": seed, **counts, "summary": summary, "out": stored.path})
        return
    grown = f"{words.count(len(forest), 'thread')} with {words.count(forest.comments, 'comment')}"
    output.heading(f"Grew {grown} under the {tree.kind} model")
    output.cautions([" ".join(cautions)] if cautions else [])
    output.table(summary.rename_axis("statistic").to_frame("value"))
    output.saved(stored.path)
