"""`ghirbal rules`"""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ghirbal.cli.options import Encoding, Exact, Json, ModelArgument, TextColumn, print_json, print_table, printable
from ghirbal.cli.rows import PostsArgument

if TYPE_CHECKING:
    from ghirbal.bulk.previewing import EntryEffect, RulesPreview

Tried = Annotated[Path, Option("--rules", metavar="FILE", help="The rules file to try.")]
Top = Annotated[int, Option(min=1, metavar="N", help="How many entries to list. --json has them all.")]


def rules(
    model: ModelArgument,
    file: PostsArgument,
    tried: Tried,
    text: TextColumn = None,
    encoding: Encoding = None,
    top: Top = 30,
    exact: Exact = False,
    as_json: Json = False,
) -> None:
    """Show what each entry of a rules file would change on your posts, and which are innocent words."""
    from ghirbal.bulk.previewing import preview_rules

    preview = preview_rules(model, file, tried, text=text, encoding=encoding, exact=exact)
    if as_json:
        print_json(preview.to_dict())
    else:
        _print_preview(preview, top)


def _listed(changes: Counter[str]) -> str:
    return ", ".join(f"{count:,} {change}" for change, count in changes.most_common())


def _forms(effect: EntryEffect) -> str:
    return " | ".join(form for form, _ in effect.forms.most_common(3))


def _print_preview(preview: RulesPreview, top: int) -> None:
    changed, fired = preview.changes.total(), [one for one in preview.entries if one.posts]
    detail = f": {_listed(preview.changes)}" if changed else ""
    print(f"The rules change {changed:,} of {preview.posts:,} decisions{detail}.")
    print(f"Entries that fire: {len(fired):,} of {len(preview.entries):,}.")
    if fired:
        print()
        rows = (
            (one.action, one.posts, one.doubtful, _listed(one.changes), one.entry, _forms(one)) for one in fired[:top]
        )
        print_table(["action", "posts", "doubtful", "changes", "entry", "found as"], rows)
    if examples := [one for one in fired[:top] if one.examples]:
        print("\nPosts that change:")
        print_table(["entry", "post"], ((one.entry, one.examples[0]) for one in examples))
    if suspects := [one for one in preview.entries if one.warning]:
        print(f"\nEntries to check before you rely on them: {len(suspects):,}.")
        for one in suspects[:top]:
            print(f"  {one.action}: {printable(one.entry)} {one.warning}.")
