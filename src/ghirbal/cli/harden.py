"""`ghirbal harden`."""

from typing import Annotated

from typer import Option

from ghirbal.cli.options import DataArgument, Harmful, Json, LabelColumn, LabelMap, ModelArgument, TextColumn, pairs
from ghirbal.cli.train import Corpus, ModelFolder, Rounds, save_and_describe


def harden(
    model: ModelArgument,
    data: DataArgument,
    output: ModelFolder,
    text: TextColumn = None,
    label: LabelColumn = None,
    wrap: Annotated[bool, Option("--wrap", help="Put restoration in front of the model, with no retraining.")] = False,
    inject: Annotated[
        list[str] | None, Option(metavar="KIND", help="Only train on random disguises of this kind. Repeatable.")
    ] = None,
    rounds: Rounds = None,
    attack: Annotated[
        list[str] | None, Option(metavar="NAME", help="An attack to train against. Repeatable. [default: adaptive]")
    ] = None,
    corpus: Corpus = None,
    harmful: Harmful = None,
    label_map: LabelMap = None,
    as_json: Json = False,
) -> None:
    """Add the defence to a model: restoration and adversarial training. Give its training data as DATA."""
    from ghirbal import hardening, read
    from ghirbal.models import MODEL_FOLDER

    MODEL_FOLDER.check_target(output)
    hardened = hardening.harden(
        model,
        read(data, text, label),
        wrap=wrap,
        inject=inject or (),
        rounds=rounds,
        attacks=attack or (),
        corpus=corpus,
        harmful=harmful,
        label_map=pairs("--label-map", label_map),
    )
    save_and_describe(hardened, output, as_json)
