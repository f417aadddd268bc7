"""Arguments and options that several commands share, and how results are printed."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ghirbal.errors import InputError

ModelArgument = Annotated[
    str,
    Argument(metavar="MODEL", help="A Ghirbal folder, a Hugging Face classifier, module:object, or a service's URL."),
]
DataArgument = Annotated[str, Argument(metavar="DATA", help="A file of labelled posts, or - for standard input.")]
OutputFolder = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write.")]
TextColumn = Annotated[
    str | None, Option("--text", metavar="COLUMN", help="The text column: a name, or a number from 1.")
]
LabelColumn = Annotated[
    list[str] | None,
    Option("--label", metavar="COLUMN", help="The label column: a name, or a number from 1. Repeat it for categories."),
]
Encoding = Annotated[
    str | None, Option("--encoding", metavar="NAME", help="The encoding of the posts' file, such as cp1256 or cp720.")
]
Harmful = Annotated[
    list[str] | None,
    Option("--harmful", metavar="LABEL...", help="The classes that matter. Usual names are recognised without it."),
]
LabelMap = Annotated[
    list[str] | None,
    Option("--label-map", metavar="LABEL=CLASS", help="Match a label of the data to a class of the model. Repeatable."),
]
Prevalence = Annotated[
    float | None, Option(metavar="SHARE", help="The share of harmful posts in real traffic, such as 0.02.")
]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, metavar="N", help="The seed of every random choice.")]
Exact = Annotated[bool, Option("--exact", help="Run a transformer in float32 instead of integers.")]
RulesFile = Annotated[
    Path | None,
    Option("--rules", metavar="FILE", help="A TOML file of words to block, review or allow, and categories' actions."),
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]

# Control characters in a post could drive the terminal.
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160))} | {9: " ", 10: " ", 13: " "}


def pairs(option: str, values: Sequence[str] | None) -> dict[str, str]:
    """The NAME=VALUE arguments of a repeated option."""
    if wrong := [value for value in values or () if "=" not in value]:
        raise InputError(f"{option} takes NAME=VALUE, and {wrong[0]!r} has no '='.")
    return {name: value for name, _, value in (value.partition("=") for value in values or ())}


def given(**values: str | Sequence[str] | None) -> list[str]:
    """Options as they were typed."""
    listed = {name: [value] if isinstance(value, str) else value or () for name, value in values.items()}
    return [word for name, own in listed.items() for value in own for word in (f"--{name.replace('_', '-')}", value)]


def printable(text: object) -> str:
    return str(text).translate(_CONTROLS)


def print_json(result: Any) -> None:
    from ghirbal.files import to_json

    print(to_json(result))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(*map(printable, header), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    Console(markup=False, highlight=False, emoji=False, width=200).print(table)
