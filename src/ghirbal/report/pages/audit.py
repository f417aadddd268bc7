"""The report of `ghirbal audit`."""

from pathlib import Path
from typing import Any

from ghirbal.attacks import Audit
from ghirbal.attacks.audit.findings import Findings
from ghirbal.attacks.audit.verdict import audit_verdict
from ghirbal.evaluation import Everyday, Fairness
from ghirbal.evaluation.verdict import Subject
from ghirbal.files import StrPath
from ghirbal.report.pages.evaluation import fairness_tables
from ghirbal.report.parts.attack_tables import attack_table, budget_plots, category_table, detail_tables, family_tables
from ghirbal.report.parts.figures import ladder
from ghirbal.report.parts.page import write_report


def write_audit_report(
    result: Audit,
    folder: StrPath,
    fairness: Fairness | None = None,
    everyday: Everyday | None = None,
    subject: Subject | None = None,
) -> Path:
    """Write report.html and report.json, and give the page's path."""
    found = Findings(result)
    families = family_tables({"Result": found})
    return write_report(
        folder,
        "audit",
        audit_results(found, fairness, everyday),
        subject,
        found=found,
        verdict=audit_verdict(found, fairness, everyday, subject),
        everyday=everyday,
        ladder=ladder({"": (everyday, found)}),
        attacks=[table for table in (attack_table(found, "By attack"), category_table(found), *families) if table.rows],
        curves=budget_plots({found.description(found.family).capitalize(): found}),
        details=detail_tables(found),
        fairness=fairness,
        fairness_tables=fairness_tables({"Result": fairness}),
    )


def audit_results(found: Findings, fairness: Fairness | None, everyday: Everyday | None) -> dict[str, Any]:
    return found.summary | {"everyday": everyday and everyday.to_dict(), "fairness": fairness and fairness.to_dict()}
