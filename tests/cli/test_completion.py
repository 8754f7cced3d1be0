import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete

from recursa.cli.app import recursa


def offered(line):
    *words, typed = line.split(" ")
    items = ShellComplete(recursa, {}, "recursa", "").get_completions(words, typed)
    return [item.value if item.type == "plain" else f"<{item.type}>" for item in items]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", ["expr", "walk", "hilbert", "serve", "completion"]),
        ("hilbert d", ["decode", "draw"]),
        ("expr solve 1 2 --sa", ["--same"]),
        ("expr solve --same t", ["tree", "text"]),
        ("expr solve --game k", ["krypto", "komachi"]),
        ("walk survival --moves x --piece k", ["knight", "king"]),
        ("walk survival --edge ", ["fall", "stay", "legal", "wrap", "bounce"]),
        ("walk survival --map ", ["<file>"]),
        ("walk survival --plot ", ["<file>"]),
        ("hilbert sort ", ["<file>"]),
        ("expr grade ", ["<file>"]),
    ],
)
def test_what_tab_offers(line, expected):
    assert offered(line) == expected


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_each_shell_has_a_script(cli, shell):
    assert f"_RECURSA_COMPLETE={shell}_complete" in cli("completion", shell).out


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_bash_completes_through_the_script():
    script = (
        'eval "$(recursa completion bash)"; COMP_WORDS=(recursa walk sur); COMP_CWORD=2; '
        '_recursa_completion recursa; echo "${COMPREPLY[@]}"'
    )
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    printed = subprocess.check_output(["bash", "-c", script], env=os.environ | {"PATH": path})
    assert printed == b"survival\n"
