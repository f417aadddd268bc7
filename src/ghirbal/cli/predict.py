"""`ghirbal predict`"""

from ghirbal.cli.options import Encoding, Exact, Json, ModelArgument, TextColumn
from ghirbal.cli.rows import OutputFile, PostsArgument, Ray, Restored, Threads, report_written


def predict(
    model: ModelArgument,
    file: PostsArgument,
    output: OutputFile = None,
    text: TextColumn = None,
    encoding: Encoding = None,
    restored: Restored = False,
    exact: Exact = False,
    threads: Threads = None,
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Add a label, class probabilities and a decision to each row of a file. A rerun resumes."""
    from ghirbal.bulk import predict_file

    rows = predict_file(
        model,
        file,
        output,
        text=text,
        encoding=encoding,
        restored=restored,
        exact=exact,
        as_json=as_json,
        threads=threads,
        ray=ray,
    )
    report_written(rows, output, as_json)
