"""What `serve --export` may write over. The browser's tests run the site itself."""

import json
from pathlib import Path

import pytest

from recursa.web import export


def test_a_site_replaces_only_an_empty_folder_or_an_earlier_site(cli, tmp_path):
    assert cli("serve", "--export", tmp_path, "--json").json == {"value": str(tmp_path)}
    assert "--overwrite" in cli("serve", "--export", tmp_path).err
    (tmp_path / "index.html").write_text("earlier")
    assert cli("serve", "--export", tmp_path, "--overwrite").status == 0
    assert "Recursa" in (tmp_path / "index.html").read_text()


@pytest.mark.parametrize("names", [["index.html"], ["catalogue.json", ".git"], ["python"]])
def test_other_files_are_never_lost(cli, tmp_path, names):
    for name in names:
        (tmp_path / name).write_text("mine")
    outcome = cli("serve", "--export", tmp_path, "--overwrite")
    assert (outcome.status, f"holds {names[-1]}." in outcome.err) == (2, True)
    assert [(tmp_path / name).read_text() for name in names] == ["mine"] * len(names)


def test_without_npm_it_says_so_and_leaves_nothing(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "needs npm" in cli("serve", "--export", tmp_path / "site").err
    assert list(tmp_path.iterdir()) == []


def test_a_failed_download_is_quoted(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    outcome = cli("serve", "--export", tmp_path / "site")
    assert (outcome.status, "pip could not fetch" in outcome.err) == (2, True)
    assert list(tmp_path.iterdir()) == []


def test_the_worker_is_type_checked_against_the_pyodide_that_it_gets():
    tools = json.loads((Path(__file__).parents[2] / "package.json").read_text())
    assert f"pyodide@{tools['devDependencies']['pyodide']}" == export.PYODIDE
