"""`ghirbal run`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from ghirbal.cli import options, train
from ghirbal.cli.audit import FailUnder
from ghirbal.cli.summary import print_summary
from ghirbal.errors import InputError
from ghirbal.progress import log

if TYPE_CHECKING:
    from ghirbal.pipeline import Run

Data = Annotated[str | None, Argument(metavar="[DATA]", help="A file of labelled posts, or - for standard input.")]
Sample = Annotated[bool, Option("--sample", help="Use the bundled, model-written sample instead of DATA.")]
Test = Annotated[str | None, Option(metavar="FILE", help="Test posts. Without them, a fifth of DATA is set aside.")]
Limit = Annotated[int | None, Option(min=1, metavar="N", help="The most test posts to attack. [default: 400]")]


def run(
    output: options.OutputFolder,
    data: Data = None,
    sample: Sample = False,
    test: Test = None,
    text: options.TextColumn = None,
    label: options.LabelColumn = None,
    encoding: options.Encoding = None,
    harmful: options.Harmful = None,
    prevalence: options.Prevalence = None,
    limit: Limit = None,
    fail_under: FailUnder = None,
    model: train.ModelName = "linear",
    encoder: train.Encoder = None,
    vectors: train.VectorsFolder = None,
    balance: train.Balance = None,
    false_positive_budget: train.BlockBudget = None,
    review_budget: train.ReviewBudget = None,
    rounds: train.Rounds = None,
    corpus: train.Corpus = None,
    extra: train.Settings = None,
    rules: options.RulesFile = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """The main job: train, attack, harden, attack again, and write the model and its report."""
    if sample == (data is not None):
        raise InputError("Give a file of labelled posts, or --sample to try the bundled one, but not both.")
    from ghirbal import running
    from ghirbal.attacks.audit.gate import shortfalls
    from ghirbal.data import bundled, read
    from ghirbal.models import create

    running.check_output(output)
    # A name that the model lacks is refused here, before it can pass for an argument of the pipeline.
    create(model, **train.model_settings(extra))
    settings = train.model_settings(extra, rounds=rounds, corpus=corpus, seed=seed, limit=limit, harmful=harmful)
    settings |= train.model_settings(None, encoder=encoder, vectors=vectors, balance=balance, prevalence=prevalence)
    settings |= train.model_settings(None, false_positive_budget=false_positive_budget, review_budget=review_budget)
    posts, name = (
        (bundled("sample"), "The sample") if data is None else (read(data, text, label, encoding), Path(data).name)
    )
    settings |= {
        "model": model,
        "rules": rules,
        "name": name.strip("-"),
        "test": None if test is None else read(test, text, label, encoding),
    }
    with train.checkpoints_beside(output / "model", model) as checkpoints:
        result = running.run(posts, output, **{**checkpoints, **settings})
    if json:
        options.print_json(result.to_dict())
    else:
        _print_run(result, output)
    if fail_under is not None and (failures := shortfalls(result.hardened.findings.summary, fail_under)):
        log.error("\n".join(failures))
        raise Exit(1)


def _print_run(result: Run, output: Path) -> None:
    from ghirbal.pipeline.verdict import run_verdict, run_warnings
    from ghirbal.report.pages.run import run_ladder
    from ghirbal.report.parts.page import HTML

    for warning in run_warnings(result):
        log.warning(f"Warning: {options.printable(warning)}")
    print_summary(run_verdict(result), run_ladder(result), output / HTML)
