"""`ghirbal tune`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from ghirbal.cli import options, train
from ghirbal.cli.ablate import StudyFolder
from ghirbal.cli.evaluate import print_tables
from ghirbal.cli.rows import Ray
from ghirbal.cli.summary import print_verdict
from ghirbal.progress import log

SpaceFile = Annotated[
    Path | None, Option(metavar="FILE", help='JSON, such as {"cost": {"low": 0.01, "high": 3.0, "log": true}}.')
]
Seconds = Annotated[float | None, Option(metavar="N", help="The time budget of this run.")]
Penalty = Annotated[float, Option(min=0, metavar="N", help="How much the spread over folds counts against the mean.")]


def tune(
    data: options.DataArgument,
    output: StudyFolder = None,
    model: train.ModelName = "linear",
    space: SpaceFile = None,
    trials: Annotated[int, Option(min=1, metavar="N", help="Trials in all, earlier runs' included.")] = 30,
    seconds: Seconds = None,
    folds: Annotated[int, Option(min=2, metavar="N", help="Folds of the cross-validation.")] = 5,
    penalty: Penalty = 0.5,
    sensitivity: Annotated[bool, Option(help="Try each number 10% and 20% around its best value.")] = True,
    undefended: Annotated[bool, Option("--undefended", help="Leave out the defence, which is quicker.")] = False,
    encoder: train.Encoder = None,
    vectors: train.VectorsFolder = None,
    extra: train.Settings = None,
    drop: train.Drop = None,
    text: options.TextColumn = None,
    label: options.LabelColumn = None,
    encoding: options.Encoding = None,
    harmful: options.Harmful = None,
    ray: Ray = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Search for a model's best settings."""
    import ghirbal
    from ghirbal import read
    from ghirbal.report import Subject, check_report_folder
    from ghirbal.report.pages import tuning as report

    if output:
        check_report_folder(output, "tuning")
    settings = train.model_settings(extra, encoder=encoder, vectors=vectors, harmful=harmful, seed=seed)
    settings |= {"space": space, "trials": trials, "seconds": seconds, "folds": folds, "penalty": penalty}
    settings |= {"sensitivity": sensitivity, "drop": drop or (), "output": output, "ray": ray}
    settings |= train.model_settings(None, defended=False if undefended else None)
    result = ghirbal.tune(read(data, text, label, encoding), model, **settings)
    if output:
        log.info(f"Wrote {report.write_tuning_report(result, output, Subject(data=data))}")
    if json:
        options.print_json(result.to_dict())
    else:
        verdict = report.tuning_verdict(result)
        print_verdict(verdict)
        print_tables(report.tuning_tables(result))
        print(f"\n{options.printable(report.training_command(result))}")
