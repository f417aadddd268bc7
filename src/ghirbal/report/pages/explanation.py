"""The page of `ghirbal explain`."""

from collections.abc import Sequence

from ghirbal.evaluation.verdict import Subject
from ghirbal.explainers import Drivers, Explanation
from ghirbal.explainers.explanation import explanation_html
from ghirbal.files import StrPath, write_text
from ghirbal.report.parts.page import render
from ghirbal.report.parts.tables import Table


def write_explanations(
    target: StrPath,
    explanations: Sequence[Explanation],
    guesses: Sequence[str | None],
    drivers: Drivers | None = None,
    top: int = 10,
    subject: Subject | None = None,
) -> None:
    """Each post with its force plots and any guess at its restored text, after the words that drive each class."""
    page = render(
        "explanation.html",
        subject,
        posts=list(zip(explanations, map(explanation_html, explanations), guesses, strict=True)),
        total=sum(drivers.posts.values()) if drivers else len(explanations),
        drivers=_driver_tables(drivers, top) if drivers else [],
    )
    write_text(target, page)


def _driver_tables(drivers: Drivers, top: int) -> list[Table]:
    return [
        Table(
            label,
            ["Word", "Posts", "Total weight"],
            [[word.word, f"{word.posts:,}", f"{word.weight:+.3f}"] for word in words],
            f"Posts with this label: {drivers.posts[label]:,}",
        )
        for label, words in drivers.top(top).items()
    ]
