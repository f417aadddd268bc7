"""The `ghirbal` command."""

import atexit
import gc
import io
import logging
import sys
from importlib import import_module
from typing import Annotated

import typer

from ghirbal import __version__
from ghirbal.cli import vectors
from ghirbal.cli.options import printable
from ghirbal.cli.rows import with_ray_address
from ghirbal.errors import InputError
from ghirbal.progress import log

# Each is the function of that name in the module of that name.
COMMANDS = (
    "run",
    "train",
    "predict",
    "evaluate",
    "explain",
    "audit",
    "study",
    "harden",
    "calibrate",
    "suggest",
    "rules",
    "clean",
    "pretrain",
    "export",
    "compare",
    "tune",
    "ablate",
    "serve",
    "datasets",
)

app = typer.Typer(rich_markup_mode=None, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in COMMANDS:
    app.command()(getattr(import_module(f"ghirbal.cli.{command}"), command))
app.add_typer(vectors.app, name="vectors")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def describe(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Arabic text classifiers that still work when people disguise what they write."""


def expanded(arguments: list[str]) -> list[str]:
    """Let `--harmful A B` mean `--harmful A --harmful B`, and give a bare `--ray` its address."""
    spread: list[str] = []
    for argument in arguments:
        if spread[-2:-1] == ["--harmful"] and not argument.startswith("-"):
            spread.append("--harmful")
        spread.append(argument)
    return with_ray_address(spread)


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app(expanded(sys.argv[1:] if arguments is None else arguments), prog_name="ghirbal")
    except (InputError, OSError) as error:
        print("Error:", "\n".join(map(printable, str(error).split("\n"))), file=sys.stderr)
        sys.exit(2)


def _skip_last_collection() -> None:
    # Triton, which torch's optimisers import, reports every object that is left as a leak.
    if "triton" not in sys.modules:
        gc.freeze()


def start() -> None:
    """The program's entry point. Collecting garbage among the libraries' objects would be a third of a short run."""
    gc.set_threshold(200_000, 20, 100)
    atexit.register(_skip_last_collection)
    main()
