"""`ghirbal explain`"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ghirbal.cli.options import (
    Encoding,
    Exact,
    Json,
    ModelArgument,
    RulesFile,
    Seed,
    TextColumn,
    print_json,
    print_table,
    printable,
)
from ghirbal.cli.rows import Restored
from ghirbal.errors import InputError
from ghirbal.progress import log

if TYPE_CHECKING:
    from ghirbal.explainers import Drivers, Explainer, Explanation

Text = Annotated[str | None, Argument(metavar="TEXT", help="The post to explain.")]
Method = Annotated[str, Option(metavar="NAME", help="shap, lime, occlusion, saliency or attention.")]
File = Annotated[
    str | None,
    Option("--file", metavar="FILE", help="Explain every post of a file, and list the words behind each class."),
]
Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="An .html page; with --file, also a table such as .csv or .jsonl."),
]
Class = Annotated[
    str | None, Option("--class", metavar="LABEL", help="Explain this class instead of the model's answer.")
]
Samples = Annotated[int | None, Option(metavar="N", help="Versions of a post to score. A few hundred by default.")]
Top = Annotated[int, Option(min=1, metavar="N", help="How many words to list.")]

_FILE_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".parquet", ".xlsx", ".gz", ".zst")


def explain(
    model: ModelArgument,
    post: Text = None,
    method: Method = "shap",
    file: File = None,
    text: TextColumn = None,
    encoding: Encoding = None,
    output: Output = None,
    label: Class = None,
    samples: Samples = None,
    top: Top = 10,
    restored: Restored = False,
    seed: Seed = 0,
    rules: RulesFile = None,
    exact: Exact = False,
    as_json: Json = False,
) -> None:
    """Show which words gave a post its label."""
    import ghirbal
    from ghirbal.bulk.cleaning import RESTORED
    from ghirbal.explainers import Explainer
    from ghirbal.report import Subject
    from ghirbal.report.pages.explanation import write_explanations

    _check(post, file, output, label)
    explainer = Explainer(ghirbal.load(model, exact, rules=rules), method, samples, seed)
    if file is not None:
        _print_drivers(_explain_file(explainer, model, file, text, encoding, output, top, restored), top, as_json)
    elif post is not None:
        found = explainer(post) if label is None else explainer(post).of(label)
        guess = found.reading if restored else None
        if output:
            write_explanations(output, [found], [guess], subject=Subject(model))
        if as_json:
            print_json(found.to_dict() | ({RESTORED: guess} if restored else {}))
        else:
            _print_explanation(found, guess, top)
    if output:
        log.info(f"Wrote {printable(output)}.")


def _check(post: str | None, file: str | None, output: Path | None, label: str | None) -> None:
    if (post is None) == (file is None):
        raise InputError("Give either a post in quotes or --file FILE.")
    if post and post.lower().endswith(_FILE_SUFFIXES) and os.path.isfile(post):  # noqa: PTH113 (any length of post)
        raise InputError(f"{post} is a file. To explain the posts in it, give --file {post}")
    if post is not None and output and not _is_page(output):
        raise InputError("One post is written as a page: end the name with .html. For its figures, use --json.")
    if file is not None and label is not None:
        raise InputError("--class is for one post. With --file, each post is explained for the label that it gets.")
    if file is not None and output and output.exists() and output.resolve() == Path(file).resolve():
        raise InputError(f"{output} is the input, which would be lost. Give the output another name.")
    if str(output) == "-":
        raise InputError("Standard output holds the words behind each class. Give -o a file name.")
    if output and output.exists():
        from ghirbal.report.parts.page import check_not_report

        check_not_report(output)


def _is_page(output: Path) -> bool:
    return output.suffix.lower() in (".html", ".htm")


def _explain_file(
    explainer: Explainer,
    model: str,
    file: str,
    column: str | None,
    encoding: str | None,
    output: Path | None,
    top: int,
    restored: bool,
) -> Drivers:
    from ghirbal.bulk.explaining import Survey
    from ghirbal.data import open_posts
    from ghirbal.report import Subject
    from ghirbal.report.pages.explanation import write_explanations

    survey = Survey(explainer, top, restored)
    with open_posts(file, column, encoding=encoding) as posts:
        survey.read(posts, None if output is None or _is_page(output) else output)
    if output and _is_page(output):
        guesses = [found.reading if restored else None for found in survey.examples]
        write_explanations(output, survey.examples, guesses, survey.drivers, top, Subject(model, file))
    return survey.drivers


def _print_explanation(found: Explanation, guess: str | None, top: int) -> None:
    from rich.console import Console
    from rich.text import Text

    from ghirbal.explainers.display import pieces
    from ghirbal.explainers.explanation import colouring
    from ghirbal.models.predictions import GUESSED

    coloured = Text()
    for piece in pieces(found.text, found.spans, *colouring(found)):
        coloured.append(printable(piece.text), piece.colour and "#111111 on rgb({},{},{})".format(*piece.colour))
    # Wrapping is left to the terminal, which orders right-to-left text line by line.
    Console().print(coloured, soft_wrap=True)
    if guess is not None or found.reason == GUESSED:
        print("Restored (a guess):", printable(found.reading))
    if found.reason:
        print(f"Decision: {found.decision} ({found.reason})")
    for match in found.rules:
        print("Rule:", printable(match))
    print(f"{printable(found.label)}: probability {found.score:.3f}, base {found.base:.3f} ({found.method})")
    if found.spans:
        print_table(["weight", "word"], ((f"{weight:+.3f}", word) for word, weight in found.top(top)))


def _print_drivers(drivers: Drivers, top: int, as_json: bool) -> None:
    if as_json:
        print_json(drivers.to_dict(top))
        return
    for label, words in drivers.top(top).items():
        print(f"\n{printable(label)}, posts: {drivers.posts[label]:,}")
        if words:
            print_table(["total weight", "posts", "word"], ((f"{w.weight:+.3f}", w.posts, w.word) for w in words))
