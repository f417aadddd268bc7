"""`ghirbal train`, and the training options that `run` and `harden` share."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ghirbal.cli.options import (
    DataArgument,
    Encoding,
    Harmful,
    Json,
    LabelColumn,
    Seed,
    TextColumn,
    pairs,
    print_json,
    printable,
)

if TYPE_CHECKING:
    from ghirbal.models import Model

ModelFolder = Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The folder to save the model in.")]
ModelName = Annotated[
    str, Option("--model", metavar="NAME", help="linear, chars, transformer, cnn-bilstm, radar, ensemble, and others.")
]
Encoder = Annotated[str | None, Option(metavar="NAME", help="For a transformer: a preset, a hub name or a folder.")]
VectorsFolder = Annotated[str | None, Option("--vectors", metavar="DIR", help="Word vectors to use as features.")]
Balance = Annotated[str | None, Option(metavar="HOW", help="weights (the default), up, down or none.")]
BlockBudget = Annotated[
    float | None,
    Option("--false-positive-budget", metavar="SHARE", help="Harmless posts that may be blocked. [default: 0.01]"),
]
ReviewBudget = Annotated[
    float | None, Option(metavar="SHARE", help="Harmless posts that may be reviewed or blocked. [default: 0.1]")
]
Rounds = Annotated[int | None, Option(min=0, metavar="N", help="Rounds of adversarial training.")]
Corpus = Annotated[Path | None, Option(metavar="FILE", help="Unlabelled posts whose words join the lexicon.")]
Teachers = Annotated[
    list[str] | None, Option(metavar="MODEL", help="A model whose answers on --corpus are learned too. Repeatable.")
]
Drop = Annotated[
    list[str] | None,
    Option("--drop", metavar="FILTER", help="Leave out training posts: not-arabic, duplicate or short. Repeatable."),
]
ProfileName = Annotated[
    str | None, Option("--profile", metavar="NAME", help="The text preparation, in place of restoration. Join with +.")
]
TrainingAttacks = Annotated[
    list[str] | None,
    Option("--attack", metavar="NAME", help="An attack or a suite to train against. Repeatable. [default: adaptive]"),
]
MaskedModel = Annotated[
    str | None, Option(metavar="NAME", help="For mlm: a preset, a hub name or a folder. [default: camelbert]")
]
Paraphrases = Annotated[
    str | None, Option(metavar="FILE", help="For paraphrase: rewrites, in the columns text and paraphrase.")
]
Paraphraser = Annotated[
    str | None, Option(metavar="NAME", help="For paraphrase: a sequence-to-sequence model. [default: AraT5]")
]
Prompt = Annotated[str | None, Option(metavar="TEXT", help="The paraphraser's prompt, with {} for the post.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Any other setting of the model. Repeatable.")
]


def model_settings(extra: list[str] | None, **options: Any) -> dict[str, Any]:
    """The options that were given, and each `--set`, whose value is JSON or else plain text."""
    given = {name: value for name, value in options.items() if value is not None}
    return given | {name.replace("-", "_"): _parsed(value) for name, value in pairs("--set", extra).items()}


def language_options(
    masked_model: str | None, paraphrases: str | None, paraphraser: str | None, paraphrase_prompt: str | None
) -> dict[str, Any]:
    """For the word and sentence attacks."""
    rewriting = {"paraphrases": paraphrases, "paraphraser": paraphraser, "paraphrase_prompt": paraphrase_prompt}
    return {"masked_model": masked_model, **rewriting}


def _parsed(value: str) -> Any:
    try:
        return json.loads(value)
    except ValueError:
        return value


@contextmanager
def checkpoints_beside(output: Path, model: str | Model) -> Iterator[dict[str, Any]]:
    """The setting that lets slow training resume, for models that have it. The folder goes when the block ends well."""
    from ghirbal.models import create

    folder = output.resolve().with_name(f".{output.resolve().name}.checkpoints")
    settings = (create(model) if isinstance(model, str) else model).get_params()
    yield {"checkpoints": str(folder)} if "checkpoints" in settings else {}
    shutil.rmtree(folder, ignore_errors=True)


def save_and_describe(model: Model, output: Path, as_json: bool) -> None:
    from ghirbal.training.validation import validation_lines

    model.save(output)
    classes = [str(name) for name in model.classes_]
    if as_json:
        names = {"classes": classes, "harmful": model.harmful_, "categories": list(model.categories_)}
        validation = model.validation_ and model.validation_._asdict()
        thresholds = {"review_above": model.policy_.review_above, "block_above": model.policy_.block_above}
        print_json({"model": str(output), "kind": model.kind, **names, "validation": validation, **thresholds})
        return
    print(printable(f"Saved the {model.kind} model in {output}"))
    print(printable(f"Classes: {', '.join(classes)}"))
    print(printable(f"Harmful: {', '.join(model.harmful_) or 'none (name any with --harmful)'}"))
    if model.categories_:
        print(printable(f"Categories: {', '.join(model.categories_)}"))
    for line in validation_lines(model):
        print(line)


def train(
    data: DataArgument,
    output: ModelFolder,
    model: ModelName = "linear",
    text: TextColumn = None,
    label: LabelColumn = None,
    encoding: Encoding = None,
    harmful: Harmful = None,
    undefended: Annotated[bool, Option("--undefended", help="Leave out the defence: for baselines.")] = False,
    encoder: Encoder = None,
    vectors: VectorsFolder = None,
    profile: ProfileName = None,
    balance: Balance = None,
    false_positive_budget: BlockBudget = None,
    review_budget: ReviewBudget = None,
    rounds: Rounds = None,
    attacks: TrainingAttacks = None,
    masked_model: MaskedModel = None,
    paraphrases: Paraphrases = None,
    paraphraser: Paraphraser = None,
    paraphrase_prompt: Prompt = None,
    corpus: Corpus = None,
    teacher: Teachers = None,
    drop: Drop = None,
    extra: Settings = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train one model, defended against disguised text."""
    from ghirbal import read, training
    from ghirbal.data.filters import drop_posts
    from ghirbal.models import MODEL_FOLDER

    MODEL_FOLDER.check_target(output)
    settings = model_settings(extra, defended=not undefended, rounds=rounds, corpus=corpus, seed=seed)
    settings |= model_settings(None, harmful=harmful, encoder=encoder, vectors=vectors, balance=balance)
    settings |= model_settings(None, false_positive_budget=false_positive_budget, review_budget=review_budget)
    settings |= model_settings(None, profile=profile, attacks=attacks, teacher=teacher or None)
    settings["attack_options"] = language_options(masked_model, paraphrases, paraphraser, paraphrase_prompt)
    posts = drop_posts(read(data, text, label, encoding), drop or ())
    with checkpoints_beside(output, model) as checkpoints:
        save_and_describe(training.train(posts, model, **checkpoints | settings), output, as_json)
