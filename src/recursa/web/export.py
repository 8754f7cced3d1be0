"""The page as a static site, which runs this very package in Pyodide.

Pyodide comes from npm and the wheels from pip, by whatever registries those are set to use.
"""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

from recursa.core.errors import InputError
from recursa.formats.atomic import PathLike, atomic_folder
from recursa.web import api

_PACKAGE = Path(__file__).parent.parent
_STATIC = _PACKAGE / "web" / "static"
PYODIDE = "pyodide@314.0.8"
_PYODIDE_FILES = (
    *("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm"),
    *("pyodide-lock.json", "python_stdlib.zip"),
)
_PURE = ("latex2mathml", "lazy_loader")
_COMPILED = {"numpy": "numpy>=2.6.0rc1,<2.7", "flint": "python-flint>=0.9,<0.10"}
"""By the name under which each is imported. The site fetches them only once they are needed."""


def export(folder: PathLike, *, overwrite: bool = False) -> None:
    """Write the site, whole or not at all. Only an empty folder or an earlier site is replaced."""
    held = {path.name for path in Path(folder).glob("*")}
    own = {"catalogue.json", "python", *(path.name for path in _STATIC.iterdir())}
    if held and (held - own or "catalogue.json" not in held):
        raise InputError(f"{folder} holds {min(held - own or held)}. Give a new or empty folder.")
    with atomic_folder(folder, overwrite=overwrite or not held) as site:
        shutil.copytree(_STATIC, site, dirs_exist_ok=True, copy_function=shutil.copyfile)
        (python := site / "python").mkdir()
        _fetch_pyodide(python)
        runtime = _fetch_wheels(python)
        runtime["archives"].append(_pack_recursa(python))
        (site / "catalogue.json").write_text(json.dumps(api.catalogue() | {"runtime": runtime}))


def _fetch_pyodide(folder: Path) -> None:
    if not (npm := shutil.which("npm")):
        raise InputError("The export needs npm, to fetch Pyodide. Install Node.js.")
    with tempfile.TemporaryDirectory() as scratch:
        _run("npm", npm, "pack", PYODIDE, "--pack-destination", scratch)
        with tarfile.open(next(Path(scratch).glob("*.tgz"))) as package:
            for name in _PYODIDE_FILES:
                member = package.extractfile(f"package/{name}")
                assert member
                (folder / name).write_bytes(member.read())


def _fetch_wheels(folder: Path) -> dict[str, Any]:
    about = json.loads((folder / "pyodide-lock.json").read_bytes())["info"]
    _run(
        *("pip", sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"),
        f"--platform=pyemscripten_{about['abi_version']}_wasm32",
        f"--python-version={about['python']}",
        f"--dest={folder}",
        *(f"{name}=={version(name)}" for name in _PURE),
        *_COMPILED.values(),
    )

    def wheel(name: str) -> str:
        return next(folder.glob(f"*{name}-*.whl")).name

    return {"archives": list(map(wheel, _PURE)), "wheels": {x: wheel(x) for x in _COMPILED}}


def _pack_recursa(folder: Path) -> str:
    with zipfile.ZipFile(folder / "recursa.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted([*_PACKAGE.rglob("*.py"), *_PACKAGE.rglob("*.pyi")]):
            archive.writestr(path.relative_to(_PACKAGE.parent).as_posix(), path.read_bytes())
    return "recursa.zip"


def _run(tool: str, *command: str) -> None:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise InputError(f"{tool} could not fetch what the site needs. It said:\n{done.stderr}")
