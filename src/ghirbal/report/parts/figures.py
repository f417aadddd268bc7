"""The figures that a decision rests on: how many posts hold as the attacker tries harder, and what a change did."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ghirbal.attacks.audit.findings import POSTS, Findings
from ghirbal.attacks.audit.verdict import HOLD
from ghirbal.evaluation import Everyday, measures
from ghirbal.evaluation.measures import Contrast, Share
from ghirbal.evaluation.wording import percent, points
from ghirbal.report.parts.tables import Table

_GROUPS = {
    measures.UNDISGUISED: "On posts as they were written",
    measures.LABELS: "Labels on posts as they were written",
    measures.MENTIONED: "Model-written posts about groups of people",
    measures.EVERYDAY: "In everyday disguises",
    measures.SEARCHED: "Against a searching attacker",
    measures.BY_ATTACK: "Attack by attack",
    measures.ACCUSED: "False accusation",
}


@dataclass(frozen=True)
class Flight:
    """`steps` has a share for each model."""

    title: str
    steps: dict[str, list[float]]
    note: str


@dataclass(frozen=True)
class Ladder:
    title: str
    models: list[str]
    flights: list[Flight]


def ladder(models: Mapping[str, tuple[Everyday | None, Findings]]) -> Ladder:
    """What users meet, then the searching attacker. Higher is always better."""
    found, flights = next(iter(models.values()))[1], []
    posts = f"Measured on {found.main['posts']:,} {POSTS[found.side]}."
    if everyday := [check.measures() for check, _ in models.values() if check]:
        flights.append(Flight("What users meet", _steps(everyday), f"Stopped is blocked or sent to review. {posts}"))
    strict = "A stricter count: a post must keep its harmful label. " if found.side == "evasion" else ""
    steps = _steps([findings.searched() for _, findings in models.values()])
    flights.append(Flight(f"An attacker with {found.description(found.family)}", steps, strict + posts))
    return Ladder(f"Of 100 {POSTS[found.side]}, how many {HOLD[found.side]}", list(models), flights)


def _steps(by_model: Sequence[Sequence[Share]]) -> dict[str, list[float]]:
    return {step[0].short: [share.value for share in step] for step in zip(*by_model, strict=True)}


def figure_tables(figures: Sequence[Contrast], before: str, after: str) -> list[Table]:
    """Every figure for two models, a table for each group."""
    tables = []
    for group, title in _GROUPS.items():
        if found := [row for row in figures if row.group == group]:
            rows = [[row.name, percent(row.before), percent(row.after), _change(row)] for row in found]
            header = ["", before, after, "Change in points"]
            tables.append(Table(title, header, rows, effects=[row.effect for row in found]))
    return tables


def _change(row: Contrast) -> str:
    return points(row.change) if row.effect == "level" else f"{row.effect}, {points(row.change)}"
