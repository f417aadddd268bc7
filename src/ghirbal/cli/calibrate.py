"""`ghirbal calibrate`"""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ghirbal.cli import options, train

if TYPE_CHECKING:
    from ghirbal.training import Calibration

Unlabelled = Annotated[bool, Option("--unlabelled", help="Ignore any labels in the file.")]


def calibrate(
    model: options.ModelArgument,
    data: Annotated[str, Argument(metavar="DATA", help="A random sample of your posts, with or without labels.")],
    output: train.ModelFolder,
    text: options.TextColumn = None,
    label: options.LabelColumn = None,
    encoding: options.Encoding = None,
    unlabelled: Unlabelled = False,
    false_positive_budget: Annotated[
        float | None, Option(metavar="SHARE", help="Harmless posts that may be blocked. [default: the model's own]")
    ] = None,
    review_budget: Annotated[
        float | None,
        Option(metavar="SHARE", help="Harmless posts that may be reviewed or blocked. [default: the model's own]"),
    ] = None,
    review_share: Annotated[
        float | None,
        Option(metavar="SHARE", help="The share of all posts that moderators can read. [default with no labels: 0.1]"),
    ] = None,
    threshold: Annotated[
        float | None, Option(metavar="RISK", help="Label posts harmful from this risk up. [default: the best macro-F1]")
    ] = None,
    harmful: options.Harmful = None,
    label_map: options.LabelMap = None,
    as_json: options.Json = False,
) -> None:
    """Fit a model's probabilities and thresholds to your own traffic, with no training."""
    from ghirbal import load, read, training
    from ghirbal.models import MODEL_FOLDER

    MODEL_FOLDER.check_target(output)
    result = training.calibrate(
        load(model),
        read(data, text, label, encoding) if label and not unlabelled else data,
        false_positive_budget=false_positive_budget,
        review_budget=review_budget,
        review_share=review_share,
        threshold=threshold,
        labelled=False if unlabelled else None,
        harmful=harmful,
        label_map=options.pairs("--label-map", label_map),
        text=text,
        encoding=encoding,
    )
    result.save(output)
    if as_json:
        options.print_json({"model": str(output)} | result.to_dict())
        return
    kind = "labelled" if result.labelled else "unlabelled"
    print(options.printable(f"Calibrated on {result.posts:,} {kind} posts, and saved the model in {output}"))
    if result.categories:
        print(options.printable(f"Categories fitted again: {', '.join(result.categories)}"))
    _print_decisions(result)


def _print_decisions(result: Calibration) -> None:
    from ghirbal.evaluation.wording import percent, with_interval

    model, policy = result.model, result.model.policy_
    if result.after is None:
        return
    budgets = {"harmless_blocked": model.false_positive_budget, "reviewed": result.review_share}
    budgets["harmless_stopped"] = None if result.review_share else max(model.review_budget, model.false_positive_budget)
    titles = {
        "harmless_blocked": "Harmless posts blocked",
        "harmless_stopped": "Harmless posts reviewed or blocked",
        "harmful_stopped": "Harmful posts reviewed or blocked",
        "reviewed": "All posts reviewed",
        "blocked": "All posts blocked",
    }
    rows = [
        [
            title,
            percent(budgets.get(name)),
            percent(getattr(result.before, name).share),
            with_interval(rate.share, rate.interval),
        ]
        for name, title in titles.items()
        if (rate := getattr(result.after, name))
    ]
    print()
    options.print_table(["", "Budget", "Before", "Now (95% interval)"], rows)
    print("\nExpect each share to stay in its interval on new posts of the same traffic. More posts narrow it.")
    if not result.labelled:
        print("With no labels, the probabilities and the posts that are blocked stay as they were.")
    block = f"block above {policy.block_above:.3f}" if policy.block_above < 1 else "never block"
    print(f"Thresholds: review what is labelled harmful or has a risk above {policy.review_above:.3f}; {block}")
