"""`run`: the main job, written to a folder with its report."""

from pathlib import Path
from typing import Any

from ghirbal.data import DataSource
from ghirbal.files import StrPath
from ghirbal.models import MODEL_FOLDER
from ghirbal.pipeline import Run
from ghirbal.pipeline.job import harden_and_measure
from ghirbal.progress import log
from ghirbal.report import check_report_folder, write_run_report
from ghirbal.report.parts.page import remove_report

ATTACKED_POSTS = 400


def run(
    data: DataSource,
    output: StrPath,
    *,
    test: DataSource | None = None,
    model: str = "linear",
    seed: int = 0,
    prevalence: float | None = None,
    rounds: int | None = None,
    limit: int = ATTACKED_POSTS,
    name: str | None = None,
    **model_settings: Any,
) -> Run:
    """Train, attack, harden and attack again; write `model`, report.html and report.json in `output`.

    Without `test`, a fifth of the data is set aside. At most `limit` test posts are attacked. `name` is what the report
    calls the data. `model_settings` are those of `ghirbal.train`.
    """
    check_output(output)
    hardened, result = harden_and_measure(data, test, model, seed, prevalence, rounds, limit, name, model_settings)
    # If the job is killed here, no report is better than one about the earlier model.
    remove_report(output)
    hardened.save(Path(output) / "model")
    log.info(f"Wrote {Path(output) / 'model'} and {write_run_report(result, output)}")
    return result


def check_output(output: StrPath) -> None:
    """Refuse a folder in which anything but an earlier run would be replaced."""
    check_report_folder(output, "run")
    MODEL_FOLDER.check_target(Path(output) / "model")
