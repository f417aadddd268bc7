"""The report of `ghirbal run`: the undefended model beside the hardened one."""

from collections.abc import Callable
from pathlib import Path

from ghirbal.files import StrPath
from ghirbal.pipeline.measurements import Assessment
from ghirbal.pipeline.result import Run
from ghirbal.pipeline.verdict import run_verdict, run_warnings
from ghirbal.report.pages.evaluation import detail_tables, fairness_tables
from ghirbal.report.parts.attack_tables import budget_plots, effort_table, family_tables, success_table
from ghirbal.report.parts.curves import main_curves, ranking_plots, threshold_plots, training_plots
from ghirbal.report.parts.page import write_report
from ghirbal.report.parts.plots import COLOURS, Plot
from ghirbal.report.parts.tables import Table, overall_table


def write_run_report(result: Run, folder: StrPath) -> Path:
    """Write report.html and report.json, and give the page's path."""
    findings = _each(result, lambda model: model.findings)
    return write_report(
        folder,
        "run",
        result.to_dict(),
        run=result,
        verdict=run_verdict(result),
        warnings=run_warnings(result),
        cards=_cards(result),
        colours=COLOURS,
        comparison=comparison_tables(result),
        curves=_plots(result),
        attacks=[
            table(found, f"{name}: {title}")
            for table, title in ((success_table, "success"), (effort_table, "outcomes and effort"))
            for name, found in findings.items()
        ],
        details=detail_tables(result.hardened.evaluation),
        fairness_tables=fairness_tables(_each(result, lambda model: model.fairness)),
    )


def comparison_tables(result: Run) -> list[Table]:
    under_attack = family_tables(_each(result, lambda model: model.findings))
    return [*under_attack, overall_table(_each(result, lambda model: model.evaluation))]


def _each[Part](result: Run, part: Callable[[Assessment], Part]) -> dict[str, Part]:
    return {"Undefended": part(result.undefended), "Hardened": part(result.hardened)}


def _cards(result: Run) -> dict[str, dict[str, float | None]]:
    """The few figures that a decision rests on, each for both models."""
    held = "Catches" if result.hardened.findings.side == "evasion" else "Right labels"
    cards = {f"{held} that survive readable edits": _each(result, lambda model: model.findings.kept)}
    detections = _each(result, lambda model: model.evaluation.detection)
    if flagged := {name: detection.flagged for name, detection in detections.items() if detection}:
        cards["Undisguised harmful posts caught"] = {name: one.harmful.share for name, one in flagged.items()}
        cards["Harmless posts wrongly flagged"] = {name: one.harmless.share for name, one in flagged.items()}
    else:
        cards["Accuracy on undisguised posts"] = _each(result, lambda model: model.evaluation.accuracy)
    return cards | {"Overall score, undisguised (macro-F1)": _each(result, lambda m: m.evaluation.macro_f1)}


def _plots(result: Run) -> list[Plot]:
    curves = _each(result, lambda model: main_curves(model.evaluation))
    hardened = {f"{name} (hardened)": curve for name, curve in curves["Hardened"].items()}
    # One curve each is compared; with many classes, the hardened model's are shown.
    compared = (
        {name: curve for name, own in curves.items() for curve in own.values()} if len(hardened) == 1 else hardened
    )
    return [
        *budget_plots(_each(result, lambda model: model.findings)),
        *ranking_plots(compared),
        *threshold_plots(hardened),
        *training_plots(_each(result, lambda model: model.history)),
    ]
