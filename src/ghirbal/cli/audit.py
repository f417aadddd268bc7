"""`ghirbal audit`"""

from itertools import islice
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from ghirbal.cli import options
from ghirbal.cli.evaluate import print_tables
from ghirbal.cli.rows import Ray
from ghirbal.cli.train import MaskedModel, Paraphraser, Paraphrases, Prompt
from ghirbal.progress import log

if TYPE_CHECKING:
    from ghirbal.attacks import Audit
    from ghirbal.data import Dataset
    from ghirbal.evaluation import Fairness
    from ghirbal.models import Model

AttackNames = Annotated[
    list[str] | None,
    Option("--attack", metavar="NAME", help="An attack or a suite. Repeatable. A wrong name lists them all."),
]
Edits = Annotated[int | None, Option(min=1, max=1000, metavar="N", help="The most edits to a post. [default: 5]")]
Queries = Annotated[
    int | None, Option(min=1, metavar="N", help="The most queries for a post. [default: each attack's own]")
]
Guard = Annotated[bool, Option(help="Refuse edits that spell a different common word.")]
Unguarded = Annotated[
    bool | None,
    Option(
        "--unguarded-figure/--no-unguarded-figure",
        help="Attack the posts that hold again, without the guard. [default: in a suite, for adaptive only]",
        show_default=False,
    ),
]
Target = Annotated[str | None, Option(metavar="LABEL", help="Count only this label as success.")]
LabelsOnly = Annotated[bool, Option("--labels-only", help="Show attacks the model's labels, not its scores.")]
Explainer = Annotated[
    str | None,
    Option(metavar="NAME", help="Guides advchar, and measures how far any attack moves the explanation (IoU)."),
]
Samples = Annotated[int | None, Option(metavar="N", help="Versions of a post that the explainer scores.")]
Threshold = Annotated[
    float | None, Option(min=0, max=1, metavar="SHARE", help="How far advchar may reorder the words. [default: 0.8]")
]
Vectors = Annotated[str | None, Option(metavar="DIR", help="Word vectors, for textbugger's word swaps.")]
Similarity = Annotated[
    str | None,
    Option(metavar="NAME", help="A sentence encoder, or characters. [default: minilm where meaning can change]"),
]
Floor = Annotated[
    float | None,
    Option(min=0, max=1, metavar="COSINE", help="Successes this similar are counted apart. [default: 0.8]"),
]
Unlabelled = Annotated[
    bool, Option("--unlabelled", help="The posts have no labels: count how often the model's own answer changes.")
]
Limit = Annotated[int | None, Option(min=1, metavar="N", help="Attack only the first N posts.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier audit in the folder instead of resuming.")]
FailUnder = Annotated[
    float | None,
    Option(
        min=0,
        max=1,
        metavar="SHARE",
        help="Exit with 1 if accuracy under attack is below this share; for harmful posts, the share still caught too.",
    ),
]


def audit(
    model: options.ModelArgument,
    data: options.DataArgument,
    output: options.OutputFolder,
    attacks: AttackNames = None,
    text: options.TextColumn = None,
    label: options.LabelColumn = None,
    encoding: options.Encoding = None,
    edits: Edits = None,
    queries: Queries = None,
    guard: Guard = True,
    unguarded: Unguarded = None,
    target: Target = None,
    labels_only: LabelsOnly = False,
    harmful: options.Harmful = None,
    label_map: options.LabelMap = None,
    explainer: Explainer = None,
    explainer_samples: Samples = None,
    threshold: Threshold = None,
    vectors: Vectors = None,
    masked_model: MaskedModel = None,
    paraphrases: Paraphrases = None,
    paraphraser: Paraphraser = None,
    paraphrase_prompt: Prompt = None,
    similarity: Similarity = None,
    similarity_floor: Floor = None,
    unlabelled: Unlabelled = False,
    limit: Limit = None,
    fail_under: FailUnder = None,
    overwrite: Overwrite = False,
    exact: options.Exact = False,
    ray: Ray = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Attack a model with disguised posts. A rerun resumes."""
    import ghirbal
    from ghirbal import evaluation, report
    from ghirbal.attacks.audit.findings import Findings
    from ghirbal.attacks.audit.gate import shortfalls
    from ghirbal.attacks.audit.stealth import explain_examples

    report.check_report_folder(output, kind="audit")
    classifier = ghirbal.load(model, exact)
    result = ghirbal.audit(
        classifier,
        _own_labels(classifier, data, text, encoding, limit)
        if unlabelled
        else ghirbal.read(data, text, label, encoding),
        attacks,
        output=output,
        edits=edits,
        queries=queries,
        guard=guard,
        unguarded=unguarded,
        target=target,
        labels_only=labels_only,
        harmful=harmful,
        label_map=options.pairs("--label-map", label_map),
        explainer=explainer,
        explainer_samples=explainer_samples,
        threshold=threshold,
        vectors=vectors,
        masked_model=masked_model,
        paraphrases=paraphrases,
        paraphraser=paraphraser,
        paraphrase_prompt=paraphrase_prompt,
        similarity=similarity,
        similarity_floor=similarity_floor,
        limit=limit,
        seed=seed,
        overwrite=overwrite,
        ray=ray,
    )
    explain_examples(classifier, Findings(result).shown())
    fairness = evaluation.check_fairness(classifier, harmful=harmful)
    log.info(f"Wrote {report.write_audit_report(result, output, fairness=fairness)}")
    summary = result.to_dict()
    if json:
        options.print_json(summary | {"fairness": fairness and fairness.to_dict()})
    else:
        _print_audit(result, fairness)
    for warning in summary["warnings"]:
        log.warning(f"Warning: {warning}")
    if fail_under is not None and (failures := shortfalls(summary, fail_under)):
        log.error("\n".join(failures))
        raise Exit(1)


def _own_labels(model: Model, data: str, text: str | None, encoding: str | None, limit: int | None) -> Dataset:
    from ghirbal.attacks.audit.job import own_labels
    from ghirbal.data import stream_texts

    posts = (post for batch in stream_texts(data, text, encoding) for post in batch if post.strip())
    return own_labels(model, list(islice(posts, limit)))


def _print_audit(result: Audit, fairness: Fairness | None) -> None:
    from ghirbal.attacks.audit.findings import Findings
    from ghirbal.attacks.audit.verdict import audit_verdict
    from ghirbal.report.parts.attack_tables import audit_tables

    found = Findings(result)
    print(options.printable(audit_verdict(found, fairness).headline))
    print_tables(audit_tables(found))
