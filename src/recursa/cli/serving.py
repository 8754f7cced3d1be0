"""`recursa serve`."""

import sys

import click

from recursa.cli.command import Command, json_option, overwrite_option
from recursa.cli.output import print_json, print_lines

DEFAULT_PORT = 8023  # Fixed, because a browser keeps a player's progress by address.


@click.command(
    cls=Command,
    short_help="All three as a page in your browser.",
    examples=["recursa serve", "recursa serve --port 0", "recursa serve --export public"],
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help=f"0 takes any free one.  [default: {DEFAULT_PORT}]",
)
@click.option(
    "--export",
    "folder",
    type=click.Path(readable=False),
    metavar="FOLDER",
    help="Write the page as a static site instead. This needs npm, pip and a network.",
)
@overwrite_option
@json_option
def serve(port: int | None, folder: str | None, overwrite: bool, as_json: bool) -> None:
    """Serve a page on which to solve, play and explore, to this machine only."""

    def announce(value: str, sentence: str) -> None:
        if as_json:
            print_json({"value": value})
        else:
            print_lines([sentence])
        sys.stdout.flush()

    if folder is None:
        if overwrite:
            raise click.UsageError("--overwrite goes with --export.")
        from recursa.web import server

        server.serve(
            DEFAULT_PORT if port is None else port,
            lambda address: announce(address, f"Open {address} in a browser. Ctrl-C stops this."),
        )
        return
    if port is not None:
        raise click.UsageError("Give --port or --export, not both.")
    from recursa.web.export import export

    export(folder, overwrite=overwrite)
    announce(folder, f"Wrote the site to {folder}. Any web server can serve it.")
