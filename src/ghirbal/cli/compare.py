"""`ghirbal compare`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ghirbal.cli import options, train
from ghirbal.cli.evaluate import ReportFolder, print_tables
from ghirbal.progress import log

Models = Annotated[
    list[str],
    Argument(metavar="MODEL...", help="Saved models, the one in service first. With --train, also kinds of model."),
]
Must = Annotated[
    Path | None,
    Option(metavar="FILE", help="Posts labelled catch or allow. Exit with 1 if a model after the first fails one."),
]
TrainOn = Annotated[Path | None, Option("--train", metavar="FILE", help="Posts to train the kinds of model on.")]

_CHANGES_SHOWN = 10


def compare(
    models: Models,
    data: options.DataArgument,
    output: ReportFolder = None,
    must: Must = None,
    train_on: TrainOn = None,
    undefended: Annotated[bool, Option("--undefended", help="Train without the defence.")] = False,
    encoder: train.Encoder = None,
    vectors: train.VectorsFolder = None,
    extra: train.Settings = None,
    text: options.TextColumn = None,
    label: options.LabelColumn = None,
    harmful: options.Harmful = None,
    label_map: options.LabelMap = None,
    exact: options.Exact = False,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Set models side by side, and list the decisions that change."""
    from ghirbal import read, studies
    from ghirbal.report import check_report_folder
    from ghirbal.report import comparison as report

    if output:
        check_report_folder(output, "comparison")
    settings = train.model_settings(extra, encoder=encoder, vectors=vectors, defended=False if undefended else None)
    settings |= {"harmful": harmful, "label_map": options.pairs("--label-map", label_map), "exact": exact, "seed": seed}
    settings |= {"must": must, "train": train_on and read(train_on, text, label)}
    result = studies.compare(models, read(data, text, label), **settings)
    if output:
        log.info(f"Wrote {report.write_comparison_report(result, output)}")
    if json:
        options.print_json(result.to_dict())
    else:
        verdict = report.comparison_verdict(result)
        print(*map(options.printable, [verdict.headline, *verdict.sentences]), sep="\n")
        changed = [report.changed_post_table(changes, _CHANGES_SHOWN) for changes in result.changes]
        tables = [report.score_table(result), report.cost_table(result), *changed, report.breach_table(result)]
        print_tables(table for table in tables if table.rows)
    if not result.passed:
        raise Exit(1)
