"""`ghirbal study`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ghirbal.cli.evaluate import print_tables
from ghirbal.cli.options import Json, LabelMap, OutputFolder, pairs, print_json, printable
from ghirbal.progress import log

Audits = Annotated[list[Path], Argument(metavar="AUDIT...", help="Folders that `ghirbal audit` wrote.")]
Models = Annotated[
    list[str] | None, Option("--model", metavar="MODEL", help="Try the logged successes on this model. Repeatable.")
]
Explainers = Annotated[
    list[str] | None,
    Option("--explainer", metavar="NAME", help="Measure IoU under this too; give the audited --model. Repeatable."),
]


def study(
    audits: Audits,
    output: OutputFolder,
    models: Models = None,
    explainers: Explainers = None,
    label_map: LabelMap = None,
    as_json: Json = False,
) -> None:
    """Compare saved audits: transfer, explanations side by side, densities and correlations."""
    from ghirbal.attacks.audit.side_by_side import study as run_study
    from ghirbal.report import Subject, check_report_folder
    from ghirbal.report.pages.study import heat_maps, write_study_report
    from ghirbal.report.parts.attack_tables import stealth_table

    check_report_folder(output, kind="study")
    result = run_study(audits, models or (), explainers or (), pairs("--label-map", label_map))
    subject = Subject(", ".join(models or ()), ", ".join(map(str, audits)))
    log.info(f"Wrote {printable(write_study_report(result, output, subject))}")
    if as_json:
        print_json(result.to_dict())
    else:
        print_tables([stealth_table(result.figures), *(one.table for one in heat_maps(result))])
