"""`simsocial explore`."""

import signal
from typing import Annotated

import typer

from simsocial.cli import options, output
from simsocial.cli.app import app


@app.command()
def explore(
    scenario: Annotated[
        str,
        typer.Argument(
            metavar="[SCENARIO]",
            help="A bundled name, a scenario or experiment file, a fitted site or a stored result.",
        ),
    ] = "digg-2006",
    settings: options.Set = None,
    port: Annotated[
        int | None, options.option("N", "The port, or 0 for any free one.", "8642 if it is free")
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    workers: options.Workers = None,
    allow_code: options.AllowCode = False,
) -> None:
    """Change a design in the browser, and see its pages and its effects at once.

    It needs the extra `explore`, listens on this machine only, and runs until Ctrl-C.
    """
    from simsocial.scenario import parse_settings

    overrides = parse_settings(settings)
    with output.progress() as progress:
        progress("Starting", 0, 1)
        from simsocial.explorer.launch import Explorer, serve

        explorer = Explorer(
            scenario,
            overrides,
            port=port,
            workers=workers,
            allow_code=allow_code,
            progress=progress,
        )
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with explorer:
            serve(explorer, browser=not no_browser)
    finally:
        signal.signal(signal.SIGTERM, before)
