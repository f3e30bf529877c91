"""`fetch`."""

from pathlib import Path
from typing import Annotated

import typer

from kerasenti.cli.printing import print_text


def fetch(
    names: Annotated[
        list[str], typer.Argument(help="Papers, all, labs, studies, corpora, models or Hugging Face names.")
    ],
    out: Annotated[Path, typer.Option(help="The folder to fill.")],
    scale: Annotated[str, typer.Option(help="For a paper: download what this scale needs.")] = "standard",
) -> None:
    """Download corpora, word lists and BERT's weights, for a machine with no internet."""
    from kerasenti.study import offline

    gathered = offline.fetch(names, out, scale)
    if gathered:
        print_text(
            f"{out} has {', '.join(gathered)}. On the other machine, set KERASENTI_MIRROR to its path."
        )
    else:
        print("Nothing needs to be downloaded: pip installs all that these need.")
