"""Self-contained HTML reports and their JSON, computed from result objects alone."""

from ghirbal.report.evaluation import write_evaluation_report
from ghirbal.report.page import check_report_folder

__all__ = ["check_report_folder", "write_evaluation_report"]
