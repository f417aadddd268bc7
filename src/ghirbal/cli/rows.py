"""What the commands that write a file's rows out again have in common."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ghirbal.cli.options import print_json, printable
from ghirbal.progress import log

PostsArgument = Annotated[str, Argument(metavar="FILE", help="A file of posts, or - for standard input.")]
OutputFile = Annotated[
    Path | None,
    Option(
        "--output", "-o", metavar="FILE", help="A .csv, .tsv, .txt, .jsonl, .json, .parquet or .xlsx file to write."
    ),
]
Restored = Annotated[bool, Option("--restored", help="Add a guess at each post as it was before any disguise.")]

RESTORED = "restored_guess"


def report_written(rows: int, output: Path | None, as_json: bool) -> None:
    from ghirbal.data.writing import is_stdout

    if is_stdout(output):
        return
    log.info(f"Wrote {rows:,} {'row' if rows == 1 else 'rows'} to {printable(output)}.")
    if as_json:
        print_json({"rows": rows, "output": str(output)})
