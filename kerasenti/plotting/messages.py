"""The language of figures, tables and pages. English is in the source, and Chinese is in `zh.po`.

Example:
    >>> with language("zh"):
    ...     _("Study: {name}", name="cars")
    '实验：cars'
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from kerasenti.support.errors import unknown

LANGUAGES = ("en", "zh")

_LONGEST_STORED = 1000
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
def catalogue(code: str, context: str | None = None) -> dict[str, str]:
    """Each English message with its translation. The messages of `stored` have a context of their own."""
    from babel.messages.pofile import read_po

    with Path(__file__).with_name(f"{code}.po").open("rb") as file:
        messages = read_po(file)
    return {str(each.id): str(each.string) for each in messages if each.id and each.context == context}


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


def stored(text: str) -> str:
    """Translate English that was written earlier, such as a recipe's claim or a note on a corpus.

    It, or else each of its sentences, is matched against the catalogue's "stored" messages.
    Other text, such as a user's own, is returned as it is.
    """
    if current_language() == "en" or len(text) > _LONGEST_STORED:
        return text
    for message, translation in catalogue(current_language(), "stored").items():
        pattern = re.sub(r"\\{(\w+)\\}", r"(?P<\1>.+?)", re.escape(message))
        if match := re.fullmatch(pattern, text):
            return translation.format(
                **{name: class_name(value) for name, value in match.groupdict().items()}
            )
    parts = re.split(r"(?<=\.) (?=[A-Z\d])", text)
    return sentences(*map(stored, parts)) if len(parts) > 1 else text


def sentences(*parts: str) -> str:
    """The parts that are not empty, as one paragraph. Chinese has no space after a full stop."""
    return " ".join(filter(None, parts)).replace("。 ", "。")


def listed(items: Iterable[str]) -> str:
    """The items with the current language's commas between them."""
    return _(", ").join(items)


def class_name(name: str) -> str:
    """A class as a report shows it. The standard names are translated, and a user's own are kept."""
    standard = (N_("very_negative"), N_("negative"), N_("neutral"), N_("positive"), N_("very_positive"))
    return _(name) if name in standard else name
