from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasenti import KerasentiError
from kerasenti.aspects.dates import Dates, period_start


@pytest.mark.parametrize(
    "typed",
    [
        *("2024-03-05", "2024/3/5 9:30", "2024.3.5", "2024-03-05T23:30:00Z", "２０２４－０３－０５"),
        *(
            "2024年3月5日",
            "2024 年 3 月 5 号 12:30:11",
            "24年3月5日",
            "二〇二四年三月五日",
            "发表于2024-03-05",
        ),
        *("20240305", "20240305.0", "20240305123000", "45356", "45356.52", "1709600000", "1709600000123"),
        *("March 5, 2024", "5 Mar 2024", "05-Mar-24", "Tue Mar 05 10:00:00 +0800 2024", "'2024-03-05"),
    ],
)
def test_spellings_of_one_date(typed):
    assert Dates([typed], "date").days == [date(2024, 3, 5)]


@given(
    st.lists(st.dates(date(1995, 1, 1), date(2060, 1, 1)), min_size=1),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y %H:%M", "%d.%m.%y", "%y-%m-%d", "%m/%d/%y", "%Y%m%d"]),
)
def test_a_column_is_read_rightly_or_called_ambiguous(days, form):
    try:
        result = Dates([day.strftime(form) for day in days], "date").days
    except KerasentiError as error:
        result = days if "ambiguous" in str(error) else error
    assert result == days


def test_the_column_or_the_user_settles_the_order():
    assert Dates(["03/04/2024", "13/04/2024"], "date").days[0] == date(2024, 4, 3)
    assert Dates(["03/04/2024", "03/14/2024"], "date").days[0] == date(2024, 3, 4)
    assert Dates(["03/04/2024"], "date", "mdy").days == [date(2024, 3, 4)]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["03/04/2024"], "ambiguous.*--date-order dmy"),
        (["13/04/2024", "04/13/2024"], "one order"),
        (["3月5日", "3天前", "2024-03-05"], "with their years"),
        (["March 5"], "with their years"),
        (["", " "], "is empty"),
    ],
)
def test_columns_that_are_refused(values, message):
    with pytest.raises(KerasentiError, match=message):
        Dates(values, "date")


def test_a_few_cells_may_have_no_date():
    days = Dates(["2024-03-05", "2024-03-06", "", "昨天", "2024-02-30"], "date").days
    assert days[1:] == [date(2024, 3, 6), None, None, None]


@pytest.mark.parametrize("typed", ["2024-03", "2024年3月", "202403", "March 2024"])
def test_a_month_is_not_taken_for_its_first_day(typed):
    dates = Dates([typed], "date")
    assert (dates.days, dates.choose_period(None)) == ([date(2024, 3, 1)], "month")
    with pytest.raises(KerasentiError, match="--every month"):
        dates.choose_period("week")


def test_a_week_runs_across_the_new_year():
    assert (
        period_start(date(2025, 1, 5), "week")
        == period_start(date(2024, 12, 30), "week")
        == date(2024, 12, 30)
    )
