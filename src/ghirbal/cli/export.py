"""`ghirbal export`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ghirbal.cli.options import Json, ModelArgument, print_json, printable
from ghirbal.errors import InputError

_LEFT_BEHIND = (
    "The defence, the encoder's preprocessing, the calibration, the thresholds and the windows for long posts stay "
    "behind, so its answers will differ from Ghirbal's."
)


def export(
    model: ModelArgument,
    folder: Annotated[Path | None, Argument(metavar="[DIR]", help="The folder to write.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="DIR", help="The same, as an option.")] = None,
    as_json: Json = False,
) -> None:
    """Write a transformer as a plain Hugging Face folder, without the defence and the thresholds."""
    import ghirbal

    if (folder is None) == (output is None):
        raise InputError("Name one folder to write: ghirbal export MODEL -o DIR")
    classifier, target = ghirbal.load(model), folder or output
    if not hasattr(classifier, "export"):
        raise InputError(f"Only a transformer can be exported, and {model} is a {classifier.kind} model.")
    classifier.export(target)
    if as_json:
        print_json({"folder": str(target), "note": _LEFT_BEHIND})
    else:
        print(printable(f"Wrote a Hugging Face classifier in {target}"), _LEFT_BEHIND, sep="\n")
