"""What the commands that write a file's rows out again have in common."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ghirbal.cli.options import print_json, printable
from ghirbal.progress import log

PostsArgument = Annotated[str, Argument(metavar="FILE", help="A file or folder of posts, or - for standard input.")]
OutputFile = Annotated[
    Path | None,
    Option(
        "--output", "-o", metavar="FILE", help="A .csv, .tsv, .txt, .jsonl, .json, .parquet or .xlsx file to write."
    ),
]
Restored = Annotated[bool, Option("--restored", help="Add a guess at each post as it was before any disguise.")]
Threads = Annotated[int | None, Option(metavar="N", help="Threads on this machine.  [default: all cores]")]
Ray = Annotated[
    str | None,
    Option(metavar="[ADDRESS]", help="Work on the Ray cluster at HOST:PORT; with no address, on a private local one."),
]


def with_ray_address(arguments: list[str]) -> list[str]:
    """Let a bare `--ray` mean `--ray local`. Typer has no option whose value may be left out."""
    is_address = re.compile(r"local|auto|ray://.*|[^/\\]*:[0-9]+|[0-9]+(\.[0-9]+){3}").fullmatch
    return [
        "--ray=local" if argument == "--ray" and not is_address(following) else argument
        for argument, following in zip(arguments, [*arguments[1:], ""], strict=False)
    ]


def report_written(rows: int, output: Path | None, as_json: bool) -> None:
    from ghirbal.data.formats.writing import is_stdout

    if is_stdout(output):
        return
    log.info(f"Wrote {rows:,} {'row' if rows == 1 else 'rows'} to {printable(output)}.")
    if as_json:
        print_json({"rows": rows, "output": str(output)})
