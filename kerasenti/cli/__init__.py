"""The `kerasenti` command: arguments and printing. Each command imports what it needs when it runs."""

import atexit
import gc
import io
import os
import sys

import typer

from kerasenti.cli import (
    aspects,
    classifiers,
    corpus,
    listings,
    marks,
    offline,
    options,
    papers,
    server,
    studies,
    vectors,
)
from kerasenti.support.errors import KerasentiError
from kerasenti.support.terminal import printable

app = typer.Typer(
    help="Sentiment analysis of Chinese reviews.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    studies.study,
    papers.replicate,
    studies.report,
    classifiers.train,
    classifiers.evaluate,
    classifiers.predict,
    classifiers.explain,
    aspects.aspects,
    server.serve,
    vectors.embed,
    vectors.pretrain,
    offline.fetch,
    marks.mark,
    listings.models,
):
    app.command(cls=options.Command)(command)
app.add_typer(corpus.corpus_app, name="corpus")


def main() -> None:
    """A user's mistake exits with status 2 and one message."""
    atexit.register(gc.freeze)  # Python would otherwise spend a second on garbage as it exits.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding=None if stream.isatty() else "utf-8",
                errors="replace" if stream.isatty() else "surrogateescape",
            )
    try:
        app()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (KerasentiError, OSError) as error:
        print(printable(f"Error: {error}"), file=sys.stderr)
        sys.exit(2)
