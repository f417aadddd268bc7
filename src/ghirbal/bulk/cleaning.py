"""`clean` over a file or folder."""

from collections.abc import Callable, Sequence
from functools import partial

from ghirbal.bulk.extending import write_extended, write_texts
from ghirbal.data import open_posts
from ghirbal.data.formats.streams import format_suffix
from ghirbal.data.names import Column
from ghirbal.errors import InputError
from ghirbal.files import StrPath
from ghirbal.text import Profile, get_profile, restore
from ghirbal.workers import Workers

RESTORED = "restored_guess"


def clean_file(
    source: StrPath,
    output: StrPath | None = None,
    *,
    profile: str | Profile = "default",
    skip: Sequence[str] = (),
    protect: Sequence[str] = (),
    text: Column | None = None,
    encoding: str | None = None,
    restored: bool = False,
    as_json: bool = False,
    threads: int | None = None,
    ray: str | None = None,
) -> int:
    """Put each post of a file or folder through a profile, and count the rows. Lines give lines; a table gains a
    column.

    Args:
        source: A file of posts, a folder of such files, or "-" for standard input.
        output: The file to write, which lets a stopped job resume. Without it, rows go to standard output.
        profile: A profile, or its name. Names joined by `+` run one after another.
        skip: Steps of the `radar` profile to leave out.
        protect: Terms that the `radar` profile must not stem.
        text: The column of posts, by its name or by its number from 1. It is found if left out.
        encoding: The encoding of a text file, such as "cp1256". It is found if left out.
        restored: Add each post with its disguises undone.
        as_json: Write JSON lines to standard output.
        threads: How many threads work. By default there is one for each core.
        ray: A Ray cluster to work on: HOST:PORT, or "local".
    """
    workers, prepare = Workers(threads, ray), _profile(profile, skip, protect)
    steps: dict[str, Callable[[list[str]], list[str]]] = {"cleaned": prepare} | (
        {RESTORED: restore} if restored else {}
    )
    compute, suffix = partial(_columns, list(steps.values())), format_suffix(output or "")
    settings = (prepare.name, prepare.version, [step.name for step in prepare.steps], list(skip), list(protect))
    with open_posts(source, text, encoding=encoding) as posts:
        if not restored and (suffix == ".txt" or (posts.is_lines and not suffix and not as_json)):
            return write_texts(posts, output, compute, workers, settings)
        return write_extended(posts, output, list(steps), compute, steps, as_json, workers, settings)


def _profile(profile: str | Profile, skip: Sequence[str], protect: Sequence[str]) -> Profile:
    if not (skip or protect):
        return get_profile(profile)
    if profile != "radar":
        raise InputError("--skip and --protect change the radar profile. Add --profile radar.")
    from ghirbal.text.morphology.radar import radar_profile

    return radar_profile(",".join(skip), protect)


def _columns(steps: list[Callable[[list[str]], list[str]]], texts: list[str]) -> list[list[str]]:
    return [step(texts) for step in steps]
