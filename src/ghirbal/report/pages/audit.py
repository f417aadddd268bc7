"""The report of `ghirbal audit`."""

from dataclasses import asdict
from pathlib import Path

from ghirbal.attacks import Audit
from ghirbal.attacks.audit.findings import Findings
from ghirbal.attacks.audit.verdict import audit_verdict
from ghirbal.evaluation import Fairness
from ghirbal.files import StrPath
from ghirbal.report.pages.evaluation import fairness_tables
from ghirbal.report.parts.attack_tables import audit_tables, budget_plots, family_tables
from ghirbal.report.parts.page import write_report


def write_audit_report(result: Audit, folder: StrPath, fairness: Fairness | None = None) -> Path:
    """Write report.html and report.json, and give the page's path."""
    found = Findings(result)
    verdict = audit_verdict(found, fairness)
    return write_report(
        folder,
        "audit",
        {"verdict": asdict(verdict), **found.summary, "fairness": fairness and fairness.to_dict()},
        found=found,
        verdict=verdict,
        families=family_tables({"Attack success": found}),
        curves=budget_plots({found.description(found.family).capitalize(): found}),
        attacks=audit_tables(found),
        fairness=fairness,
        fairness_tables=fairness_tables({"Result": fairness}),
    )
