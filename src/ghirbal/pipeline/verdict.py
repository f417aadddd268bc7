"""The main job in plain words: whether to ship the hardened model, what it gains and what it loses."""

from dataclasses import replace

from ghirbal.attacks.audit.findings import POSTS
from ghirbal.attacks.audit.verdict import WEAK, barely_tested, worst_attack_sentences
from ghirbal.evaluation.advice import beats_guessing, broken_budgets, evaluation_warnings, traffic_sentences
from ghirbal.evaluation.measures import EVERYDAY
from ghirbal.evaluation.verdict import FEW_POSTS, Advice, Verdict, balance, having, judged, of_100
from ghirbal.pipeline.measurements import Measurements

SAMPLE_NOTE = "The sample is model-written and model-labelled. It is no benchmark."

_UNDEFENDED = "ghirbal train DATA --undefended -o MODEL"


def run_verdict(run: Measurements) -> Verdict:
    sentences = [*traffic_sentences(run.hardened.evaluation), *worst_attack_sentences(run.hardened.findings)]
    sentences += [*_seen_sentences(run), *_repeat_sentences(run)]
    advice = _advice(run)
    if run.data.is_sample:
        advice = replace(advice, words=f"The sample is no benchmark, so run this on your own posts. {advice.words}")
    return judged(_headline(run), advice, sentences, run.figures, broken_budgets(run.hardened.evaluation))


def run_warnings(run: Measurements) -> list[str]:
    sources = {"In the data": run.data.flaws, "In the test data": run.data.test_flaws}
    audits = {"Undefended": run.undefended.findings, "Hardened": run.hardened.findings}
    return [
        *([SAMPLE_NOTE] if run.data.is_sample else []),
        *_seen_sentences(run),
        *_repeat_sentences(run),
        *(f"{source}, {note}." for source, flaws in sources.items() if flaws for note in flaws.notes()),
        *evaluation_warnings(run.hardened.evaluation),
        *(f"{name} model: {warning}" for name, found in audits.items() for warning in found.summary["warnings"]),
    ]


def _headline(run: Measurements) -> str:
    """The gain against common disguises, if there is one."""
    common = next((row for row in run.figures if row.group == EVERYDAY), None)
    if common is None or common.effect != "better":
        return f"Hardening {balance(run.figures)}."
    losses = len(having(run.figures, "worse")) + len(broken_budgets(run.hardened.evaluation))
    cost = {0: "no clear loss", 1: "one loss"}.get(losses, f"{losses} losses")
    return (
        f"Hardening stops {of_100(common.after)} of 100 disguised posts, up from {of_100(common.before)}, with {cost}."
    )


def _advice(run: Measurements) -> Advice:
    found, better, worse = run.hardened.findings, having(run.figures, "better"), having(run.figures, "worse")
    if not (found.main["attacked"] and beats_guessing(run.hardened.evaluation)):
        return Advice("Do not ship it: these test posts do not show that it beats guessing. Label more posts.", "bad")
    if worse and not better:
        return Advice("Do not ship it. Train without the defence instead:", "bad", _UNDEFENDED)
    if broken_budgets(run.hardened.evaluation):
        words = "Do not ship it yet: first set its thresholds from posts like the test posts:"
        return Advice(words, "bad", "ghirbal calibrate MODEL DATA -o MODEL")
    if found.main["posts"] < FEW_POSTS:
        return Advice(
            f"Do not ship it on this evidence: attack at least {FEW_POSTS} {POSTS[found.side]} first.", "mixed"
        )
    if not better:
        return Advice("Ship either model: these posts show no gain from hardening, and no loss.", "mixed")
    caution = " Keep moderators behind it: a search still fools it on most posts." * (
        found.main["accuracy_after"] < WEAK
    )
    caution += " The attacks barely tested it, so audit it with more queries." * barely_tested(found)
    if any(row.is_ordinary for row in worse):
        words = "Ship it only if people disguise their posts on your service."
        return Advice(words + caution, "mixed")
    words = "Ship it if you can accept the losses, which are all under attack." if worse else "Ship it."
    return Advice(words + caution, "mixed" if worse or caution else "good")


def _seen_sentences(run: Measurements) -> list[str]:
    if (seen := run.data.seen) is None:
        return []
    fate = "so neither model is tested on them" if seen.left_out else "so for a fair test neither model builds on it"
    return [f"The ready model learned from {seen.count:,} of the {seen.total:,} posts, {fate}."]


def _repeat_sentences(run: Measurements) -> list[str]:
    repeats, posts = run.data.test_repeats_of_training, run.data.test_rows
    sentence = f"{repeats:,} of the {posts:,} test posts repeat or nearly repeat a training post"
    return [f"{sentence}, which flatters both models."] if repeats else []
