import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lepidic.errors import InputError
from lepidic.tables.dates import DateColumn

SPELLINGS = ["%Y-%m-%d", "%Y%m%d", "%Y/%m/%d 10:30", "%Y年%m月%d日", "%d %b %Y", "%B %d, %Y"]


@given(
    st.dates(dt.date(1950, 1, 1), dt.date(2100, 1, 1)),
    st.sampled_from([*SPELLINGS, "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y"]),
)
def test_a_date_is_read_in_the_spelling_of_its_column(date, spelling):
    column = DateColumn([dt.date(2024, 3, 25).strftime(spelling)])
    assert column.parse(date.strftime(spelling)) == date


@pytest.mark.parametrize("others", [[], ["25/03/2024", "03/25/2024"]])
def test_day_and_month_are_never_guessed(others):
    with pytest.raises(InputError, match="day or its month first"):
        DateColumn(others).parse("01/02/2024")


@pytest.mark.parametrize("text", ["March 2024", "2024", "45321", "1/2/24", "2024-02-30", "soon"])
def test_what_is_no_full_date_is_refused(text):
    with pytest.raises(InputError, match="YYYY-MM-DD"):
        DateColumn([]).parse(text)
