import io

import pytest

from recursa import InputError
from recursa.core.run import Run
from recursa.formats.series import read_numbers


def numbers(text):
    return " ".join(map(str, read_numbers(enumerate(io.StringIO(text, newline=""), 1), Run())))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Prices 2024\r\n\r\n1.5\r\n"−2e1";\r\n# 3\r\n.5\r\n\r\n', "1.5 -20.0 0.5"),
        ('Made 3 May\n""\nPM2.5\n$\n""\n1\n', "nan 1.0"),
        ("```csv\nprice\n1\n```\n", "1.0"),
        ("price\n#DIV/0!\n1\n#VALUE!\nNA\n-inf\n2\n", "nan 1.0 nan nan nan 2.0"),
    ],
)
def test_a_column_as_people_save_it(text, expected):
    assert numbers(text) == expected


@pytest.mark.parametrize("cell", ["about 1.5", "$1.5", "1,5", "(2)", "1_000", "1e999", "1.5 kg"])
@pytest.mark.parametrize("above", ["price", "7"])
def test_a_bad_value_is_never_skipped(above, cell):
    with pytest.raises(InputError, match=r"^Line 2\b"):
        numbers(f"{above}\n{cell}\n3\n")


@pytest.mark.parametrize("gap", ["", " ", ";", "\n"])
def test_an_empty_line_never_shifts_the_values_after_it(gap):
    with pytest.raises(InputError, match=r"^Line 3 is empty"):
        numbers(f"price\n1\n{gap}\n3\n")
