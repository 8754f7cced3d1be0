"""Keys and scales as version 1 wrote them. Users keep these in files, so none may ever change."""

import hashlib
from datetime import date, datetime

import pytest

from recursa import hilbert

SCALE = """{"format": "recursa.hilbert.scale", "version": 1, "order": 8, "axes": [
  {"method": "linear", "kind": "number", "low": "-180", "high": "180.0"},
  {"method": "linear", "kind": "number", "low": "9007199254740993", "high": "9007199254741248"},
  {"method": "linear", "kind": "datetime64[s]", "low": "1704067200", "high": "1704068220"},
  {"method": "rank", "kind": "datetime64[D]", "breaks": ["0", "365", "365"]},
  {"method": "rank", "kind": "text", "breaks": ["007", "Bern", "\\u6771"]}]}"""


def test_a_stored_scale_gives_the_same_cells():
    rows = [
        (-180, 2**53 + 1, datetime(2024, 1, 1), date(1969, 1, 1), ""),
        (0.0, 2**53 + 8, datetime(2024, 1, 1, 0, 1), date(1971, 1, 1), "Bern"),
        (90.5, 2**53 + 256, datetime(2024, 1, 1, 0, 17), date(2000, 1, 1), "Oslo"),
    ]
    keys = hilbert.keys(rows, scale=hilbert.Scale.from_json(SCALE))
    assert hilbert.decode(keys, order=8, dims=5).tolist() == [
        [0, 0, 0, 0, 0],
        [127, 7, 15, 128, 96],
        [191, 255, 255, 192, 128],
    ]


@pytest.mark.parametrize(
    ("point", "order", "key", "octets"),
    [
        ((7, 1), 3, 62, "3e"),
        ((12345, 54321), 16, 1555040834, "5cb00a42"),
        ((4294967296, 0), 33, 67638061603601689258, "03aaaaaaaaaaaaaaaa"),
        ((1, 2, 3), 2, 22, "16"),
        ((100, 2000, 30000), 21, 5021264521334, "000004911ab02876"),
        ((1, 22, 333, 4000, 5), 12, 141789637010304367, "01f7bcec72d4ad6f"),
    ],
)
def test_keys_of_the_curve(point, order, key, octets):
    assert hilbert.encode(point, order=order) == key
    assert hilbert.encode(point, order=order, as_bytes=True).hex() == octets
    assert hilbert.decode(bytes.fromhex(octets), order=order, dims=len(point)) == point


@pytest.mark.parametrize(
    ("shape", "keys"),
    [
        ((5, 3), [0, 1, 2, 5, 4, 3, 6, 9, 10, 7, 8, 11, 14, 13, 12]),
        (
            (4, 7),
            [
                0,
                7,
                8,
                11,
                12,
                15,
                16,
                1,
                6,
                9,
                10,
                13,
                14,
                17,
                2,
                5,
                26,
                25,
                22,
                21,
                18,
                3,
                4,
                27,
                24,
                23,
                20,
                19,
            ],
        ),
        ((3, 3, 2), [0, 17, 5, 12, 6, 11, 1, 16, 4, 13, 7, 10, 2, 15, 3, 14, 8, 9]),
        (
            (2, 5, 3),
            [
                0,
                3,
                4,
                11,
                8,
                7,
                12,
                17,
                18,
                13,
                16,
                19,
                14,
                15,
                20,
                1,
                2,
                5,
                10,
                9,
                6,
                29,
                24,
                23,
                28,
                25,
                22,
                27,
                26,
                21,
            ],
        ),
    ],
)
def test_keys_of_small_paths(shape, keys):
    assert hilbert.path(shape).inverse().tolist() == keys


@pytest.mark.parametrize(
    ("shape", "digest"),
    [
        ((14, 24), "a9ffaf05b6ab0d11"),
        ((135, 240), "737f6b29e5035a63"),
        ((999, 40), "e3cc6677f01c1ec9"),
        ((101, 1000), "701cd2eb0064ad9d"),
        ((16, 9, 4), "c1b515db7e949fea"),
        ((27, 27, 27), "8f5654b35d35e0b2"),
        ((30, 45, 41), "5b349f82fb7e5e3f"),
        ((7, 50, 6), "4b04ab2074e75fe5"),
    ],
)
def test_digests_of_larger_paths(shape, digest):
    cells = hilbert.path(shape).cells().astype("<i4")
    assert hashlib.sha256(cells.tobytes()).hexdigest()[:16] == digest


@pytest.mark.parametrize(
    ("shape", "cell", "key"),
    [
        ((1000000007, 1000000000), (123456789, 987654321), 984606917759915822),
        ((1000000000, 1000000000, 30), (5, 6, 7), 340),
        ((1920, 1080, 241), (1000, 500, 120), 310312750),
    ],
)
def test_keys_of_huge_paths(shape, cell, key):
    assert hilbert.path(shape).encode(cell) == key
    assert hilbert.path(shape).decode(key) == cell
