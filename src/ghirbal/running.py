"""`run`: the main job, written to a folder with its report."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from ghirbal.attacks.catalog import Attacks
from ghirbal.data import DataSource
from ghirbal.files import StrPath
from ghirbal.models import MODEL_FOLDER
from ghirbal.models.keywords import KeywordsWithHarmful
from ghirbal.models.rules.file import read_rules
from ghirbal.pipeline import Run
from ghirbal.pipeline.job import harden_and_measure
from ghirbal.progress import log
from ghirbal.report import check_report_folder, write_run_report
from ghirbal.report.parts.page import remove_report

ATTACKED_POSTS = 400


class RunKeywords(KeywordsWithHarmful, total=False):
    attacks: Attacks
    attack_options: Mapping[str, Any] | None
    corpus: StrPath | None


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
    rules: StrPath | None = None,
    **model_settings: Unpack[RunKeywords],
) -> Run:
    """Train, attack, harden and attack again.

    Args:
        data: Labelled posts: a file, or anything else that `read` takes.
        output: The folder for `model`, report.html and report.json.
        test: Test posts. Without them, a fifth of the data is set aside.
        model: The kind of model, such as `linear`, `transformer` or `radar`.
        seed: The same seed gives the same result.
        prevalence: The share of harmful posts that you expect in real traffic.
        rounds: Rounds of adversarial training. Each kind of model has its own default.
        limit: The most test posts to attack.
        name: What the report calls the data.
        rules: A rules file that both models obey when they are measured. It is not saved with the model.
        **model_settings: Unpack[RunKeywords] other argument of `ghirbal.train`.
    """
    check_output(output)
    hardened, result = harden_and_measure(
        data,
        test,
        model,
        seed,
        prevalence,
        rounds,
        limit,
        name,
        dict(model_settings),
        None if rules is None else read_rules(rules),
    )
    # If the job is killed here, no report is better than one about the earlier model.
    remove_report(output)
    hardened.save(Path(output) / "model")
    log.info(f"Wrote {Path(output) / 'model'} and {write_run_report(result, output)}")
    return result


def check_output(output: StrPath) -> None:
    """Refuse a folder in which anything but an earlier run would be replaced."""
    check_report_folder(output, "run")
    MODEL_FOLDER.check_target(Path(output) / "model")
