"""`ghirbal pretrain`"""

from typing import Annotated

from typer import Argument, Option

from ghirbal.cli.options import Encoding, Json, OutputFolder, Seed, TextColumn, print_json, printable
from ghirbal.cli.train import checkpoints_beside, model_settings
from ghirbal.errors import InputError
from ghirbal.registry import import_object


def pretrain(
    corpus: Annotated[str, Argument(metavar="CORPUS", help="One text a line, or a table of posts.")],
    output: OutputFolder,
    encoder: Annotated[
        str | None, Option(metavar="NAME", help="A BERT to continue from, instead of a new one.")
    ] = None,
    vocabulary_size: Annotated[int, Option(metavar="N", help="The WordPiece pieces to learn.")] = 30_000,
    layers: Annotated[int | None, Option(metavar="N", help="Of a new BERT. [default: 4]")] = None,
    hidden_size: Annotated[int | None, Option(metavar="N", help="Of a new BERT. [default: 256]")] = None,
    epochs: Annotated[int, Option(metavar="N", help="Passes over the corpus.")] = 3,
    batch_size: Annotated[int, Option(metavar="N", help="Pairs in a step.")] = 64,
    learning_rate: Annotated[float | None, Option(metavar="RATE", help="By default it suits the width.")] = None,
    max_tokens: Annotated[int, Option(metavar="N", help="The longest pair. Longer texts are split.")] = 128,
    profile: Annotated[str | None, Option(metavar="NAME", help="How the text is cleaned first.")] = None,
    text: TextColumn = None,
    encoding: Encoding = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Pretrain a BERT on unlabelled text, with masked words and next-sentence prediction."""
    if encoder and (layers or hidden_size):
        raise InputError("--layers and --hidden-size shape a new BERT. With --encoder, leave them out.")
    job = import_object("ghirbal.estimators.transformer.pretraining.job:pretrain")
    settings = model_settings(None, encoder=encoder, vocabulary_size=vocabulary_size, profile=profile, seed=seed)
    settings |= model_settings(None, layers=layers, hidden_size=hidden_size, max_tokens=max_tokens)
    settings |= model_settings(None, epochs=epochs, batch_size=batch_size, learning_rate=learning_rate)
    with checkpoints_beside(output, "transformer") as checkpoints:
        summary = job(corpus, output, text, encoding=encoding, **checkpoints, **settings)
    if as_json:
        print_json({"encoder": str(output), **summary})
        return
    print(printable(f"Saved an encoder with {summary['vocabulary']:,} pieces in {output}"))
    print(f"Held-out accuracy: masked words {summary['masked_word_accuracy']:.1%}, ", end="")
    print(f"next sentence {summary['next_sentence_accuracy']:.1%}")
    print(printable(f"Next: ghirbal train DATA -o MODEL --model ebert --encoder {output}"))
