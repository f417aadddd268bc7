"""`ghirbal vectors`: train word vectors, question them, compare them, and move them between formats."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from ghirbal.cli.evaluate import print_tables
from ghirbal.cli.options import Encoding, Json, OutputFolder, Seed, TextColumn, pairs, print_json, print_table
from ghirbal.cli.rows import Ray
from ghirbal.progress import log

if TYPE_CHECKING:
    from ghirbal.vectors import Vectors

app = Typer(rich_markup_mode=None, no_args_is_help=True, help="Train, question, compare and convert word vectors.")

Folder = Annotated[Path, Argument(metavar="DIR", help="A vector set.")]
Folders = Annotated[list[Path], Argument(metavar="DIR...", help="One vector set, or several to compare.")]
ReportFolder = Annotated[
    Path | None, Option("--output", "-o", metavar="DIR", help="Write report.html and report.json.")
]
Groups = Annotated[
    list[str] | None, Option("--group", metavar="KIND=WORD,...", help="Map your own words. Give two kinds or more.")
]


def _number(text: str) -> Any:
    return Option(metavar="N", help=text)


@app.command()
def train(
    corpus: Annotated[list[str], Argument(metavar="CORPUS...", help="Files with one post a line, tables or folders.")],
    output: OutputFolder,
    mode: Annotated[str | None, Option(metavar="cbow|sg|sgns", help="[default: sgns]")] = None,
    dim: Annotated[int | None, _number("Dimensions.  [default: 100]")] = None,
    window: Annotated[int | None, _number("Words on each side.  [default: 5]")] = None,
    min_count: Annotated[int | None, _number("Leave out rarer words.  [default: 5]")] = None,
    epochs: Annotated[int | None, _number("Passes over the corpus.  [default: 10]")] = None,
    sample: Annotated[float | None, _number("Thin out words above this share; 0 keeps all.  [default: 0.001]")] = None,
    negative: Annotated[int | None, _number("Negatives for sgns or cbow.  [default: 5 for sgns]")] = None,
    learning_rate: Annotated[float | None, _number("The first learning rate.  [default: 0.05; sg 0.025]")] = None,
    profile: Annotated[str, Option(metavar="NAME", help="The cleaning; none only splits at spaces.")] = "arab2vec",
    phrases: Annotated[bool, Option("--phrases", help="Join frequent phrases of two and three words.")] = False,
    paper: Annotated[bool, Option("--paper", help="Train Arab2Vec's nine variants, with its settings.")] = False,
    keep_duplicates: Annotated[bool, Option("--keep-duplicates", help="Keep posts that came before.")] = False,
    arabic_only: Annotated[bool, Option("--arabic-only", help="Leave out posts mostly in other scripts.")] = False,
    text: TextColumn = None,
    encoding: Encoding = None,
    threads: Annotated[int | None, _number("With 1, a seed repeats a run exactly.  [default: all cores]")] = None,
    ray: Ray = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Train word vectors. If a run is stopped, the same command resumes it."""
    from ghirbal.text import get_profile
    from ghirbal.vectors import Posts, train_paper_variants, train_vectors

    posts = Posts(corpus, get_profile(profile), text, keep_duplicates, arabic_only, encoding)
    sizes = {"dim": dim, "window": window, "min_count": min_count, "epochs": epochs, "negative": negative}
    rest = {"mode": mode, "sample": sample, "learning_rate": learning_rate, "phrases": phrases or None, "seed": seed}
    given = {name: value for name, value in (sizes | rest).items() if value is not None}
    if paper:
        _print_sets(train_paper_variants(posts, output, threads, ray=ray, **given), json)
    else:
        _print_sets({output: train_vectors(posts, output, threads, ray=ray, **given)}, json)


@app.command()
def similar(
    folder: Folder,
    words: Annotated[list[str], Argument(metavar="WORD...", help="A word, emoji or phrase. Several are added up.")],
    minus: Annotated[list[str] | None, Option(metavar="WORD", help="A word to subtract, for an analogy.")] = None,
    count: Annotated[int, Option("--count", "-n", min=1, metavar="N", help="How many words to list.")] = 10,
    json: Json = False,
) -> None:
    """List the nearest words, or suggest spellings for an unknown one."""
    from ghirbal.vectors import Vectors

    neighbours = Vectors.load(folder).similar(words, count, minus or ())
    if json:
        print_json([neighbour._asdict() for neighbour in neighbours])
    else:
        print_table(["similarity", "word"], [(f"{cosine:.3f}", word) for word, cosine in neighbours])


@app.command()
def similarity(folder: Folder, first: str, second: str, json: Json = False) -> None:
    """Print the cosine between two words."""
    from ghirbal.vectors import Vectors

    cosine = Vectors.load(folder).similarity(first, second)
    if json:
        print_json({"similarity": cosine})
    else:
        print(f"{cosine:.3f}")


@app.command()
def evaluate(
    folders: Folders,
    output: ReportFolder = None,
    data: Annotated[str | None, Option(metavar="FILE", help="Posts, to see how many of their words are known.")] = None,
    text: TextColumn = None,
    encoding: Encoding = None,
    words: Annotated[
        list[str] | None, Option("--word", metavar="WORD", help="List its neighbours. Repeatable.")
    ] = None,
    similarity: Annotated[str | None, Option(metavar="FILE", help="Rows of two words and a score.")] = None,
    analogies: Annotated[str | None, Option(metavar="FILE", help="Lines of four words: a b c d.")] = None,
    groups: Groups = None,
    json: Json = False,
) -> None:
    """Compare vector sets: coverage, neighbours, word similarity, analogies and maps."""
    from dataclasses import asdict

    from ghirbal.report import check_report_folder
    from ghirbal.report.pages import vectors as report
    from ghirbal.vectors.comparison import Questions, compare_vectors

    if output:
        check_report_folder(output)
    findings = compare_vectors(folders, Questions(words, _groups(groups), similarity, analogies, data, text, encoding))
    if output:
        log.info(f"Wrote {report.write_vectors_report(findings, output)}")
    if json:
        print_json({"sets": [asdict(found) for found in findings]})
    else:
        print_tables([report.overview(findings), *map(report.neighbour_table, findings)])


@app.command()
def plot(folders: Folders, output: OutputFolder, groups: Groups = None, json: Json = False) -> None:
    """Map positive against negative words, and named entities by kind, in report.html."""
    from ghirbal.report import check_report_folder
    from ghirbal.report.pages import vectors as report
    from ghirbal.vectors import Vectors
    from ghirbal.vectors.comparison import Questions

    check_report_folder(output)
    maps = {str(folder): Questions(groups=_groups(groups)).maps(Vectors.load(folder)) for folder in folders}
    log.info(f"Wrote {report.write_maps_report(maps, output)}")
    if json:
        print_json(report.maps_as_data(maps))
    else:
        print_tables([report.clustering(maps)])


@app.command("import")
def import_(
    file: Annotated[Path, Argument(metavar="FILE", help="word2vec text or binary, or a gensim model.")],
    output: OutputFolder,
    profile: Annotated[
        str | None, Option(metavar="NAME", help="The cleaning they were trained with.  [default: told by the words]")
    ] = None,
    json: Json = False,
) -> None:
    """Import vectors, such as AraVec's, ArWordVec's or Arab2Vec's. No code in the file is run."""
    from ghirbal.vectors import import_vectors
    from ghirbal.vectors.vectors import FORMAT

    FORMAT.check_target(output)
    vectors = import_vectors(file, profile)
    vectors.save(output)
    _print_sets({output: vectors}, json)


@app.command()
def export(
    folder: Folder, file: Annotated[Path, Argument(metavar="FILE", help="Binary if it ends in .bin, else text.")]
) -> None:
    """Write vectors in word2vec's format, which does not hold their profile."""
    from ghirbal.vectors import Vectors, export_vectors

    export_vectors(Vectors.load(folder), file)


def _groups(options: list[str] | None) -> dict[str, list[str]]:
    return {kind: re.findall(r"[^,،\s][^,،]*", words) for kind, words in pairs("--group", options).items()}


def _print_sets(sets: dict[Path, Vectors], json: bool) -> None:
    rows = [
        {"folder": str(folder), "words": len(found), "dim": found.dim, "profile": found.profile.name, **found.origin}
        for folder, found in sets.items()
    ]
    if json:
        print_json(rows if len(rows) > 1 else rows[0])
    else:
        names = [name for name in ("folder", "words", "dim", "profile", "posts", "duplicates") if name in rows[0]]
        print_table(names, [[row[name] for name in names] for row in rows])
