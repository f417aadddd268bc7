"""`ghirbal suggest`"""

from typing import Annotated

from typer import Option

from ghirbal.cli import options
from ghirbal.cli.rows import OutputFile, PostsArgument, report_written
from ghirbal.progress import log


def suggest(
    model: options.ModelArgument,
    file: PostsArgument,
    count: Annotated[int, Option("--number", "-n", min=1, metavar="N", help="How many posts to list.")] = 100,
    output: OutputFile = None,
    text: options.TextColumn = None,
    label: options.LabelColumn = None,
    encoding: options.Encoding = None,
    unlabelled: Annotated[bool, Option("--unlabelled", help="Pick posts to label, whatever the columns.")] = False,
    exclude: Annotated[
        list[str] | None, Option(metavar="FILE", help="Posts that are done already, to leave out. Repeatable.")
    ] = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """List the posts most worth labelling or, in a labelled file, the labels most likely to be wrong."""
    from ghirbal import load, read, training
    from ghirbal.training.suggesting import check_output

    check_output(output, [file, *(exclude or ())])
    found = training.suggest(
        load(model),
        read(file, text, label, encoding) if label and not unlabelled else file,
        count,
        labelled=False if unlabelled else None,
        exclude=exclude or (),
        text=text,
        encoding=encoding,
        seed=seed,
    )
    if found.labels is None:
        log.info("These are the posts most worth labelling. Fill in the column label, or open them on the page.")
    else:
        log.info("The file has labels, and these are the likeliest to be wrong. --unlabelled picks posts instead.")
    found.save(output, as_json)
    report_written(len(found), output, as_json)
