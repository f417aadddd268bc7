"""A comparison under attack, as the robustness paper's tables and plots."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from ghirbal.evaluation import Rate
from ghirbal.evaluation.wording import UNDEFINED, decimal, percent, points, with_interval
from ghirbal.experiments.compare.robustness import Damage, Gain, Robustness
from ghirbal.report.parts.plots import COLOURS, Line, Plot, draw, line_plot
from ghirbal.report.parts.tables import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHARES = np.linspace(0, 1, 101)
_APART = "On unlabelled posts a model's own answer stands for the label, so no other attack compares with this one."


def summary_tables(result: Robustness) -> list[Table]:
    tables = [_ranking_table(result), _cost_table(result), *(_gain_table(result, gain) for gain in result.hardening)]
    return [table for table in tables if table.rows]


def robustness_tables(result: Robustness) -> list[Table]:
    return [*summary_tables(result), *(_attack_table(result, attack) for attack in result.attacks)]


def attack_sections(result: Robustness) -> list[tuple[Table, list[Plot]]]:
    return [(_attack_table(result, attack), _plots(result, attack)) for attack in result.attacks]


def _rate(rate: Rate) -> str:
    return with_interval(rate.share, rate.interval)


def _ranking_table(result: Robustness) -> Table:
    labelled = [attack for attack in result.attacks if attack not in result.apart]
    rows = [
        [
            f"{1 + sum(other.worst_case.count > one.worst_case.count for other in result.ranking)}. {one.name}",
            _rate(one.attacks[labelled[0]].accuracy_before),
            *map(_rate, (one.worst_case, one.worst_similar_case)),
            max(labelled, key=lambda attack: one.attacks[attack].decrease.count),
        ]
        for one in (result.ranking if labelled else ())
    ]
    header = ["Model", "Accuracy before", "Worst case", "Worst case above the floor", "Most harmful attack"]
    note = (
        f"In the worst case a post is right only if it holds under all of: {', '.join(labelled)}. "
        "Above the floor, a word or sentence attack counts only where the post stays similar. "
        "The order shows no winner where the intervals overlap: the verdict tests each difference."
    )
    return Table("Ranking by worst case", header, rows, note)


def _cost_table(result: Robustness) -> Table:
    rows = [
        [
            gain.after,
            gain.before,
            points(gain.clean),
            UNDEFINED if gain.extra_training is None else f"{gain.extra_training:+.0%}",
        ]
        for gain in result.hardening
    ]
    header = ["Model", "Before hardening", "Change in clean accuracy", "Extra training time"]
    return Table("What hardening costs", header, rows, "Clean accuracy is in points, over all the posts.")


def _gain_table(result: Robustness, gain: Gain) -> Table:
    damage = {one.name: one.attacks for one in result.ranking}
    rows = []
    for attack in sorted(result.attacks, key=result.apart.__contains__):
        old, new = damage[gain.before][attack], damage[gain.after][attack]
        shares = (new.accuracy_before, new.accuracy_after, new.decrease, old.decrease, new.nothing_to_edit)
        name = f"{attack}, unlabelled" if attack in result.apart else attack
        rows.append([name, *(percent(rate.share) for rate in shares), points(gain.attacks[attack])])
    header = ["Attack", "Before", "After", "Decrease", "Decrease unhardened", "Nothing to edit", "Improvement"]
    note = f"Accuracy before and after each attack. Improvement is the points gained over {gain.before} under it."
    return Table(f"After hardening: {gain.after}", header, rows, f"{note} {_APART}" if result.apart else note)


def _attack_table(result: Robustness, attack: str) -> Table:
    apart, rows = attack in result.apart, []
    for one in result.ranking:
        damage = one.attacks[attack]
        accuracy = [percent(damage.accuracy_before.share), _rate(damage.accuracy_after), _rate(damage.decrease)]
        rates = (damage.raw_success, damage.similar_success, damage.nothing_to_edit)
        shares = map(percent, [*(rate.share for rate in rates), damage.perturbation_rate])
        similarities = (decimal(damage.mean_cosine, 2), decimal(damage.mean_angular, 2))
        rows.append([one.name, *([_rate(damage.success)] if apart else accuracy), *shares, *similarities])
    header = ["Model", *(["Answer changes"] if apart else ["Before", "After", "Decrease"])]
    header += ["Raw success", "Above the floor", "Nothing to edit", "Perturbation", "Cosine", "Angular"]
    posts = result.ranking[0].attacks[attack].accuracy_before.total
    return Table(f"{attack}, on {posts:,} posts of its own" if apart else attack, header, rows, _APART if apart else "")


def _plots(result: Robustness, attack: str) -> list[Plot]:
    damage = {one.name: one.attacks[attack] for one in result.ranking}
    lines = [
        Line(name, _SHARES.tolist(), _success_within(one), colour, dashed=place >= len(COLOURS))
        for place, ((name, one), colour) in enumerate(zip(damage.items(), cycle(COLOURS)))
    ]
    plots = [line_plot("Success against perturbation rate", lines, "Text changed, at most", "Attack success")]
    plots += [] if attack in result.apart else [_accuracy_plot(list(damage.values()), lines)]
    cosines, angulars = ([getattr(one, name) for one in damage.values()] for name in ("cosines", "angulars"))
    return plots + ([_similarity_plot({"Cosine": cosines, "Angular": angulars}, lines)] if any(cosines) else [])


def _success_within(damage: Damage) -> list[float]:
    """The last point takes in the posts that were changed by more than their length."""
    counts = np.searchsorted(np.sort(np.minimum(damage.perturbations, 1)), _SHARES, side="right")
    return list(counts / max(1, damage.success.total))


def _accuracy_plot(damage: Sequence[Damage], lines: Sequence[Line]) -> Plot:
    def paint(axes: Axes) -> None:
        from matplotlib.ticker import PercentFormatter

        width = 0.8 / len(lines)
        for place, (one, line) in enumerate(zip(damage, lines, strict=True)):
            rates = (one.accuracy_before, one.accuracy_after)
            shares = np.array([rate.share for rate in rates])
            errors = np.abs(np.transpose([rate.interval for rate in rates]) - shares)
            places = np.arange(2) - 0.4 + (place + 0.5) * width
            axes.bar(places, shares, 0.9 * width, yerr=errors, color=line.colour, ecolor="#475467", zorder=2)
        axes.set(xticks=[0, 1], xticklabels=["Before", "After"], ylim=(0, 1.02), ylabel="Accuracy")
        axes.yaxis.set_major_formatter(PercentFormatter(1))

    return Plot("Accuracy before and after", draw(paint), lines)


def _similarity_plot(measures: Mapping[str, Sequence[list[float]]], lines: Sequence[Line]) -> Plot:
    def paint(axes: Axes) -> None:
        width = 0.8 / len(lines)
        for group, models in enumerate(measures.values()):
            for place, (values, line) in enumerate(zip(models, lines, strict=True)):
                axes.boxplot(
                    values,
                    positions=[group - 0.4 + (place + 0.5) * width],
                    widths=0.8 * width,
                    whis=(0, 100),
                    patch_artist=True,
                    boxprops={"facecolor": line.colour, "edgecolor": line.colour},
                    medianprops={"color": "white" if len(values) > 2 else line.colour},
                )
        axes.set(xticks=range(len(measures)), xticklabels=list(measures), ylabel="Similarity", xlim=(-0.5, 1.5))
        axes.set_ylim(min(0, *(value for values in measures["Cosine"] for value in values)), 1.02)

    return Plot("Similarity: quartiles and range", draw(paint), lines)
