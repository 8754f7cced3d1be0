import pytest

SUMS = ("expr", "sweep", "--game", "make10", "--ops", "+", "--values", "integer", "--range", "0..2")


def test_json_has_the_figures_and_the_table(cli):
    answer = cli(*SUMS, "--json", "--by", "target").json
    assert (answer["hands"], answer["value"], answer["sequence_value"]) == ("715", "4", "15")
    assert answer["by_target"][2] == {"target": "2", "hands": "2"}


def test_the_summary_and_the_tables(cli):
    assert "4 of 2,145" in cli(*SUMS).out
    assert cli(*SUMS, "--by", "target").out.split() == ["target", "hands", *"011122"]
    lines = cli(*SUMS, "--by", "hand", "--csv").out.splitlines()
    assert lines[:3] == ["hand,targets,arrangements", "0 0 0 0,1,1", "0 0 0 1,1,4"]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ((), 2, "--game"),
        (("--game", "countdwn"), 2, "Did you mean 'countdown'"),
        (("--game", "24", "--csv"), 2, "--by"),
        (("--game", "24", "--range", "9..1"), 2, "empty"),
        (("--game", "countdown", "--concat"), 3, "--time-limit"),
    ],
)
def test_a_refusal_names_its_cause(cli, arguments, status, words):
    outcome = cli("expr", "sweep", *arguments)
    assert outcome.status == status
    assert words in outcome.err


def test_an_own_deck_or_size(cli):
    own = cli("expr", "sweep", "--deck", "1..3,1..3", "--size", 2, "--range", "4,6", "--json").json
    assert (own["hands"], own["value"]) == ("6", "4")
    assert cli("expr", "sweep", "--game", 24, "--size", 2, "--json").json["value"] == "5"
