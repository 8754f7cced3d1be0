import io
import random

from recursa import InputError
from recursa.formats import digit_blocks
from recursa.formats.rows import read_table

HEADERS = ["", "", "x,y,z", "id,y,x", ",a,b", "a,b", "Title\n\na,b,c"]
ODD = ["", "# note", "1", "1,2,3,4", "1,,3", '"1\n2,3,4",5,6', "Total,1,2", "1e2,2,3", "9" * 120]


def table(text):
    return read_table(enumerate(io.StringIO(text, newline=""), 1), [("x", "y", "z"), ("x", "y")])


def outcome(text):
    try:
        return list(table(text).rows)
    except InputError as error:
        return str(error)


def some_text(rng):
    width = rng.choice([1, 2, 3, 3, 3])
    lines = [",".join(str(rng.randrange(1000)) for _ in range(width)) for _ in range(12)]
    lines.insert(rng.randrange(13), rng.choice(ODD + lines))
    text = "\n".join([rng.choice(HEADERS), *lines]) + rng.choice(["", "\n"])
    return text.replace(",", rng.choice(",;\t| ")).replace("\n", rng.choice(["\n", "\r\n", "\r"]))


def test_blocks_give_the_rows_and_errors_of_single_lines(monkeypatch):
    rng = random.Random(0)
    texts = [some_text(rng) for _ in range(400)]
    monkeypatch.setattr(digit_blocks, "_BLOCK_CHARACTERS", 30)
    by_blocks = list(map(outcome, texts))
    monkeypatch.setattr(digit_blocks, "_chunk", lambda _: [])
    assert by_blocks == list(map(outcome, texts))


def test_plain_lines_come_as_a_block():
    assert list(table("12\n34\r\n56").parts) == [(1, [(12,), (34,), (56,)])]
    assert list(table("id,y,x\n0,1,2\n1,3,4\n").parts) == [(2, [(2, 1), (4, 3)])]
