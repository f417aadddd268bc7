"""`ghirbal export`"""

from ghirbal.cli.options import Json, ModelArgument, OutputFolder, print_json, printable

_LEFT_BEHIND = (
    "The defence, the encoder's preprocessing, the calibration, the thresholds and the windows for long posts stay "
    "behind, so its answers will differ from Ghirbal's."
)


def export(model: ModelArgument, output: OutputFolder, as_json: Json = False) -> None:
    """Write a transformer as a plain Hugging Face folder, without the defence and the thresholds."""
    import ghirbal

    classifier = ghirbal.load(model)
    classifier.estimator.export(output, classifier.task)
    if as_json:
        print_json({"folder": str(output), "note": _LEFT_BEHIND})
    else:
        print(printable(f"Wrote a Hugging Face classifier in {output}"), _LEFT_BEHIND, sep="\n")
