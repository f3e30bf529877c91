"""`serve`."""

from typing import Annotated

import typer

from kerasenti.cli import options


def serve(
    checkpoint: options.OptionalCheckpoint = None,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines connect.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    language: options.Language = None,
) -> None:
    """Score reviews from a web page, or through a JSON API."""
    from kerasenti.runtime.checkpoint import GENERAL
    from kerasenti.serve import run

    run(checkpoint or GENERAL, host, port, language or "en")
