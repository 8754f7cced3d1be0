"""Make a virtual environment that holds Recursa and the named dependency groups.

Usage: environment.py FOLDER [GROUP ...]

Each group that is wholly installed leaves a stamp, FOLDER/installed/GROUP, which is a copy of the
pyproject.toml it came from. The stamp "root" names the checkout. Stamps go before an install and
come back after it, so an interrupted one is never taken for whole. `common.sh` reads them too.
"""

import fcntl
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROJECT = (ROOT / "pyproject.toml").read_bytes()


def holds(stamp: Path, content: bytes) -> bool:
    return stamp.exists() and stamp.read_bytes() == content


def run(python: Path, *command: str | Path) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([python, "-m", *command], stdin=subprocess.DEVNULL, stdout=sys.stderr)


def install(python: Path, groups: list[str]) -> None:
    declared = tomllib.loads(PROJECT.decode())["dependency-groups"]
    extra = [requirement for group in groups for requirement in declared[group]]
    pip = ["pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile"]
    run(python, *pip, "--editable", ROOT, *extra).check_returncode()
    # Start-up time is a feature. Unlike pip, this uses every core, skips the libraries' own tests,
    # and covers an editable install. A file that it cannot compile does no harm.
    libraries = python.parent.parent / "lib"
    run(
        python, "compileall", "-qq", "-j0", "-x", "site-packages/.*/tests/", libraries, ROOT / "src"
    )


def ensure(folder: Path, groups: list[str]) -> None:
    python, stamps, names = folder / "bin" / "python", folder / "installed", ["recursa", *groups]
    whole = python.exists() and holds(stamps / "root", bytes(ROOT))
    if whole and all(holds(stamps / name, PROJECT) for name in names):
        return
    print(f"Setting up {folder.name}; this can take a minute.", file=sys.stderr)
    shutil.rmtree(stamps, ignore_errors=True)
    if not whole:
        venv.create(folder, clear=True, symlinks=True, with_pip=True)
    install(python, groups)
    stamps.mkdir()
    for name in names:
        (stamps / name).write_bytes(PROJECT)
    (stamps / "root").write_bytes(bytes(ROOT))


if __name__ == "__main__":
    with Path(__file__).open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)  # Two first runs must not install over each other.
            ensure(ROOT / sys.argv[1], sys.argv[2:])
        except subprocess.CalledProcessError:
            sys.exit("Setting up failed; see the messages above. The next run starts afresh.")
        except KeyboardInterrupt:
            sys.exit(130)
