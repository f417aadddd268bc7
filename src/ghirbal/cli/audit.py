"""`ghirbal audit`"""

from dataclasses import asdict
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from ghirbal.cli import options
from ghirbal.cli.rows import Ray
from ghirbal.cli.summary import print_summary
from ghirbal.cli.train import MaskedModel, Paraphraser, Paraphrases, Prompt
from ghirbal.progress import log

if TYPE_CHECKING:
    from ghirbal.data import Dataset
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
    rules: options.RulesFile = None,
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
    from ghirbal.attacks.audit.verdict import audit_verdict
    from ghirbal.report.pages.audit import audit_results
    from ghirbal.report.parts.figures import ladder

    report.check_report_folder(output, kind="audit")
    classifier = ghirbal.load(model, exact, rules=rules)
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
    reading = options.given(text=text, label=label, encoding=encoding, harmful=harmful, label_map=label_map)
    found, subject = Findings(result), report.Subject(model, data, reading, unlabelled, rules=str(rules or ""))
    fairness = evaluation.check_fairness(classifier, harmful=harmful)
    everyday = evaluation.check_everyday(classifier, found.harmful_posts(), harmful=harmful, seed=seed)
    page, summary = report.write_audit_report(result, output, fairness, everyday, subject), found.summary
    verdict = audit_verdict(found, fairness, everyday, subject)
    for warning in summary["warnings"]:
        log.warning(f"Warning: {warning}")
    if json:
        log.info(f"Wrote {page}")
        options.print_json({"verdict": asdict(verdict), **audit_results(found, fairness, everyday)})
    else:
        print_summary(verdict, ladder({"": (everyday, found)}), page, losses_first=False)
    if fail_under is not None and (failures := shortfalls(summary, fail_under)):
        log.error("\n".join(failures))
        raise Exit(1)


def _own_labels(model: Model, data: str, text: str | None, encoding: str | None, limit: int | None) -> Dataset:
    from ghirbal.attacks.audit.job import own_labels
    from ghirbal.data import stream_texts

    posts = (post for batch in stream_texts(data, text, encoding) for post in batch if post.strip())
    return own_labels(model, list(islice(posts, limit)))
