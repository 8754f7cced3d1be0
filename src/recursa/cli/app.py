"""The top command, and the one place where exceptions become failures."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import click

from recursa import InputError, LimitError, __version__
from recursa.cli import completion, serving
from recursa.cli.command import Group
from recursa.cli.failures import bad_input, interrupted, limit_reached
from recursa.cli.watchdog import Watchdog

_GROUPS = {
    "expr": "Arithmetic expressions that make a target.",
    "walk": "Where a randomly moving piece ends up.",
    "hilbert": "Points to Hilbert-curve keys and back.",
}


class _Recursa(Group):
    """Imports a group of commands only when it is called, to keep start-up short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_GROUPS, *self.commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _GROUPS:
            return self.commands.get(cmd_name)
        group: click.Command = import_module(f"recursa.cli.{cmd_name}").group
        return group

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            own = {name: command.short_help or "" for name, command in self.commands.items()}
            formatter.write_dl([*_GROUPS.items(), *own.items()])


@click.group(
    cls=_Recursa,
    commands=[serving.serve, completion.completion],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    examples=[
        'recursa expr solve "10 ? 9 / 8 ? 7 ? 6 ? 5 ? 4 ? 3 ? 2 ? 1 = 2023"',
        "recursa walk survival --board 8 --start 1,1 --moves 1",
        r"printf '2\n2 3 8\n3 63 48\n' | recursa hilbert houses",
    ],
)
@click.version_option(__version__, prog_name="recursa", message="%(prog)s %(version)s")
def recursa() -> None:
    """Exact, fast answers to three kinds of recursive problem.

    Exit status: 0 answered, 1 the answer is no, 2 bad input, 3 a limit was reached.
    """


def main() -> NoReturn:
    if request := os.environ.get(completion.VARIABLE):
        from click.shell_completion import shell_complete

        sys.exit(shell_complete(recursa, {}, "recursa", completion.VARIABLE, request))
    # Searches make millions of tuples and no cycles, so frequent collections only cost time.
    gc.set_threshold(200_000)
    _reopen_streams()
    watchdog = Watchdog(as_json="--json" in sys.argv)
    status = 0
    try:
        watchdog.watch_for_signals()
        status = run(sys.argv[1:], watchdog)
        if status <= 1:  # A failure keeps its own status and message.
            sys.stdout.flush()
    except BrokenPipeError:
        pass  # The reader has seen enough.
    except OSError as error:
        status = limit_reached(f"The answer could not be written: {error.strerror}.").report(False)
    finally:
        if watchdog.interruption:  # Libraries turn the interrupt into any exception, or none.
            watchdog.end(watchdog.interruption)
    with suppress(OSError):  # Python would otherwise fail again as it flushes at exit.
        sys.stdout.close()
    gc.freeze()  # Spares the last collection, as the process is about to end.
    sys.exit(status)


def run(arguments: Sequence[str], watchdog: Watchdog | None = None) -> int:
    """Carry out one command line, and return its exit status."""
    try:
        with recursa.make_context("recursa", list(arguments), obj=watchdog) as context:
            return recursa.invoke(context) or 0
    except click.exceptions.Exit as finished:
        return finished.exit_code
    except click.exceptions.NoArgsIsHelpError as bare:
        click.echo(bare.format_message())
        return 0
    except click.UsageError as error:
        hint = f" See '{error.ctx.command_path} --help'." if error.ctx else ""
        failure = bad_input(error.format_message() + hint)
    except InputError as error:
        failure = bad_input(str(error))
    except LimitError as error:
        failure = limit_reached(str(error))
    except MemoryError:
        failure = limit_reached("The machine ran out of memory.")
    except KeyboardInterrupt:
        failure = interrupted()
    return failure.report(as_json="--json" in arguments)


def _reopen_streams() -> None:
    """Make every failure to write an answer raise `OSError`, and no character fail to print."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:  # A closed stream holds nothing, and takes nothing.
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDONLY), mode, closefd=False))
    if isinstance(old := sys.stdout, io.TextIOWrapper):
        # Unbuffered text drops the rest of a short write in silence. By lines is near enough.
        buffering = 1 if old.write_through or old.line_buffering else -1
        sys.stdout = os.fdopen(
            old.fileno(), "w", buffering, old.encoding, "backslashreplace", closefd=False
        )
