"""An audit in plain words."""

from functools import partial

from ghirbal.attacks.audit.findings import POSTS, Findings
from ghirbal.attacks.audit.summary import covers_family
from ghirbal.evaluation import Everyday, Fairness
from ghirbal.evaluation.advice import fairness_sentences
from ghirbal.evaluation.measures import Contrast, contrast
from ghirbal.evaluation.unseen import SeenPosts
from ghirbal.evaluation.verdict import FEW_POSTS, Advice, Subject, Tone, Verdict, having, judged, of_100
from ghirbal.evaluation.wording import listed

# By side: what it means for a post to hold.
HOLD = {"evasion": "are stopped", "false_accusation": "stay accepted", None: "keep the right label"}
# Shares of all the posts that matter.
WEAK = 0.5
# An attack that takes fewer points than this from a model leaves it standing.
_SMALL_LOSS = 0.2


def audit_verdict(
    found: Findings, fairness: Fairness | None, everyday: Everyday | None = None, subject: Subject | None = None
) -> Verdict:
    main, posts, subject = found.main, POSTS[found.side], subject or Subject()
    seen = SeenPosts(**counts) if (counts := found.audit.settings.get("seen")) else None
    if not main["attacked"]:
        headline = f"The model labels none of these {posts} correctly, so nothing was attacked."
        return judged(headline, Advice("Check that the data's labels match the model's classes.", "bad"), [], seen=seen)
    figures, against = _figures(found, everyday), found.description(found.family)
    headline = f"Against {against}, {of_100(main['accuracy_after'])} of 100 {posts} {HOLD[found.side]}."
    sentences = ["The posts had no labels, so the model's own answers stand for them."] * subject.unlabelled
    sentences += [*worst_attack_sentences(found), *_accusation_sentences(found), *fairness_sentences(fairness)]
    sentences += ["Read the warnings before you rely on these figures."] if found.summary["warnings"] else []
    return judged(headline, _advice(found, figures, subject), sentences, figures, seen=seen)


def barely_tested(found: Findings) -> bool:
    """Most posts held only because the attacks found nothing to edit or ran out of queries."""
    outcomes = found.main["outcomes"]
    return bool(outcomes["nothing_to_edit"] + outcomes["out_of_budget"] > found.main["attacked"] / 2)


def worst_attack_sentences(found: Findings) -> list[str]:
    worst, *others = found.by_attack()
    if not (others and found.on_side(found.summary["worst_case"])["fooled"]):
        return []
    return [
        f"The worst attack is {worst.short!r}: {of_100(worst.value)} of 100 {POSTS[found.side]} {HOLD[found.side]}."
    ]


def _figures(found: Findings, everyday: Everyday | None) -> list[Contrast]:
    """Each disguise and attack beside the same posts without it, the worst attack first."""
    ladders = [[found.searched()[0], *found.by_attack()], *([everyday.measures()] if everyday else [])]
    return [row for unedited, *edited in ladders for measure in edited if (row := contrast(unedited, measure, 0))]


def _accusation_sentences(found: Findings) -> list[str]:
    harmless = found.summary["worst_case"]["false_accusation"]
    if found.side != "evasion" or not harmless["fooled"]:
        return []
    before, after = (of_100(1 - harmless[name]) for name in ("accuracy_before", "accuracy_after"))
    return [f"Of 100 harmless posts, {before} are flagged as written, and an attacker can get {after} flagged."]


def _advice(found: Findings, figures: list[Contrast], subject: Subject) -> Advice:
    settings, main = found.audit.settings, found.main
    auditing = partial(subject.command, "audit", *["--unlabelled"] * subject.unlabelled)
    if main["accuracy_before"] < WEAK:
        words = f"It gets most {POSTS[found.side]} wrong with no disguise at all, so see first where it fails:"
        return Advice(words, "bad", subject.command("evaluate", "-o", "evaluation"))
    is_weak = any(-row.gain >= _SMALL_LOSS for row in having(figures, "worse"))
    tone: Tone = "bad" if main["accuracy_after"] < WEAK else "mixed"
    if is_weak and not settings.get("defended"):
        wrap = [] if settings.get("trainable", True) else ["--wrap"]
        hardening = subject.command("harden", *wrap, "-o", "hardened", data="TRAINING_DATA")
        return Advice("Harden it with the posts that it was trained on, then audit it again:", tone, hardening)
    if not covers_family(settings, "readable"):
        words = f"This speaks only of {listed(list(settings['attacks']))}. Run the whole suite:"
        return Advice(words, tone, auditing("-o", "full-audit"))
    if is_weak:
        return Advice("Do not rely on it alone: hide its scores from those who post, and limit their retries.", tone)
    if barely_tested(found):
        words = "The attacks barely tested it, so give them more queries, on posts in its language:"
        return Advice(words, tone, auditing("-o", "longer-audit", "--queries", "5000"))
    if main["attacked"] < FEW_POSTS:
        return Advice(f"Audit at least {FEW_POSTS} {POSTS[found.side]} before you rely on this.", tone)
    return Advice("Keep it: no attack here takes a fifth of the posts from it. Audit each new version.", "good")
