"""A column of dates as users type them, and the day, week or month that each falls in."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone

from kerasenti.support.errors import KerasentiError

PERIODS = ("day", "week", "month")
ORDERS = ("ymd", "dmy", "mdy")

_YEARS = range(1990, 2100)
_LONGEST = 60
_EXCEL_DAY_0 = date(1899, 12, 30)
_CHINA = timezone(timedelta(hours=8))
_CHINESE_NUMBER = re.compile("[〇○零一二三四五六七八九十]+(?=[年月日号])")
_CHINESE_DIGITS = str.maketrans("〇○零一二三四五六七八九", "000123456789")
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4}|\d\d(?= ?年)) ?[-/.年_ ] ?(\d\d?) ?[-/.月_ ] ?(\d\d?)")
_ANY_ORDER = re.compile(r"(?<![\d:])(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d?)(?!\d)")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:\d{6}|\.0|[ t].*)?")
_MONTH_ONLY = re.compile(r"((?:19|20)\d\d) ?(?:[-/.年] ?(\d\d?) ?月?份?|(\d\d))")
_NUMBER = re.compile(r"(\d+)(?:\.\d*)?")
_MONTH_NAME = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec")


class Dates:
    """The dates in a column.

    Args:
        values: The column's cells.
        column: Its name, for messages.
        order: "ymd", "dmy" or "mdy", for dates such as 03/04/2024. It is needed only if the column does not
            settle it.

    Attributes:
        days: Each cell's date, or None if it is empty or not a date.
    """

    def __init__(self, values: Sequence[str], column: str, order: str | None = None) -> None:
        self._column = column
        typed = {value: _tidy(value) for value in dict.fromkeys(values) if value.strip()}
        readings = {value: _readings(text) for value, text in typed.items()}
        readings = {value: found for value, found in readings.items() if found}
        unread = [value for value in values if value in typed and value not in readings]
        if not readings or len(unread) > sum(value in readings for value in values):
            example = f"has values such as {unread[0][:_LONGEST]!r}" if unread else "is empty"
            raise KerasentiError(
                f"The column {column!r} {example}. Give --date a column of dates with their years, "
                "such as 2024-03-05 or 2024年3月5日."
            )
        order = self._settle_order(readings, order)
        self.days = [readings[value][order] if value in readings else None for value in values]
        self._month_only = next((value for value in readings if _is_month(typed[value])), None)

    def choose_period(self, every: str | None) -> str:
        """`every` if the dates allow it. By default, a period that suits the time that they span."""
        if self._month_only:
            if every not in (None, "month"):
                raise KerasentiError(
                    f"The column {self._column!r} has dates with no day, such as {self._month_only!r}. "
                    "Use --every month."
                )
            return "month"
        known = [day for day in self.days if day]
        span = (max(known) - min(known)).days
        return every or ("day" if span <= 31 else "week" if span <= 183 else "month")

    def _settle_order(self, readings: dict[str, dict[str, date]], given: str | None) -> str:
        """The one order in which every cell is a date."""
        possible = [given] if given else list(ORDERS)
        for value, found in readings.items():
            if not (remaining := [order for order in possible if order in found]):
                reason = "--date-order gives" if given else "earlier rows have"
                raise KerasentiError(
                    f"In the column {self._column!r}, {value!r} is not a date in the order "
                    f"{' or '.join(possible)}, which {reason}. "
                    "Write all the dates in one order, such as 2024-03-05."
                )
            possible = remaining
        for value, found in readings.items():
            if len({found[order] for order in possible}) > 1:
                choices = " or ".join(f"{found[order]} (--date-order {order})" for order in possible)
                raise KerasentiError(
                    f"The dates in the column {self._column!r} are ambiguous: {value!r} could be {choices}. "
                    "Give --date-order, or write the year first, with four digits."
                )
        return possible[0]


def period_start(day: date, every: str) -> date:
    """The first day of the period that holds `day`. A week starts on Monday."""
    if every == "week":
        return day - timedelta(days=day.weekday())
    return day.replace(day=1) if every == "month" else day


def _tidy(value: str) -> str:
    """In lower case, with ASCII digits for full-width and Chinese ones."""

    def digits(match: re.Match[str]) -> str:
        tens, ten, units = match[0].translate(_CHINESE_DIGITS).partition("十")
        return f"{tens or 1}{units or 0}" if ten else tens

    text = " ".join(unicodedata.normalize("NFKC", value).lower().split()).lstrip("'")
    return _CHINESE_NUMBER.sub(digits, text[:_LONGEST])


def _readings(text: str) -> dict[str, date]:
    """The date that `text` is in each order of day, month and year in which it is one."""
    if _YEAR_FIRST.match(text) or not (match := _ANY_ORDER.search(text)):
        day = _unambiguous(text)
        return dict.fromkeys(ORDERS, day) if day and day.year in _YEARS else {}
    first, second, third = match.groups()
    days = {
        "ymd": _date(first, second, third),
        "dmy": _date(third, second, first),
        "mdy": _date(third, first, second),
    }
    return {order: day for order, day in days.items() if day}


def _unambiguous(text: str) -> date | None:
    if match := _YEAR_FIRST.search(text) or _COMPACT.fullmatch(text):
        return _date(*match.groups())
    if match := _MONTH_ONLY.fullmatch(text):
        return _date(match[1], match[2] or match[3], "1")
    if match := _NUMBER.fullmatch(text):
        digits = match[1]
        if len(digits) == 5:
            return _EXCEL_DAY_0 + timedelta(days=int(digits))
        if len(digits) in (10, 13):  # Unix time, in seconds or milliseconds.
            return datetime.fromtimestamp(int(digits[:10]), _CHINA).date()
    return _in_english(text)


def _in_english(text: str, default_day: int = 1) -> date | None:
    """A date with its month's name, such as 5 March 2024."""
    if _MONTH_NAME.search(text):
        from dateutil.parser import parse

        with suppress(ValueError, OverflowError):
            # A date with no year gets the year 4, which the caller refuses.
            return parse(text.upper(), default=datetime(4, 1, default_day), ignoretz=True).date()
    return None


def _is_month(text: str) -> bool:
    return bool(_MONTH_ONLY.fullmatch(text)) or _in_english(text, 1) != _in_english(text, 2)


def _date(year: str, month: str, day: str) -> date | None:
    if len(year) == 2:
        year = f"19{year}" if year >= "90" else f"20{year}"
    with suppress(ValueError):
        if int(year) in _YEARS:
            return date(int(year), int(month), int(day))
    return None
