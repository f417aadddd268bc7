"""`ghirbal ablate`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from ghirbal.cli import options, train
from ghirbal.cli.evaluate import print_tables
from ghirbal.cli.summary import print_verdict
from ghirbal.progress import log

StudyFolder = Annotated[
    Path | None,
    Option("--output", "-o", metavar="DIR", help="Write report.html and report.json, and keep the work to resume it."),
]
Only = Annotated[list[str] | None, Option(metavar="VARIANT", help="Run this variant, such as no-stemming. Repeatable.")]


def ablate(
    data: options.DataArgument,
    output: StudyFolder = None,
    model: Annotated[str, Option(metavar="NAME", help="radar, cnn-bilstm, cnn, lstm or bilstm.")] = "radar",
    test: Annotated[Path | None, Option(metavar="FILE", help="Test posts. [default: a fifth of DATA]")] = None,
    only: Only = None,
    encoder: train.Encoder = None,
    vectors: train.VectorsFolder = None,
    extra: train.Settings = None,
    drop: train.Drop = None,
    text: options.TextColumn = None,
    label: options.LabelColumn = None,
    encoding: options.Encoding = None,
    harmful: options.Harmful = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Measure what each part of RADAR# adds."""
    import ghirbal
    from ghirbal import read
    from ghirbal.report import Subject, check_report_folder
    from ghirbal.report.pages import ablation as report

    if output:
        check_report_folder(output, "ablation")
    settings = train.model_settings(extra, encoder=encoder, vectors=vectors, harmful=harmful, seed=seed)
    settings |= {
        "test": test and read(test, text, label, encoding),
        "only": only or (),
        "drop": drop or (),
        "output": output,
    }
    result = ghirbal.ablate(read(data, text, label, encoding), model, **settings)
    if output:
        log.info(f"Wrote {report.write_ablation_report(result, output, Subject(data=data))}")
    if json:
        options.print_json(result.to_dict())
    else:
        verdict = report.ablation_verdict(result)
        print_verdict(verdict)
        print_tables([report.ablation_table(result)])
