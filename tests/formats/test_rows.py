import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recursa import InputError, LimitError
from recursa.formats.judge import read_cases
from recursa.formats.rows import read_arguments, read_table


def lines(text):
    return enumerate(io.StringIO(text, newline=""), 1)


def numbers(text):
    return [row.numbers for row in read_table(lines(text), [("x", "y")]).rows]


@pytest.mark.parametrize(
    "text",
    [
        "7,1\n0,1234\n",
        "7 1\r\n0   1234",
        "  7 , 1  # first\n\n# none\n,,\n0,1234,,\n",
        "7;1\r0;1234\r",
        "\t7\t1\n\t0\t1234\n",
        ",7,1\n,0,1234\n",
        "| 7 | 1 |\n| 0 | 1234 |\n",
        '"7","1"\n"0","1234"\n',
        "(7, 1),\n[0, 1234]\n",
        "７，１\n0\u00a01234\n",
        "7.0,1.00\n0.000000,1.234E+03\n",
        "7.000000000000000000e+00 1.000000000000000000e+00\n0.0e+00 1.234000000000000000e+03\n",
        "7,0;1,0\n0,0;1234,0\n",
        "sep=;\n7;1\n0;1234\n",
        "Survey of the town\n\nrow,col\n7,1\n0,1234\n",
        ",row,col\n0,7,1\n1,0,1234\n",
        'name,Y,X,note\n"Ash, north",1,7\nElm,1234,0,old\n',
        'name,x,y\n"Ash\nnorth",7,1\nElm\t&amp;,0,1234\n',
        "name,x,y\n#1,7,1\n# Oak,5,5\nShop #2,0,1234 # last\n",
        "Survey of x and y\ny x\n1 7\n1234 0\n",
        "#,x,y\n1,7,1\n2,0,1234\n",
        "x,y\n7,1\n#5,5\n0,1234\n",
        "name,x,y\nTotal,7,1\nShell,0,1234\n",
        "Survey,\n,\n7,1\n0,1234\n",
        "```csv\nid,x,y\n1,7,1\n2,0,1234\n```\n",
    ],
)
def test_rows_as_people_save_them(text):
    assert numbers(text) == [(7, 1), (0, 1234)]


def test_numbers_have_any_length():
    assert numbers(f"1{'0' * 5000} 2^70 -3") == [(10**5000, 2**70, -3)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2\n\n# note\n3,x", "Line 4: .* not 'x'"),
        ("O,1\n2,3", "Line 1: .* not 'O'"),
        ("NaN,NaN\n2,3", "Line 1: .* not 'NaN'"),
        ("1,2\n#N/A,3", "Line 2: .* not '#N/A'"),
        ("x,y\n#REF!,#REF!\n1,2", "Line 2: .* not '#REF!'"),
        ("1,2\n,3", "Line 2: A value is missing"),
        ("1,,2", "Line 1: A value is missing"),
        ("1.5,2", "not '1.5'"),
        ("1.000;2", "not '1.000'"),
        ("1,000;2", "not '1,000'"),
        ('"1,234",2', "not '1,234'"),
        ("1.23457E+11,2", r"not '1.23457E\+11'"),
        ("9007199254740992.0,2", "not '9007199254740992.0'"),
        ("hello", "Line 1: .* not 'hello'"),
        ("x,y\n1", "Line 2: A value is missing"),
        ("name,x,y\nAsh,7,1\nTotal,7,1\n", "Line 3: .* a row of totals"),
        ('name,x,y\n"Ash,7,1\nElm,0,4\n', "Line 2: A quotation mark is not closed"),
        (",7,1\n5,0,4", "Line 2 fills a column that is empty in the first row"),
        ("PK\3\4\0\0", "Line 1 is not text"),
        ("x,y\n1,234,5", "Line 2 does not fit the columns that line 1 names: x, y"),
    ],
)
def test_what_is_in_doubt_is_refused_by_line(text, message):
    with pytest.raises(InputError, match=message):
        numbers(text)


def test_a_header_alone_has_no_rows():
    assert numbers("name,x,y\n") == []


@pytest.mark.parametrize("text", ["2^999999 " * 1000, "1 " * (2**20 + 1)], ids=["powers", "many"])
def test_a_row_of_too_many_bits_is_refused(text):
    with pytest.raises(LimitError, match=r"Line 1: .* 4,194,304 bits"):
        numbers(text)


@given(st.text("0123456789,;\t| \n\r\"'()#.e-xy７", max_size=20))
def test_any_text_is_read_or_refused_by_line(text):
    try:
        places = [row.place for row in read_table(lines(text), [("x", "y")]).rows]
    except InputError as error:
        places = [str(error)]
    assert all(place.startswith("Line ") for place in places)


def test_arguments_are_never_taken_for_names_or_comments():
    assert read_arguments(["(7, 1)"]) == [("Argument 1", (7, 1))]
    for argument in ("x,y", "#1", ""):
        with pytest.raises(InputError, match="Argument 2: "):
            read_arguments(["7,1", argument])


@pytest.mark.parametrize("text", ["2\n1 2\n3 4", "1 2\n3 4", "b,a\n2,1\n4,3", "2,\n1,2\n3,4"])
def test_cases_with_or_without_their_count(text):
    assert [case.numbers for case in read_cases(lines(text), "ab")] == [(1, 2), (3, 4)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing\n", "empty"),
        ("3\n1 2\n3 4", "Line 1: The count of cases is 3, but the input has 2"),
        ("1\n1 2\n\n3 4", "Line 4 is the first too many"),
        ("-1\n1 2", "count of cases is -1"),
        ("2\n1 2\n3", "Line 3: A case is 2 numbers, 'a b', not 1"),
        ("two\n1 2\n3 4", "line 1 names: two"),
    ],
)
def test_bad_cases_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        list(read_cases(lines(text), "ab"))
