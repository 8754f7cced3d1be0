"""Completion of commands, options and their values in a shell."""

import click

from recursa.cli.command import Command, json_option
from recursa.cli.output import print_json, print_lines

VARIABLE = "_RECURSA_COMPLETE"
"""The shell sets this when it asks the program for completions."""


@click.command(
    cls=Command,
    short_help="Tab completion for a shell.",
    examples=[
        'eval "$(recursa completion bash)"',
        'eval "$(recursa completion zsh)"',
        "recursa completion fish | source",
    ],
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@json_option
@click.pass_context
def completion(context: click.Context, shell: str, as_json: bool) -> None:
    """Print the script that makes Tab complete commands in a shell.

    Put the example for your shell in its start-up file. `recursa` must be on the PATH.
    """
    from click.shell_completion import get_completion_class

    writer = get_completion_class(shell)
    assert writer
    script = writer(context.find_root().command, {}, "recursa", VARIABLE).source()
    if as_json:
        print_json({"value": script})
    else:
        print_lines([script])
