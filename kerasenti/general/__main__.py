"""`python -m kerasenti.general` rebuilds the shipped checkpoint from the catalogue."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from kerasenti.runtime import checkpoint
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError


def rebuild(out: Path, left_out: Sequence[str]) -> None:
    checkpoint.check_target(out)
    try:
        from kerasenti.general.build import build
    except ModuleNotFoundError as error:
        raise KerasentiError(
            f'Rebuilding needs the package {error.name}. Install it with: pip install ".[general]"'
        ) from error
    from kerasenti.general.examples import gather, read_recipe

    recipe = read_recipe()
    build(recipe, gather(recipe, left_out)).save(out)
    progress.say(f"Saved {out}.")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m kerasenti.general", description="Rebuild the model general.")
    parser.add_argument("--out", type=Path, help="the checkpoint's folder (default: replace the shipped one)")
    parser.add_argument(
        "--leave-out", nargs="+", default=[], metavar="CORPUS", help="corpora not to learn from; needs --out"
    )
    options = parser.parse_args(arguments)
    if options.leave_out and not options.out:
        parser.error("--leave-out needs --out, so that the shipped checkpoint is not replaced")
    try:
        rebuild(options.out or checkpoint.GENERAL, options.leave_out)
    except KerasentiError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
