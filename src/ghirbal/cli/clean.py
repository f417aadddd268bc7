"""`ghirbal clean`"""

from typing import Annotated

from typer import Option

from ghirbal.cli.options import Encoding, Json, TextColumn
from ghirbal.cli.rows import OutputFile, PostsArgument, Ray, Restored, Threads, report_written

Skip = Annotated[list[str] | None, Option(metavar="STEP", help="A step of the radar profile to leave out. Repeatable.")]
Protect = Annotated[list[str] | None, Option(metavar="TERM", help="A term that radar must not stem. Repeatable.")]


def clean(
    file: PostsArgument,
    output: OutputFile = None,
    profile: Annotated[str, Option(metavar="NAME", help="The profile: default, none, defended, ...")] = "default",
    skip: Skip = None,
    protect: Protect = None,
    text: TextColumn = None,
    encoding: Encoding = None,
    restored: Restored = False,
    threads: Threads = None,
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Put each post of a file through a profile. Lines give lines; a table gains the column `cleaned`."""
    from ghirbal.bulk import clean_file

    rows = clean_file(
        file,
        output,
        profile=profile,
        skip=skip or (),
        protect=protect or (),
        text=text,
        encoding=encoding,
        restored=restored,
        as_json=as_json,
        threads=threads,
        ray=ray,
    )
    report_written(rows, output, as_json)
