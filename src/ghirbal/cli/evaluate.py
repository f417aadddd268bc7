"""`ghirbal evaluate`"""

from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ghirbal.cli import options
from ghirbal.cli.summary import print_verdict
from ghirbal.progress import log

if TYPE_CHECKING:
    from ghirbal.evaluation import Evaluation, Fairness
    from ghirbal.report.parts.tables import Table

By = Annotated[str | None, Option(metavar="COLUMN", help="Also give the results for each value of this column.")]
Rates = Annotated[
    list[float] | None,
    Option(
        "--false-positive-rate", metavar="SHARE", help="Give recall at this rate. Repeatable. [default: 0.01 0.05 0.1]"
    ),
]
ReportFolder = Annotated[
    Path | None, Option("--output", "-o", metavar="DIR", help="Write report.html, with the curves, and report.json.")
]


def evaluate(
    model: options.ModelArgument,
    data: options.DataArgument,
    output: ReportFolder = None,
    text: options.TextColumn = None,
    label: options.LabelColumn = None,
    encoding: options.Encoding = None,
    by: By = None,
    prevalence: options.Prevalence = None,
    false_positive_rates: Rates = None,
    harmful: options.Harmful = None,
    label_map: options.LabelMap = None,
    rules: options.RulesFile = None,
    exact: options.Exact = False,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Measure a model on labelled posts."""
    from ghirbal import evaluation, load, read, report
    from ghirbal.evaluation.advice import evaluation_verdict

    if output:
        report.check_report_folder(output, "evaluation")
    classifier = load(model, exact, rules=rules)
    result = evaluation.evaluate(
        classifier,
        read(data, text, label, encoding),
        by=by,
        prevalence=prevalence,
        label_map=options.pairs("--label-map", label_map),
        harmful=harmful,
        false_positive_rates=false_positive_rates or evaluation.FALSE_POSITIVE_RATES,
        seed=seed,
    )
    fairness = evaluation.check_fairness(classifier, harmful=harmful)
    reading = options.given(text=text, label=label, encoding=encoding, harmful=harmful, label_map=label_map)
    subject = report.Subject(model, data, reading, rules=str(rules or ""))
    verdict = evaluation_verdict(result, fairness, subject)
    if output:
        log.info(f"Wrote {report.write_evaluation_report(result, output, fairness, subject)}")
    if json:
        options.print_json(result.to_dict() | {"fairness": fairness and fairness.to_dict(), "verdict": asdict(verdict)})
    else:
        print_verdict(replace(verdict, sentences=[result.seen.sentence] if result.seen else []))
        _print_evaluation(result, fairness)


def print_tables(tables: Iterable[Table]) -> None:
    for table in tables:
        print(f"\n{options.printable(table.title)}")
        options.print_table(table.header, table.rows)
        if table.note:
            print(options.printable(table.note))


def _print_evaluation(result: Evaluation, fairness: Fairness | None) -> None:
    from ghirbal.evaluation.advice import evaluation_warnings
    from ghirbal.report.pages.evaluation import detail_tables, fairness_tables
    from ghirbal.report.parts.tables import mistake_table, overall_table

    print_tables([overall_table({f"{result.posts:,} posts": result}), *detail_tables(result)])
    print_tables(fairness_tables({"Result": fairness}) + ([mistake_table(result)] if result.errors else []))
    for warning in evaluation_warnings(result):
        log.warning(options.printable(warning))
