"""The limits on a table, which docs/data.md states."""

from kerasenti.support.errors import KerasentiError

MAX_TEXT_LENGTH = 100_000
MAX_COLUMNS = 16_384  # As in Excel.


def too_long(where: str) -> KerasentiError:
    """The error for a text past the limit."""
    return KerasentiError(
        f"{where}: a text is longer than the limit of {MAX_TEXT_LENGTH:,} characters. Shorten or split it."
    )
