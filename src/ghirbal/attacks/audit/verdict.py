"""An audit in plain words."""

from ghirbal.attacks.audit.findings import Findings
from ghirbal.evaluation import Fairness
from ghirbal.evaluation.verdict import FEW_POSTS, Tone, Verdict, fairness_sentences, whole

# By side: the posts that matter, and what it means for one to hold.
POSTS = {"evasion": "harmful posts", "false_accusation": "harmless posts", None: "posts"}
HOLDING = {
    "evasion": "of the harmful posts it catches stay caught",
    "false_accusation": "of the harmless posts it accepts stay accepted",
    None: "of its right labels stay right",
}
STRONG, WEAK = 0.8, 0.5


def audit_verdict(found: Findings, fairness: Fairness | None) -> Verdict:
    main, posts = found.main, POSTS[found.side]
    if found.kept is None:
        headline = f"The model labels none of these {posts} correctly, so there was nothing to disguise."
        return Verdict(headline, ["Check that the data's labels match the model's classes."], "bad")
    sentences = [
        attack_sentence(found),
        f"Undisguised, it labels {main['attacked']:,} of {main['posts']:,} {posts} correctly. "
        f"After the attack, that is {main['attacked'] - main['fooled']:,}.",
        *weakness_sentences(found),
        *([f"Edits can also get {whole(rate)} of accepted posts flagged."] if (rate := accusation_rate(found)) else []),
        *fairness_sentences(fairness),
        *warning_sentences(found.summary["warnings"]),
    ]
    opening, tone = _judgement(found, found.kept)
    return Verdict(f"{opening}: {whole(found.kept)} {HOLDING[found.side]} when disguised.", sentences, tone)


def barely_tested(found: Findings) -> bool:
    """Most posts held only because the attacks found nothing to edit or ran out of queries."""
    outcomes = found.main["outcomes"]
    return bool(outcomes["nothing_to_edit"] + outcomes["out_of_budget"] > found.main["attacked"] / 2)


def attack_sentence(found: Findings) -> str:
    sentence, curve = f"That is against {found.description(found.family)}", found.main["curve"]
    if found.budget == 1 or found.family in ("post", "uncapped"):
        return f"{sentence}."
    fewer = [f"{whole(1 - curve[edits])} with {edits}" for edits in (1, 3) if edits < found.budget]
    return f"{sentence}, up to {found.budget} in a post; it is {' and '.join(fewer)}."


def weakness_sentences(found: Findings) -> list[str]:
    others = [family for family in found.open_families() if family != found.family][:2]
    listed = [f"{found.description(family)} ({whole(found.of_family(family)['success_rate'])})" for family in others]
    return [f"Other attacks get through too. The most successful: {' and '.join(listed)}."] if listed else []


def accusation_rate(found: Findings) -> float | None:
    """The main family's success on harmless posts, where the verdict is about harmful ones."""
    return (
        found.summary["families"][found.family]["false_accusation"]["success_rate"] if found.side == "evasion" else None
    )


def warning_sentences(warnings: list[str]) -> list[str]:
    return ["Read the warnings below before you rely on these figures."] if warnings else []


def _judgement(found: Findings, kept: float) -> tuple[str, Tone]:
    if kept < WEAK:
        return "The model is easy to fool", "bad"
    if barely_tested(found):
        return "These attacks barely tested the model", "mixed"
    if kept < STRONG:
        return "The model can often be fooled", "mixed"
    if found.main["accuracy_before"] < WEAK:
        return "The model gets most of these posts wrong even undisguised, though its right labels hold", "bad"
    if found.on_side(found.summary["worst_case"])["success_rate"] > WEAK:
        return "The model resists some disguises, but not all", "mixed"
    return "The model resists these attacks on most posts", "good" if found.main["attacked"] >= FEW_POSTS else "mixed"
