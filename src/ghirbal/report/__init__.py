"""Self-contained HTML reports and their JSON, computed from result objects alone."""

from ghirbal.evaluation.verdict import Subject
from ghirbal.report.pages.audit import write_audit_report
from ghirbal.report.pages.evaluation import write_evaluation_report
from ghirbal.report.pages.run import write_run_report
from ghirbal.report.parts.page import check_report_folder

__all__ = [
    "Subject",
    "check_report_folder",
    "write_audit_report",
    "write_evaluation_report",
    "write_run_report",
]
