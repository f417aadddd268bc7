"""The report of `ghirbal tune`."""

import json
import shlex
from collections import Counter
from itertools import accumulate
from pathlib import Path
from statistics import fmean, pstdev
from typing import TYPE_CHECKING, Any

from ghirbal.evaluation.verdict import Subject, Verdict
from ghirbal.evaluation.wording import UNDEFINED, percent
from ghirbal.experiments.tune.effects import FEWEST_TRIALS
from ghirbal.experiments.tune.tuning import CHANGES, Nudge, Tuning
from ghirbal.files import StrPath
from ghirbal.report.parts.page import write_report
from ghirbal.report.parts.plots import COLOURS, Line, Plot, line_plot
from ghirbal.report.parts.tables import Table

if TYPE_CHECKING:
    from ghirbal.experiments.tune.search import Trial

_PAIRS_SHOWN = 10


def write_tuning_report(result: Tuning, folder: StrPath, subject: Subject | None = None) -> Path:
    """Write report.html and report.json, and give the page's path."""
    return write_report(
        folder,
        "tuning",
        result.to_dict(),
        subject,
        result=result,
        verdict=tuning_verdict(result),
        command=training_command(result),
        tables=tuning_tables(result),
        trials=_trial_table(result),
        plots=[_progress_plot(result)],
    )


def training_command(result: Tuning) -> str:
    settings = (part for name, value in result.settings.items() for part in ("--set", f"{name}={_shown(value)}"))
    return shlex.join(["ghirbal", "train", "DATA", "-o", "MODEL", "--model", result.model, *settings])


def tuning_verdict(result: Tuning) -> Verdict:
    states = Counter(trial.state for trial in result.trials)
    sentences = [f"Trials: {', '.join(f'{count} {state}' for state, count in states.items())}."]
    advice = "Train with the best settings, and measure that model on posts that were not used here."
    if result.defaults and result.defaults.objective is not None:
        better = result.defaults.objective >= (result.best.objective or 0)
        advice = "Keep the default settings: no trial did better." if better else advice
        sentences.append(f"The default settings score {_score(result.defaults)}.")
    sentences.append("The best of many trials is partly lucky.")
    if not result.importance:
        sentences.append(f"Importance and interactions need {FEWEST_TRIALS} trials with different scores.")
    if result.out_of_time:
        sentences.append("Time ran out. Run the same command again to go on.")
    headline = f"The best settings score a macro-F1 of {_score(result.best)} over {result.folds} folds."
    return Verdict(headline, sentences, advice=advice)


def tuning_tables(result: Tuning) -> list[Table]:
    best = [[name, _shown(value)] for name, value in result.best.settings.items()]
    alone, pairs = (
        [[" × ".join(effect.settings), percent(effect.share)] for effect in effects]
        for effects in (result.importance, result.interactions[:_PAIRS_SHOWN])
    )
    tables = [
        Table("Best settings", ["Setting", "Value"], best),
        Table("Importance", ["Setting", "Share"], alone, "The share of the score's variance that each explains alone."),
        Table("Interactions", ["Settings", "Share"], pairs, "What each pair explains beyond its two own shares."),
        _sensitivity_table(result),
    ]
    return [table for table in tables if table.rows]


def _sensitivity_table(result: Tuning) -> Table:
    cells = {(nudge.setting, nudge.change): _gain(nudge, result.best) for nudge in result.sensitivity}
    names = dict.fromkeys(nudge.setting for nudge in result.sensitivity)
    rows = [[name, *(cells.get((name, change), UNDEFINED) for change in CHANGES)] for name in names]
    note = "The change in points of macro-F1, with the value in brackets. A dash: rounding left the value as it was."
    return Table("Sensitivity around the best settings", ["Setting", *(f"{c:+.0%}" for c in CHANGES)], rows, note)


def _gain(nudge: Nudge, best: Trial) -> str:
    if nudge.trial is None or nudge.trial.state == "failed":
        return f"{'failed' if nudge.trial else 'not run'} ({nudge.value:g})"
    return f"{100 * (fmean(nudge.trial.scores) - fmean(best.scores)):+.2f} ({nudge.value:g})"


def _trial_table(result: Tuning) -> Table:
    rows = [
        [str(number), trial.state, _score(trial), *map(_shown, trial.settings.values())]
        for number, trial in enumerate(result.trials, 1)
    ]
    errors = dict.fromkeys(trial.error for trial in result.trials if trial.error)
    return Table("Every trial", ["Trial", "State", "Macro-F1", *result.best.settings], rows, " ".join([*errors][:3]))


def _progress_plot(result: Tuning) -> Plot:
    done = {n: 100 * trial.objective for n, trial in enumerate(result.trials, 1) if trial.objective is not None}
    lines = [
        Line("Complete trials", list(done), list(done.values()), COLOURS[-1], dashed=True),
        Line("Best so far", list(done), list(accumulate(done.values(), max)), COLOURS[1]),
    ]
    return line_plot("The search", lines, "Trial", "Objective", steps=True, shares=False)


def _score(trial: Trial) -> str:
    return f"{percent(fmean(trial.scores))} (±{100 * pstdev(trial.scores):.1f})" if trial.scores else UNDEFINED


def _shown(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))
