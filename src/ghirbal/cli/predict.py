"""`ghirbal predict`"""

from typing import Annotated

from typer import Option

from ghirbal.cli.options import Encoding, Exact, Json, ModelArgument, RulesFile, TextColumn
from ghirbal.cli.rows import OutputFile, PostsArgument, Ray, Restored, Threads, report_written

Mask = Annotated[bool, Option("--mask", help="Add each post with its abusive words starred.")]


def predict(
    model: ModelArgument,
    file: PostsArgument,
    output: OutputFile = None,
    text: TextColumn = None,
    encoding: Encoding = None,
    rules: RulesFile = None,
    restored: Restored = False,
    mask: Mask = False,
    exact: Exact = False,
    threads: Threads = None,
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Add a label, class probabilities and a decision to each row of a file. A rerun resumes."""
    from ghirbal.bulk import predict_file
    from ghirbal.models import load

    rows = predict_file(
        load(model, exact, rules=rules),
        file,
        output,
        text=text,
        encoding=encoding,
        restored=restored,
        mask=mask,
        exact=exact,
        as_json=as_json,
        threads=threads,
        ray=ray,
    )
    report_written(rows, output, as_json)
