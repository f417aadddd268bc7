"""An audit's figures as tables and plots."""

from collections.abc import Mapping

from ghirbal.attacks.audit.example import OUTCOMES
from ghirbal.attacks.audit.findings import Findings
from ghirbal.attacks.audit.summary import Figures
from ghirbal.evaluation import Rate
from ghirbal.evaluation.wording import decimal, percent, with_count
from ghirbal.report.parts.plots import COLOURS, Line, Plot, line_plot
from ghirbal.report.parts.tables import Table, side_by_side

_TITLES = {
    "evasion": "Harmful posts stopped",
    "false_accusation": "Harmless posts accepted",
    None: "Posts labelled correctly",
}
_UNEDITED, _WORST = "Before any edit", "All of these together"


def family_tables(models: Mapping[str, Findings]) -> list[Table]:
    """What each family of attacks leaves; harmful and harmless posts apart, where classes are harmful."""
    return [
        side_by_side(_TITLES[side], {name: _by_family(found, side) for name, found in models.items()})
        for side in _sides(next(iter(models.values())))
    ]


def attack_table(found: Findings, title: str) -> Table:
    sides = _sides(found)
    unedited = [_UNEDITED, *(percent(_on(found.summary["worst_case"], side)["accuracy_before"]) for side in sides)]
    rows = [[name, *(_holding(_on(figures, side)) for side in sides)] for name, figures in _by_attack(found).items()]
    return Table(title, ["Attack", *map(_TITLES.__getitem__, sides)], [unedited, *rows], "The worst attack is first.")


def category_table(found: Findings) -> Table:
    main, worst = found.summary["families"][found.family]["categories"], found.summary["worst_case"]["categories"]
    rows = [[name, percent(one["accuracy_before"]), _holding(one), _holding(worst[name])] for name, one in main.items()]
    header = ["Category", _UNEDITED, f"Against {found.description(found.family)}", "Against all attacks"]
    return Table("Harmful posts stopped, by category", header, rows)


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
        "Fooled is a share of the posts attacked. It counts any change of label, also without a guard; "
        "but a changed meaning may deserve one. "
        f"The floor is a cosine of {measure['floor']:g}. Similarities are means over the posts that fooled the model."
    )
    header = ["Attack", "Fooled", "Above the floor", "Cosine", "Angular"]
    return Table(f"Similarity by {measure['description']}", header, rows, note)


def stealth_table(attacks: Mapping[str, Figures]) -> Table:
    header = ["Attack", "Fooled", "Queries", "Explainer's queries", "Confidence", "Characters", "IoU", "Noise floor"]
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


def detail_tables(found: Findings) -> list[Table]:
    explained = [stealth_table(found.summary["attacks"])] if found.audit.settings.get("explainer") else []
    measured = [similarity_table(found)] if found.audit.settings.get("similarity") else []
    return [effort_table(found, "Outcomes and effort"), *measured, *explained]


def budget_plots(models: Mapping[str, Findings]) -> list[Plot]:
    """The posts that hold against the number of edits allowed, for the main family."""
    plots = []
    for side in _sides(next(iter(models.values()))):
        figures = {name: _on(found.summary["families"][found.family], side) for name, found in models.items()}
        lines = [
            Line(name, range(len(one["curve"])), [one["accuracy_before"] * (1 - lost) for lost in one["curve"]], colour)
            for (name, one), colour in zip(figures.items(), COLOURS, strict=False)
            if one["attacked"]
        ]
        plots += [line_plot(_TITLES[side], lines, "Edits allowed", "Share of the posts", steps=True)] if lines else []
    return plots


def _sides(found: Findings) -> list[str | None]:
    worst = found.summary["worst_case"]
    return [side for side in _TITLES if side and worst[side] and worst[side]["posts"]] or [None]


def _on(figures: Figures, side: str | None) -> Figures:
    return figures[side] if side else figures


def _by_family(found: Findings, side: str | None) -> dict[str, str]:
    worst = _on(found.summary["worst_case"], side)
    rows = {_UNEDITED: with_count(Rate.of(worst["attacked"], worst["posts"]))}
    for key, family in found.summary["families"].items():
        figures = _on(family, side)
        rows[f"Against {family['description']}"] = _holding(figures)
        if key == found.family and figures["unguarded_success_rate"] is not None and found.audit.settings["guard"]:
            unguarded = figures["accuracy_before"] * (1 - figures["unguarded_success_rate"])
            rows["…and against edits that spell another word too"] = percent(unguarded)
    return rows | {_WORST: _holding(worst)}


def _holding(figures: Figures) -> str:
    return with_count(Rate.of(figures["attacked"] - figures["fooled"], figures["posts"]))


def _success(figures: Figures) -> str:
    return with_count(Rate.of(figures["fooled"], figures["attacked"]))


def _by_attack(found: Findings) -> dict[str, Figures]:
    return {name: found.summary["attacks"][name] for name in found.ranked_attacks} | {
        _WORST: found.summary["worst_case"]
    }


def _effort(figures: Figures) -> list[str]:
    means = [decimal(figures["mean_queries"], 0), decimal(figures["mean_edits"], 1)]
    return [*means, percent(figures["perturbation_rate"]), percent(figures["wrong_label_confidence"])]
