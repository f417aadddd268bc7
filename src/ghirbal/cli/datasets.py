"""`ghirbal datasets`"""

from typing import Annotated, Any

from typer import Argument

from ghirbal.cli.options import Json, print_json, print_table


def datasets(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="Download this set, and print its path.")] = None,
    as_json: Json = False,
) -> None:
    """List the public data sets, or download one. Any command takes a set's name as DATA."""
    from dataclasses import asdict

    from ghirbal.data import download, public_sets

    path = None if name is None else download(name)
    rows: dict[str, dict[str, Any]] = {
        found.name: asdict(found) | {"url": found.url, "file": str(found.file), "downloaded": found.file.is_file()}
        for found in public_sets().values()
    }
    if as_json:
        print_json(list(rows.values()) if name is None else rows[name])
    elif path:
        print(path)
    else:
        facts = ("name", "task", "credit", "licence")
        print_table(
            [*facts, "size", "downloaded"],
            (
                [*map(row.get, facts), f"{row['bytes'] / 1000:,.0f} kB", "yes" * row["downloaded"]]
                for row in rows.values()
            ),
        )
