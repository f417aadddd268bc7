"""The report of `ghirbal evaluate`."""

from pathlib import Path

from ghirbal.evaluation import Evaluation, Fairness
from ghirbal.evaluation.advice import evaluation_verdict, evaluation_warnings
from ghirbal.evaluation.verdict import Subject
from ghirbal.files import StrPath
from ghirbal.report.parts import tables
from ghirbal.report.parts.curves import main_curves, ranking_plots, threshold_plots
from ghirbal.report.parts.page import write_report
from ghirbal.report.parts.tables import Table


def write_evaluation_report(
    result: Evaluation, folder: StrPath, fairness: Fairness | None = None, subject: Subject | None = None
) -> Path:
    """Write report.html and report.json, and give the page's path."""
    curves = main_curves(result)
    return write_report(
        folder,
        "evaluation",
        result.to_dict() | {"fairness": fairness and fairness.to_dict()},
        subject,
        evaluation=result,
        verdict=evaluation_verdict(result, fairness, subject),
        warnings=evaluation_warnings(result),
        overall=tables.overall_table({"Result": result}),
        details=detail_tables(result),
        curves=ranking_plots(curves) + threshold_plots(curves),
        fairness=fairness,
        fairness_tables=fairness_tables({"Result": fairness}),
    )


def detail_tables(result: Evaluation) -> list[Table]:
    """Everything after the overall figures."""
    decisions = [tables.decision_table(result.detection)] if result.detection else []
    classes = [
        tables.category_table(result),
        tables.class_table(result),
        tables.confusion_table(result),
        tables.fixed_rate_table(result),
    ]
    return [table for table in (*decisions, *classes, tables.group_table(result)) if table.rows]


def fairness_tables(checks: dict[str, Fairness | None]) -> list[Table]:
    """The models side by side, then the last one by kind of group."""
    made = {name: check for name, check in checks.items() if check}
    return [tables.fairness_table(made), tables.fairness_by_group_table([*made.values()][-1])] if made else []
