"""`ghirbal compare`"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from ghirbal.cli import audit, options, train
from ghirbal.cli.evaluate import ReportFolder, print_tables
from ghirbal.cli.summary import print_verdict
from ghirbal.errors import InputError
from ghirbal.progress import log

if TYPE_CHECKING:
    from ghirbal.experiments.compare.comparison import Comparison

Models = Annotated[
    list[str],
    Argument(metavar="MODEL...", help="Saved models, the one in service first. With --train, also kinds and encoders."),
]
Must = Annotated[
    Path | None,
    Option(metavar="FILE", help="Posts labelled catch or allow. Exit with 1 if a model after the first fails one."),
]
TrainOn = Annotated[Path | None, Option("--train", metavar="FILE", help="Posts to train the kinds of model on.")]

Suite = Annotated[str | None, Option(metavar="NAME", help="Attack every model with a suite: paper or standard-1.")]
Harden = Annotated[bool, Option("--harden", help="Also harden each model on the --train posts, against the attacks.")]
HardenProfile = Annotated[str | None, Option(metavar="NAME", help="Harden with this profile, such as skeleton.")]
Pairs = Annotated[
    list[str] | None,
    Option(
        "--pair", metavar="BEFORE=AFTER", help="A model and its hardened form, if kinds do not show it. Repeatable."
    ),
]

_CHANGES_SHOWN = 10


def compare(
    models: Models,
    data: options.DataArgument,
    output: ReportFolder = None,
    must: Must = None,
    train_on: TrainOn = None,
    undefended: Annotated[bool, Option("--undefended", help="Train without the defence.")] = False,
    encoder: train.Encoder = None,
    vectors: train.VectorsFolder = None,
    profile: train.ProfileName = None,
    balance: train.Balance = None,
    extra: train.Settings = None,
    suite: Suite = None,
    attacks: audit.AttackNames = None,
    limit: audit.Limit = None,
    edits: audit.Edits = None,
    queries: audit.Queries = None,
    masked_model: train.MaskedModel = None,
    paraphrases: train.Paraphrases = None,
    paraphraser: train.Paraphraser = None,
    paraphrase_prompt: train.Prompt = None,
    similarity: audit.Similarity = None,
    similarity_floor: audit.Floor = None,
    harden: Harden = False,
    harden_profile: HardenProfile = None,
    pairs: Pairs = None,
    text: options.TextColumn = None,
    label: options.LabelColumn = None,
    encoding: options.Encoding = None,
    harmful: options.Harmful = None,
    label_map: options.LabelMap = None,
    rules: options.RulesFile = None,
    exact: options.Exact = False,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Set models side by side, also under attack, and list the decisions that change."""
    import ghirbal
    from ghirbal import read
    from ghirbal.experiments.compare.verdict import comparison_verdict
    from ghirbal.report import check_report_folder
    from ghirbal.report.pages.comparison import write_comparison_report

    if output:
        check_report_folder(output, "comparison")
    settings = train.model_settings(extra, encoder=encoder, vectors=vectors, defended=False if undefended else None)
    settings |= {"harmful": harmful, "label_map": _label_map(label_map), "exact": exact, "seed": seed}
    settings |= {"must": must, "train": train_on and read(train_on, text, label, encoding)}
    settings |= train.model_settings(None, profile=profile, balance=balance)
    tuning = {"edits": edits, "queries": queries, "similarity": similarity, "similarity_floor": similarity_floor}
    result = ghirbal.compare(
        models,
        read(data, text, label, encoding),
        attacks=[*([suite] if suite else []), *(attacks or [])],
        attack_options=tuning | train.language_options(masked_model, paraphrases, paraphraser, paraphrase_prompt),
        limit=limit,
        harden={"profile": harden_profile} if harden_profile else harden,
        pairs=[pair for one in pairs or () for pair in options.pairs("--pair", [one]).items()],
        output=output,
        rules=rules,
        **settings,
    )
    if output:
        log.info(f"Wrote {write_comparison_report(result, output, data)}")
    if json:
        options.print_json({"verdict": asdict(comparison_verdict(result)), **result.to_dict()})
    else:
        print_verdict(comparison_verdict(result))
        _print_comparison(result)
    if result.failures:
        raise InputError("\n".join(f"{name} was left out. {reason}" for name, reason in result.failures.items()))
    if not result.passed:
        raise Exit(1)


def _label_map(entries: list[str] | None) -> dict[str, list[str]]:
    """A label may be given once for each model's class."""
    classes: dict[str, list[str]] = {}
    for entry in entries or ():
        for label, name in options.pairs("--label-map", [entry]).items():
            classes.setdefault(label, []).append(name)
    return classes


def _print_comparison(result: Comparison) -> None:
    from ghirbal.report.pages import comparison as report
    from ghirbal.report.parts.robustness import robustness_tables

    changed = [report.changed_post_table(changes, _CHANGES_SHOWN) for changes in result.changes]
    details = [*changed, *(robustness_tables(result.robustness) if result.robustness else ())]
    tables = [report.score_table(result), report.cost_table(result), *details, report.breach_table(result)]
    print_tables(table for table in tables if table.rows)
