"""`ghirbal predict`"""

from typing import Any

from ghirbal.cli.options import Exact, Json, ModelArgument, TextColumn
from ghirbal.cli.rows import RESTORED, OutputFile, PostsArgument, Restored, report_written

_DECIMALS = 8


def predict(
    model: ModelArgument,
    file: PostsArgument,
    output: OutputFile = None,
    text: TextColumn = None,
    restored: Restored = False,
    exact: Exact = False,
    as_json: Json = False,
) -> None:
    """Add a label, class probabilities and a decision to each row of a file."""
    import ghirbal
    from ghirbal.data import open_posts, write_extended

    classifier = ghirbal.load(model).exact() if exact else ghirbal.load(model)
    policy = classifier.policy_

    def compute(texts: list[str]) -> list[list[Any]]:
        probabilities = classifier.predict_proba(texts)
        return [
            classifier.classes_[policy.choose(probabilities)].tolist(),
            *probabilities.round(_DECIMALS).T.tolist(),
            *([policy.decide(probabilities).tolist()] if policy.harmful else []),
            *([ghirbal.restore(texts, classifier.profile_)] if restored else []),
        ]

    with open_posts(file, text) as posts:
        added = [
            "predicted_label" if "label" in map(str.casefold, posts.names) else "label",
            *(f"p_{name}" for name in classifier.classes_),
            *(["decision"] if policy.harmful else []),
            *([RESTORED] if restored else []),
        ]
        rows = write_extended(posts, output, added, compute, [RESTORED], as_json)
    report_written(rows, output, as_json)
