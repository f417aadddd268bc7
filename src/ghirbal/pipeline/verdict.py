"""The main job in plain words, whether or not hardening helped."""

from math import sqrt

from ghirbal.attacks.audit.findings import Findings
from ghirbal.attacks.audit.verdict import (
    HOLDING,
    POSTS,
    STRONG,
    WEAK,
    accusation_rate,
    attack_sentence,
    barely_tested,
    weakness_sentences,
)
from ghirbal.evaluation import Evaluation
from ghirbal.evaluation.verdict import (
    Tone,
    Verdict,
    beats_guessing,
    evaluation_warnings,
    fairness_sentences,
    traffic_sentences,
    whole,
)
from ghirbal.pipeline.measurements import Measurements

SAMPLE_NOTE = "This is the bundled sample, which is model-written and model-labelled. It is no benchmark."

# A larger fall in macro-F1, or rise in false positives, on undisguised posts is named as a cost.
_NOTICEABLE = 0.02


def run_verdict(run: Measurements) -> Verdict:
    before, after = run.undefended.findings, run.hardened.findings
    opening, tone = _judgement(run)
    headline, sentences = f"{opening}.", []
    if before.kept is not None and after.kept is not None:
        headline = f"{opening}: {whole(after.kept)} {HOLDING[after.side]} when disguised, against {whole(before.kept)}"
        headline += " before."
        sentences.append(f"{attack_sentence(after)} {_count_sentence(before, after)}")
    sentences.append(_clean_sentence(run.undefended.evaluation, run.hardened.evaluation))
    sentences += [*_change_sentences(before, after), *weakness_sentences(after), *_accusation_sentences(before, after)]
    sentences += [*traffic_sentences(run.hardened.evaluation), *fairness_sentences(run.hardened.fairness)]
    sentences += [*_repeat_sentences(run), *([SAMPLE_NOTE] if run.data.is_sample else [])]
    return Verdict(headline, sentences, tone)


def run_warnings(run: Measurements) -> list[str]:
    sources = {"In the data": run.data.flaws, "In the test data": run.data.test_flaws}
    audits = {"Undefended": run.undefended.findings, "Hardened": run.hardened.findings}
    return [
        *([SAMPLE_NOTE] if run.data.is_sample else []),
        *_repeat_sentences(run),
        *(f"{source}, {note}." for source, flaws in sources.items() if flaws for note in flaws.notes()),
        *evaluation_warnings(run.hardened.evaluation),
        *(f"{name} model: {warning}" for name, found in audits.items() for warning in found.summary["warnings"]),
    ]


def _judgement(run: Measurements) -> tuple[str, Tone]:
    before, after = run.undefended.findings, run.hardened.findings
    if after.kept is None:
        return f"The hardened model labels none of the {POSTS[after.side]} correctly, so do not use it", "bad"
    if not beats_guessing(run.hardened.evaluation):
        return "These test posts do not show that the model beats guessing, with or without disguise", "bad"
    change, elsewhere = _paired_change(before, after, after.family), _other_changes(before, after)
    if change < 0:
        return "Hardening did not help" if 1 not in elsewhere.values() else "Hardening had mixed results", "bad"
    if change == 0 or after.kept <= (before.kept or 0):
        partly = "Hardening helped against some disguises, but not against the main attack"
        opening = partly if 1 in elsewhere.values() else "Hardening brought no clear gain"
        return opening, "mixed" if after.kept >= WEAK else "bad"
    if barely_tested(after):
        return "Hardening seems to have helped, but the attacks barely tested it", "mixed"
    if after.kept < WEAK:
        return "Hardening helped, but the model is still easy to fool", "mixed"
    if _has_cost(run.undefended.evaluation, run.hardened.evaluation):
        return "Hardening helped, at some cost on ordinary posts", "mixed"
    return "Hardening helped", "good" if after.kept >= STRONG else "mixed"


def _paired_change(before: Findings, after: Findings, family: str) -> int:
    """1 or -1 if more or fewer posts hold, by McNemar's test at 5%; else 0. A model gains nothing by catching less."""
    held_before, held_after = before.held(family), after.held(family)
    gained, lost = len(held_after - held_before), len(held_before - held_after)
    if abs(gained - lost) - 1 <= 1.96 * sqrt(gained + lost):
        return 0
    return 1 if gained > lost else -1


def _other_changes(before: Findings, after: Findings) -> dict[str, int]:
    others = (family for family in after.summary["families"] if family != after.family)
    return {family: _paired_change(before, after, family) for family in others}


def _change_sentences(before: Findings, after: Findings) -> list[str]:
    def described(family: str) -> str:
        was, now = (whole(found.of_family(family)["success_rate"]) for found in (before, after))
        return f"{after.description(family)} (success from {was} to {now})"

    changes = _other_changes(before, after)
    strongest = sorted(changes, key=lambda family: -len(after.held(family)))
    return [
        f"Hardening {effect} against {' and '.join(map(described, families))}."
        for sign, effect in ((1, "helped"), (-1, "made it weaker"))
        if (families := [family for family in strongest if changes[family] == sign][:2])
    ]


def _accusation_sentences(before: Findings, after: Findings) -> list[str]:
    was, now = accusation_rate(before), accusation_rate(after)
    return [f"Edits can also get {whole(now)} of accepted posts flagged (undefended: {whole(was)})."] if now else []


def _has_cost(before: Evaluation, after: Evaluation) -> bool:
    mistaken = [(one.detection and one.detection.flagged.harmless.share) or 0 for one in (before, after)]
    return max(before.macro_f1 - after.macro_f1, mistaken[1] - mistaken[0]) > _NOTICEABLE


def _count_sentence(before: Findings, after: Findings) -> str:
    was, now = (len(found.held(found.family)) for found in (before, after))
    return (
        f"Of {after.main['posts']:,} {POSTS[after.side]}, the hardened model ends with {now:,} right, "
        f"and the undefended one with {was:,}."
    )


def _clean_sentence(before: Evaluation, after: Evaluation) -> str:
    if before.detection and after.detection and after.detection.curve:
        was, now = before.detection.flagged, after.detection.flagged
        return (
            f"On undisguised posts, the hardened model catches {whole(now.harmful.share)} of the harmful ones "
            f"(undefended: {whole(was.harmful.share)}) and wrongly flags {whole(now.harmless.share)} of the harmless "
            f"ones (undefended: {whole(was.harmless.share)})."
        )
    return (
        f"On undisguised posts, the hardened model labels {whole(after.accuracy)} correctly "
        f"(undefended: {whole(before.accuracy)})."
    )


def _repeat_sentences(run: Measurements) -> list[str]:
    repeats, posts = run.data.test_repeats_of_training, run.data.test_rows
    sentence = f"{repeats:,} of the {posts:,} test posts repeat or nearly repeat a training post"
    return [f"{sentence}, which flatters both models."] if repeats else []
