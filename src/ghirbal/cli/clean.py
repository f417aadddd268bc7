"""`ghirbal clean`"""

from typing import Annotated

from typer import Option

from ghirbal.cli.options import Json, TextColumn
from ghirbal.cli.rows import RESTORED, OutputFile, PostsArgument, Restored, report_written
from ghirbal.errors import InputError

Skip = Annotated[list[str] | None, Option(metavar="STEP", help="A step of the radar profile to leave out. Repeatable.")]
Protect = Annotated[list[str] | None, Option(metavar="TERM", help="A term that radar must not stem. Repeatable.")]


def clean(
    file: PostsArgument,
    output: OutputFile = None,
    profile: Annotated[str, Option(metavar="NAME", help="The profile: default, none, defended, ...")] = "default",
    skip: Skip = None,
    protect: Protect = None,
    text: TextColumn = None,
    restored: Restored = False,
    as_json: Json = False,
) -> None:
    """Put each post of a file through a profile. Lines give lines; a table gains the column `cleaned`."""
    import ghirbal
    from ghirbal.data import open_posts, write_extended, write_texts
    from ghirbal.data.streams import format_suffix
    from ghirbal.text import get_profile
    from ghirbal.text.morphology.radar import radar_profile

    if (skip or protect) and profile != "radar":
        raise InputError("--skip and --protect change the radar profile. Add --profile radar.")
    prepare = radar_profile(",".join(skip or ()), protect or ()) if profile == "radar" else get_profile(profile)
    steps = {"cleaned": prepare, RESTORED: ghirbal.restore} if restored else {"cleaned": prepare}
    suffix = format_suffix(output or "")
    with open_posts(file, text) as posts:
        if not restored and (suffix == ".txt" or (posts.is_lines and not suffix and not as_json)):
            rows = write_texts(posts, output, prepare)
        else:
            rows = write_extended(
                posts, output, list(steps), lambda texts: [step(texts) for step in steps.values()], steps, as_json
            )
    report_written(rows, output, as_json)
