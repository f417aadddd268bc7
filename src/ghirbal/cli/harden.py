"""`ghirbal harden`."""

from typing import Annotated

from typer import Option

from ghirbal.cli import options, train


def harden(
    model: options.ModelArgument,
    data: options.DataArgument,
    output: train.ModelFolder,
    text: options.TextColumn = None,
    label: options.LabelColumn = None,
    encoding: options.Encoding = None,
    wrap: Annotated[bool, Option("--wrap", help="Put restoration in front of the model, with no retraining.")] = False,
    inject: Annotated[
        list[str] | None, Option(metavar="KIND", help="Only train on random disguises of this kind. Repeatable.")
    ] = None,
    profile: train.ProfileName = None,
    rounds: train.Rounds = None,
    attacks: train.TrainingAttacks = None,
    masked_model: train.MaskedModel = None,
    paraphrases: train.Paraphrases = None,
    paraphraser: train.Paraphraser = None,
    paraphrase_prompt: train.Prompt = None,
    corpus: train.Corpus = None,
    harmful: options.Harmful = None,
    label_map: options.LabelMap = None,
    extra: train.Settings = None,
    seed: Annotated[
        int | None, Option(min=0, max=2**31 - 1, metavar="N", help="The seed. [default: the model's own]")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Add the defence to a model: restoration and adversarial training. Give its training data as DATA."""
    from ghirbal import load, read, training
    from ghirbal.models import MODEL_FOLDER

    MODEL_FOLDER.check_target(output)
    original, settings = load(model), train.model_settings(extra, profile=profile, seed=seed)
    with train.checkpoints_beside(output, original) as checkpoints:
        hardened = training.harden(
            original,
            read(data, text, label, encoding),
            wrap=wrap,
            inject=inject or (),
            rounds=rounds,
            attacks=attacks,
            attack_options=train.language_options(masked_model, paraphrases, paraphraser, paraphrase_prompt),
            corpus=corpus,
            harmful=harmful,
            label_map=options.pairs("--label-map", label_map),
            **settings if wrap else checkpoints | settings,
        )
        train.save_and_describe(hardened, output, as_json)
