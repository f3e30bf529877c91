"""The error raised for a user's mistake."""

from collections.abc import Iterable

from kerasenti.support.terminal import printable


class KerasentiError(ValueError):
    """A mistake that the user can correct. The message names the cause and the remedy."""

    def __str__(self) -> str:
        return printable(super().__str__())  # Messages quote users' text.


def unknown(what: str, received: object, legal: Iterable[str]) -> KerasentiError:
    """The error for a name that is not among the legal ones, with the nearest as a suggestion."""
    from difflib import get_close_matches

    names = list(legal)
    near = get_close_matches(str(received).lower(), names, n=1)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    return KerasentiError(f"Unknown {what} {received!r}.{hint} Choose from: {', '.join(names)}.")
