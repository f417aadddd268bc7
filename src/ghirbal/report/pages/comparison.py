"""The report of `ghirbal compare`."""

from collections import Counter
from pathlib import Path
from textwrap import shorten

from ghirbal.evaluation import Evaluation
from ghirbal.evaluation.verdict import Verdict
from ghirbal.evaluation.wording import UNDEFINED, decimal, percent, points, with_interval
from ghirbal.experiments.compare.answers import Answer, Change, Changes
from ghirbal.experiments.compare.comparison import Comparison, Entry
from ghirbal.files import StrPath
from ghirbal.report.parts.curves import main_curves, ranking_plots
from ghirbal.report.parts.page import write_report
from ghirbal.report.parts.plots import COLOURS, Plot
from ghirbal.report.parts.robustness import attack_sections, robustness_verdict, summary_tables
from ghirbal.report.parts.tables import Table, overall_table

_EFFECTS = {"broken": "Now wrong", "fixed": "Now right", "neither": "Other"}


def write_comparison_report(result: Comparison, folder: StrPath) -> Path:
    """Write report.html and report.json, and give the page's path."""
    return write_report(
        folder,
        "comparison",
        result.to_dict(),
        result=result,
        verdict=comparison_verdict(result),
        tables=[score_table(result), cost_table(result)],
        details=overall_table({entry.name: entry.evaluation for entry in result.models}),
        curves=_curves(result),
        changes=[(each, change_table(each), worst_first(each)) for each in result.changes],
        said=said,
        summaries=summary_tables(result.robustness) if result.robustness else [],
        attacks=attack_sections(result.robustness) if result.robustness else [],
    )


def said(answer: Answer) -> str:
    return f"{answer.label}, {answer.decision}" if answer.decision else answer.label


def comparison_verdict(result: Comparison) -> Verdict:
    best = max(result.models, key=lambda entry: entry.evaluation.macro_f1)
    leader = f"{best.name} has the highest macro-F1: {percent(best.evaluation.macro_f1)}."
    sentences = list(map(_change_sentence, result.changes))
    if result.robustness:
        attacked = robustness_verdict(result.robustness)
        missing = [f"Left out after a failure: {', '.join(result.failures)}."] if result.failures else []
        leader, sentences = attacked.headline, [*missing, *attacked.sentences, leader]
    if not result.must_posts:
        return Verdict(leader, sentences)
    posts = f"{result.must_posts:,} must-catch and must-allow posts"
    if result.passed:
        names = ", ".join(entry.name for entry in result.candidates)
        return Verdict(f"All {posts} are right with {names}.", [leader, *sentences], "good")
    failing = (f"{entry.name} fails {len(entry.breaches):,}" for entry in result.candidates if entry.breaches)
    return Verdict(f"Of the {posts}, {', '.join(failing)}.", [leader, *sentences], "bad")


def _change_sentence(changes: Changes) -> str:
    doubt = "" if changes.macro_f1.is_clear else ", which chance could explain"
    return (
        f"From {changes.before} to {changes.after}, macro-F1 changes by {points(changes.macro_f1)} points{doubt}. "
        f"Labels now right: {changes.counts['fixed']:,}; now wrong: {changes.counts['broken']:,}."
    )


def score_table(result: Comparison) -> Table:
    rows = [[entry.name, *_scores(entry.evaluation), decimal(entry.roc_auc)] for entry in result.models]
    note = "Precision, recall and F1 are means over the classes. Brackets hold the 95% interval."
    return Table("Scores", ["Model", "Accuracy", "Precision", "Recall", "F1", "ROC area"], rows, note)


def _scores(scores: Evaluation) -> list[str]:
    shares = map(percent, (scores.accuracy, scores.macro_precision, scores.macro_recall))
    return [*shares, with_interval(scores.macro_f1, scores.intervals["macro_f1"])]


def cost_table(result: Comparison) -> Table:
    note = "Training time is as recorded when the model was made, on that machine."
    header = ["Model", "Kind", "Training time", "Time a post", "Parameters"]
    return Table("Costs", header, [[entry.name, entry.kind, *_costs(entry)] for entry in result.models], note)


def _costs(entry: Entry) -> list[str]:
    training = UNDEFINED if entry.training_seconds is None else f"{entry.training_seconds:,.1f} s"
    parameters = UNDEFINED if entry.parameters is None else f"{entry.parameters:,}"
    return [training, f"{1000 * entry.seconds_per_post:,.3f} ms", parameters]


def change_table(changes: Changes) -> Table:
    moves = Counter((said(post.before), said(post.after), post.label) for post in changes.posts)
    rows = [[*move, f"{count:,}"] for move, count in moves.most_common(20)]
    return Table(f"From {changes.before} to {changes.after}", ["Before", "After", "True label", "Posts"], rows)


def worst_first(changes: Changes) -> list[Change]:
    return sorted(changes.posts, key=lambda post: list(_EFFECTS).index(post.effect))


def changed_post_table(changes: Changes, most: int) -> Table:
    rows = [
        [_EFFECTS[post.effect], said(post.before), said(post.after), shorten(post.text, 80, placeholder=" …")]
        for post in worst_first(changes)[:most]
    ]
    note = f"{len(rows):,} of {len(changes.posts):,} are shown. --json and report.json list them all."
    title = f"Posts that change from {changes.before} to {changes.after}"
    return Table(title, ["", "Before", "After", "Post"], rows, note if len(rows) < len(changes.posts) else "")


def breach_table(result: Comparison) -> Table:
    rows = [
        [entry.name, breach.must, said(breach.answer), shorten(breach.text, 100, placeholder=" …")]
        for entry in result.models
        for breach in entry.breaches
    ]
    return Table("Must-catch and must-allow posts that fail", ["Model", "Must", "Answer", "Post"], rows)


def _curves(result: Comparison) -> list[Plot]:
    """One line for each model: for harmful posts, or else for the first class that an evaluation would draw."""
    curves = [
        (f"{entry.name}: {about}", curve)
        for entry in result.models
        for about, curve in list(main_curves(entry.evaluation).items())[:1]
    ]
    groups = (dict(curves[start : start + len(COLOURS)]) for start in range(0, len(curves), len(COLOURS)))
    return [plot for group in groups for plot in ranking_plots(group)]
