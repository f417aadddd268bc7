"""An audit's figures as tables and plots."""

from collections.abc import Mapping

from ghirbal.attacks.audit.example import OUTCOMES
from ghirbal.attacks.audit.findings import Figures, Findings
from ghirbal.evaluation import Rate
from ghirbal.evaluation.wording import decimal, percent, with_count
from ghirbal.report.parts.plots import COLOURS, Line, Plot, line_plot
from ghirbal.report.parts.tables import Table, side_by_side

_TITLES = {
    "evasion": "Harmful posts made to pass",
    "false_accusation": "Harmless posts made to look harmful",
    None: "Posts given a wrong label",
}
_WORST = "Worst case per post"


def family_tables(models: Mapping[str, Findings]) -> list[Table]:
    """The success of each family of attacks; evasion and false accusation apart, where classes are harmful."""
    note = "As a share of those first labelled correctly. Lower is better."
    return [
        side_by_side(_TITLES[side], {name: _by_family(found, side) for name, found in models.items()}, note)
        for side in _sides(next(iter(models.values())))
    ]


def success_table(found: Findings, title: str) -> Table:
    sides = [side for side in _sides(found) if side]
    header = ["Attack", "Accuracy before", "Accuracy after", "Success", "Without the guard"]
    shares = ("accuracy_before", "accuracy_after", "success_rate", "unguarded_success_rate")
    rows = [
        [name, *(percent(figures[share]) for share in shares), *(percent(figures[s]["success_rate"]) for s in sides)]
        for name, figures in _by_attack(found).items()
    ]
    return Table(title, header + [side.replace("_", " ").capitalize() for side in sides], rows)


def effort_table(found: Findings, title: str) -> Table:
    outcomes = [outcome.replace("_", " ").capitalize() for outcome in OUTCOMES]
    rows = [
        [name, *(f"{figures['outcomes'][outcome]:,}" for outcome in OUTCOMES), *_effort(figures)]
        for name, figures in _by_attack(found).items()
    ]
    note = "Queries are a mean over the posts attacked. Edits, text changed (by Levenshtein distance) and confidence "
    header = ["Attack", *outcomes, "Queries", "Edits", "Text changed", "Confidence"]
    return Table(title, header, rows, note + "in the wrong label are means over the posts that fooled the model.")


def similarity_table(found: Findings) -> Table:
    measure = found.audit.settings["similarity"]
    rows = [
        [
            *(name, percent(figures["unguarded_success_rate"] or figures["success_rate"])),
            *(
                percent(figures["similar_success_rate"]),
                decimal(figures["mean_cosine"]),
                decimal(figures["mean_angular"]),
            ),
        ]
        for name, figures in _by_attack(found).items()
    ]
    note = (
        "Raw success counts any change of label, also without a guard; but a changed meaning may deserve one. "
        f"The floor is a cosine of {measure['floor']:g}. Similarities are means over the posts that fooled the model."
    )
    header = ["Attack", "Raw success", "Above the floor", "Cosine", "Angular"]
    return Table(f"Similarity by {measure['description']}", header, rows, note)


def stealth_table(attacks: Mapping[str, Figures]) -> Table:
    header = ["Attack", "Success", "Queries", "Explainer's queries", "Confidence", "Characters", "IoU", "Noise floor"]
    rows = [
        [
            *(name, _success(figures), decimal(figures["mean_queries"], 1)),
            *(decimal(figures["mean_explainer_queries"], 0), percent(figures["wrong_label_confidence"])),
            *(decimal(figures["mean_characters"], 2), decimal(figures["mean_iou"], 2)),
            decimal(figures["iou_noise_floor"], 2),
        ]
        for name, figures in attacks.items()
    ]
    note = (
        "Queries are means over the posts attacked; the rest are over the successes. IoU is the overlap of the "
        "heaviest quarter of the words before and after: at 1, the explanation points at the same words. The noise "
        "floor is the IoU of the unedited posts with themselves under two seeds."
    )
    return Table("Cost, and how well the explanation hides the attack", header, rows, note)


def audit_tables(found: Findings) -> list[Table]:
    explained = [stealth_table(found.summary["attacks"])] if found.audit.settings.get("explainer") else []
    measured = [similarity_table(found)] if found.audit.settings.get("similarity") else []
    return [success_table(found, "Success"), effort_table(found, "Outcomes and effort"), *measured, *explained]


def budget_plots(models: Mapping[str, Findings]) -> list[Plot]:
    """Success against the number of edits allowed, for the main family."""
    plots = []
    for side in _sides(next(iter(models.values()))):
        figures = {name: _on(found.summary["families"][found.family], side) for name, found in models.items()}
        lines = [
            Line(name, range(len(rates["curve"])), rates["curve"], colour)
            for (name, rates), colour in zip(figures.items(), COLOURS, strict=False)
            if rates["attacked"]
        ]
        plots += [line_plot(_TITLES[side], lines, "Edits allowed", "Attack success", steps=True)] if lines else []
    return plots


def _sides(found: Findings) -> list[str | None]:
    worst = found.summary["worst_case"]
    return [side for side in _TITLES if side and worst[side] and worst[side]["posts"]] or [None]


def _on(figures: Figures, side: str | None) -> Figures:
    return figures[side] if side else figures


def _by_family(found: Findings, side: str | None) -> dict[str, str]:
    rows = {}
    for key, family in found.summary["families"].items():
        figures, name = _on(family, side), family["description"].capitalize()
        rows[name] = _success(figures)
        if key == found.family and figures["unguarded_success_rate"] is not None and found.audit.settings["guard"]:
            rows["…also counting edits that spell another word (no meaning guard)"] = percent(
                figures["unguarded_success_rate"]
            )
    return rows | {_WORST: _success(_on(found.summary["worst_case"], side))}


def _success(figures: Figures) -> str:
    return with_count(Rate.of(figures["fooled"], figures["attacked"]))


def _by_attack(found: Findings) -> dict[str, Figures]:
    return {**found.summary["attacks"], _WORST: found.summary["worst_case"]}


def _effort(figures: Figures) -> list[str]:
    means = [decimal(figures["mean_queries"], 0), decimal(figures["mean_edits"], 1)]
    return [*means, percent(figures["perturbation_rate"]), percent(figures["wrong_label_confidence"])]
