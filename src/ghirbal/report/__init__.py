"""Self-contained HTML reports and their JSON, computed from result objects alone."""

from ghirbal.report.audit import write_audit_report
from ghirbal.report.evaluation import write_evaluation_report
from ghirbal.report.page import check_report_folder
from ghirbal.report.results import Assessment, DataFacts, Run
from ghirbal.report.run import write_run_report

__all__ = [
    "Assessment",
    "DataFacts",
    "Run",
    "check_report_folder",
    "write_audit_report",
    "write_evaluation_report",
    "write_run_report",
]
