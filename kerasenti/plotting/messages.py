"""The language of figures, tables and pages. English is in the source, and Chinese is in `zh.po`.

Example:
    >>> with language("zh"):
    ...     _("Study: {name}", name="cars")
    '实验：cars'
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from kerasenti.support.errors import unknown

LANGUAGES = ("en", "zh")

_language = ContextVar("language", default="en")


def check_language(code: str) -> str:
    if code not in LANGUAGES:
        raise unknown("language", code, LANGUAGES)
    return code


@contextmanager
def language(code: str) -> Iterator[None]:
    """Inside this block, and in this thread only, `_` gives the language `code`: "en" or "zh"."""
    token = _language.set(check_language(code))
    try:
        yield
    finally:
        _language.reset(token)


def current_language() -> str:
    return _language.get()


@cache
def catalogue(code: str) -> dict[str, str]:
    """Each English message with its translation."""
    from babel.messages.pofile import read_po

    with Path(__file__).with_name(f"{code}.po").open("rb") as file:
        return {str(message.id): str(message.string) for message in read_po(file) if message.id}


def _(message: str, /, **values: object) -> str:
    """`message` in the current language, with its `{fields}` filled from `values`.

    A message that the catalogue lacks is returned as it is. Pass users' text as a value, not as the message.
    """
    if current_language() != "en":
        message = catalogue(current_language()).get(message) or message
    return message.format(**values) if values else message


def N_(message: str) -> str:
    """Mark a constant for the catalogue, as gettext does. Translate it with `_` where it is shown."""
    return message


def sentences(*parts: str) -> str:
    """The parts that are not empty, as one paragraph. Chinese has no space after a full stop."""
    return " ".join(filter(None, parts)).replace("。 ", "。")


def listed(items: Iterable[str]) -> str:
    """The items with the current language's commas between them."""
    return _(", ").join(items)


def class_name(name: str) -> str:
    """A class as a report shows it. The standard names are translated, and a user's own are kept."""
    standard = (N_("negative"), N_("neutral"), N_("positive"))
    return _(name) if name in standard else name
