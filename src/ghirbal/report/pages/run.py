"""The report of `ghirbal run`: the undefended model beside the hardened one."""

from collections.abc import Callable
from pathlib import Path

from ghirbal.evaluation.verdict import Subject
from ghirbal.files import StrPath
from ghirbal.pipeline.measurements import Assessment
from ghirbal.pipeline.result import Run
from ghirbal.pipeline.verdict import run_verdict, run_warnings
from ghirbal.report.pages.evaluation import detail_tables, fairness_tables
from ghirbal.report.parts.attack_tables import budget_plots, effort_table, family_tables
from ghirbal.report.parts.curves import compared_plots, main_curves, threshold_plots, training_plots
from ghirbal.report.parts.figures import Ladder, figure_tables, ladder
from ghirbal.report.parts.page import write_report
from ghirbal.report.parts.plots import Plot
from ghirbal.report.parts.tables import overall_table

_MODELS = ("Undefended", "Hardened")


def write_run_report(result: Run, folder: StrPath) -> Path:
    """Write report.html and report.json, and give the page's path."""
    findings, hardened = _each(result, lambda model: model.findings), result.hardened.evaluation
    effort = (effort_table(found, f"{name}: outcomes and effort") for name, found in findings.items())
    return write_report(
        folder,
        "run",
        result.to_dict(),
        Subject(result.settings["model"], result.data.name),
        run=result,
        verdict=run_verdict(result),
        warnings=run_warnings(result),
        ladder=run_ladder(result),
        figures=figure_tables(result.figures, *_MODELS),
        curves=_plots(result),
        attacks=[*family_tables(findings), *effort],
        details=[overall_table({"Hardened": hardened}), *detail_tables(hardened)],
        fairness_tables=fairness_tables(_each(result, lambda model: model.fairness)),
    )


def run_ladder(result: Run) -> Ladder:
    return ladder(_each(result, lambda model: (model.everyday, model.findings)))


def _each[Part](result: Run, part: Callable[[Assessment], Part]) -> dict[str, Part]:
    return dict(zip(_MODELS, (part(result.undefended), part(result.hardened)), strict=True))


def _plots(result: Run) -> list[Plot]:
    hardened = {f"{name} (hardened)": curve for name, curve in main_curves(result.hardened.evaluation).items()}
    return [
        *budget_plots(_each(result, lambda model: model.findings)),
        *compared_plots(_each(result, lambda model: model.evaluation)),
        *threshold_plots(hardened),
        *training_plots(_each(result, lambda model: model.history)),
    ]
