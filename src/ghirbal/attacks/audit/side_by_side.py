"""Several saved audits side by side: their figures, their transfer, and what goes with what."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ghirbal.attacks.audit.log import EXAMPLES, open_audit
from ghirbal.attacks.audit.summary import Figures
from ghirbal.attacks.audit.transfer import AttackLog, Transfer
from ghirbal.errors import InputError
from ghirbal.estimators.scores import Scores
from ghirbal.explainers import METHODS, methods_of
from ghirbal.files import StrPath
from ghirbal.models import Model, Scorer, load
from ghirbal.registry import choose

MEASURES = ("words", "confidence", "queries", "edits")
_FIGURES = (
    *("attacked", "fooled", "success_rate", "mean_queries", "mean_explainer_queries"),
    *("wrong_label_confidence", "mean_characters", "mean_iou", "iou_noise_floor"),
)
_FEWEST_CORRELATED = 3


@dataclass(frozen=True)
class Study:
    """Each mapping is by a source's name, then by a model's or an explainer's."""

    sources: list[AttackLog]
    figures: dict[str, Figures]
    model_transfer: dict[str, dict[str, Transfer]]
    explainer_transfer: dict[str, dict[str, float | None]]
    explainer_noise_floor: dict[str, dict[str, float | None]]

    def to_dict(self) -> dict[str, Any]:
        return {
            "attacks": self.figures,
            "model_transfer": {
                source: {model: found._asdict() for model, found in row.items()}
                for source, row in self.model_transfer.items()
            },
            "explainer_transfer": self.explainer_transfer,
            "explainer_noise_floor": self.explainer_noise_floor,
            "correlations": {source.name: correlations(measures(source)) for source in self.sources},
        }


def study(
    audits: Sequence[StrPath],
    models: Sequence[str] | Mapping[str, Any] = (),
    explainers: Sequence[str] = (),
    label_map: Mapping[str, str] | None = None,
) -> Study:
    """Try each audit's successes on `models`, and under `explainers` as well as those that the audits used.

    Another explainer needs the audited model, which is recognised among `models` by its scores.
    """
    for method in explainers:
        choose("explainer", method, dict.fromkeys(METHODS))
    sources, figures = zip(*_sources(audits), strict=True)
    named = models if isinstance(models, Mapping) else _short_names(models)
    scorers = {name: Scorer(load(model)) for name, model in named.items()}
    own = {source.name: source.audited_model(scorers.values()) for source in sources}
    _check_explainers(sources, own, explainers)
    methods = dict.fromkeys([*(source.measured_by["method"] for source in sources if source.measured_by), *explainers])
    overlaps = {
        s.name: {method: s.to_explainer(method, _able(own[s.name], method)) for method in methods} for s in sources
    }
    return Study(
        list(sources),
        {source.name: {name: own[name] for name in _FIGURES} for source, own in zip(sources, figures, strict=True)},
        {s.name: {name: s.to_model(one, dict(label_map or {})) for name, one in scorers.items()} for s in sources},
        {name: {method: found.mean_iou for method, found in row.items()} for name, row in overlaps.items()},
        {name: {method: found.iou_noise_floor for method, found in row.items()} for name, row in overlaps.items()},
    )


def measures(source: AttackLog) -> dict[str, Scores]:
    """One value of each of `MEASURES` for each success."""
    rows = [(len(one.text.split()), one.confidence, one.queries, one.edits) for one in source.successes]
    return dict(zip(MEASURES, np.array(rows, np.float64).reshape(-1, len(MEASURES)).T, strict=True))


def correlations(values: Mapping[str, Scores]) -> dict[str, dict[str, float | None]]:
    """Spearman's rank correlation of each pair; None where a measure does not vary."""
    from scipy.stats import spearmanr

    def between(first: Scores, second: Scores) -> float | None:
        varied = len(first) >= _FEWEST_CORRELATED and np.ptp(first) and np.ptp(second)
        return float(spearmanr(first, second).statistic) if varied else None

    return {row: {column: between(values[row], values[column]) for column in values} for row in values}


def _sources(audits: Sequence[StrPath]) -> Iterator[tuple[AttackLog, Figures]]:
    if not audits:
        raise InputError("Give at least one folder that `ghirbal audit` wrote.")
    folders = [Path(audit).parent if Path(audit).name == EXAMPLES else audit for audit in audits]
    for name, folder in _short_names(folders).items():
        audit = open_audit(folder)
        for attack, figures in audit.to_dict()["attacks"].items():
            guide = audit.settings["attacks"][attack].get("explainer")
            yield AttackLog(f"{name}: {attack}" + (f" by {guide}" if guide else ""), audit, attack), figures


def _short_names(paths: Sequence[StrPath]) -> dict[str, StrPath]:
    """By the last part of each path, unless two share it."""
    short = {Path(path).absolute().name: path for path in paths}
    return short if len(short) == len(set(paths)) else {str(path): path for path in paths}


def _check_explainers(sources: Sequence[AttackLog], own: Mapping[str, Model | None], explainers: Sequence[str]) -> None:
    for source in sources:
        for method in set(explainers) - {source.measured_by.get("method")}:
            if source.successes and own[source.name] is None:
                raise InputError(f"Explaining {source.name} by {method} needs the audited model. Add it with --model.")


def _able(model: Model | None, method: str) -> Model | None:
    return model if model is not None and method in methods_of(model) else None
