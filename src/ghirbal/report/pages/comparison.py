"""The report of `ghirbal compare`."""

from collections import Counter
from pathlib import Path
from textwrap import shorten

from ghirbal.evaluation import Evaluation
from ghirbal.evaluation.verdict import Subject
from ghirbal.evaluation.wording import UNDEFINED, decimal, percent, with_interval
from ghirbal.experiments.compare.answers import Answer, Changes
from ghirbal.experiments.compare.comparison import Comparison, Entry
from ghirbal.experiments.compare.verdict import comparison_verdict, matches
from ghirbal.files import StrPath
from ghirbal.report.parts.curves import compared_plots
from ghirbal.report.parts.figures import figure_tables
from ghirbal.report.parts.page import write_report
from ghirbal.report.parts.robustness import attack_sections, summary_tables
from ghirbal.report.parts.tables import Table, overall_table

# Every change is in report.json, so a page stops before it gets too heavy to open.
_MOST_LISTED = 2000


def write_comparison_report(result: Comparison, folder: StrPath, data: str | None = None) -> Path:
    """Write report.html and report.json, and give the page's path. `data` names the file of posts."""
    return write_report(
        folder,
        "comparison",
        result.to_dict(),
        Subject(", ".join(entry.name for entry in result.models), data),
        result=result,
        verdict=comparison_verdict(result),
        scores=score_table(result),
        figures=[(one, figure_tables(one.figures, one.before, one.after)) for one in matches(result)],
        details=[cost_table(result), overall_table({entry.name: entry.evaluation for entry in result.models})],
        curves=compared_plots({entry.name: entry.evaluation for entry in result.models}),
        changes=[(each, change_table(each)) for each in result.changes],
        most_listed=_MOST_LISTED,
        said=said,
        summaries=summary_tables(result.robustness) if result.robustness else [],
        attacks=attack_sections(result.robustness) if result.robustness else [],
    )


def said(answer: Answer) -> str:
    return f"{answer.label}, {answer.decision}" if answer.decision else answer.label


def score_table(result: Comparison) -> Table:
    rows = [[entry.name, *_scores(entry.evaluation), decimal(entry.roc_auc)] for entry in result.models]
    note = "Precision, recall and F1 are means over the classes. Brackets hold the 95% interval."
    return Table("Scores", ["Model", "Accuracy", "Precision", "Recall", "F1", "ROC area"], rows, note)


def _scores(scores: Evaluation) -> list[str]:
    if not scores.has_several_classes:
        return [percent(scores.accuracy), *[UNDEFINED] * 3]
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
    moves = Counter((said(post.before), said(post.after), str(post.label)) for post in changes.posts)
    rows = [[*move, f"{count:,}"] for move, count in moves.items()]
    title, note = f"From {changes.before} to {changes.after}", "The gravest changes are first."
    return Table(title, ["Before", "After", "True label", "Posts"], rows, note)


def changed_post_table(changes: Changes, most: int) -> Table:
    rows = [
        [str(post.label), said(post.before), said(post.after), shorten(post.text, 80, placeholder=" …")]
        for post in changes.posts[:most]
    ]
    note = (
        f"{len(rows):,} of {len(changes.posts):,} are shown, the gravest first. --json and report.json list them all."
    )
    title = f"Posts that change from {changes.before} to {changes.after}"
    return Table(title, ["True label", "Before", "After", "Post"], rows, note if len(rows) < len(changes.posts) else "")


def breach_table(result: Comparison) -> Table:
    rows = [
        [entry.name, breach.must, said(breach.answer), shorten(breach.text, 100, placeholder=" …")]
        for entry in result.models
        for breach in entry.breaches
    ]
    return Table("Must-catch and must-allow posts that fail", ["Model", "Must", "Answer", "Post"], rows)
