"""A comparison in plain words. No model wins unless a figure is better beyond chance."""

from collections.abc import Sequence
from dataclasses import replace

from ghirbal.evaluation.measures import Contrast
from ghirbal.evaluation.verdict import FEW_POSTS, Advice, Verdict, balance, having, judged
from ghirbal.evaluation.wording import listed, percent
from ghirbal.experiments.compare.answers import Changes
from ghirbal.experiments.compare.comparison import Comparison
from ghirbal.experiments.compare.robustness import Gain


def matches(result: Comparison) -> list[Changes | Gain]:
    """The model in service beside each other one, then any other model beside its hardened form."""
    gains = result.robustness.hardening if result.robustness else []
    return [*result.changes, *(gain for gain in gains if gain.before != result.models[0].name)]


def comparison_verdict(result: Comparison) -> Verdict:
    found, failing = matches(result), [entry for entry in result.candidates if entry.breaches]
    figures = [row for match in found for row in _named(match, len(found) > 1)]
    breaches = [
        f"{entry.name} fails {len(entry.breaches):,} of the {result.must_posts:,} must-catch and must-allow posts."
        for entry in failing
    ]
    return judged(_headline(result), _advice(result), _sentences(result), figures, breaches, result.seen)


def _named(match: Changes | Gain, among_several: bool) -> Sequence[Contrast]:
    prefix = f"{match.after} against {match.before}. " if among_several else ""
    return [replace(row, name=prefix + row.name) for row in match.figures]


def _headline(result: Comparison) -> str:
    first = result.models[0]
    if not result.changes:
        return f"{first.name} labels {percent(first.evaluation.accuracy)} of the posts correctly."
    if not any(row.effect != "level" for changes in result.changes for row in changes.figures):
        return f"There is no winner: no model differs from {first.name} beyond chance."
    return f"Beside {first.name}, {'; '.join(f'{one.after} {balance(one.figures)}' for one in result.changes)}."


def _advice(result: Comparison) -> Advice:
    first, passing = result.models[0].name, {entry.name for entry in result.candidates if not entry.breaches}
    if not passing:
        names = listed([entry.name for entry in result.candidates], "or")
        return Advice(f"Do not ship {names} until the must-catch and must-allow posts are right.", "bad")
    if not result.changes:
        return Advice("Give a second model to compare it with.", "neutral")
    gaining = [one for one in result.changes if one.after in passing and having(one.figures, "better")]
    if lossless := [one.after for one in gaining if not having(one.figures, "worse")]:
        return Advice(f"Switch to {listed(lossless, 'or')}: it gains, with no loss beyond chance.", "good")
    if gaining:
        names = listed([one.after for one in gaining], "or")
        return Advice(f"Keep {first}, unless the gains of {names} matter more to you than the losses.", "mixed")
    loses = any(having(one.figures, "worse") for one in result.changes)
    return Advice(f"Keep {first}: these posts show no gain from a change.", "bad" if loses else "neutral")


def _sentences(result: Comparison) -> list[str]:
    sentences = [f"Left out after a failure: {', '.join(result.failures)}."] if result.failures else []
    if result.must_posts and result.passed:
        sentences.append(f"All {result.must_posts:,} must-catch and must-allow posts are right.")
    for one in result.changes:
        worse, better = (sum(sign * post.harm > 0 for post in one.posts) for sign in (1, -1))
        decisions = f" The decision is worse for {worse:,}, and better for {better:,}." if worse or better else ""
        sentences.append(f"Answers that change with {one.after}: {len(one.posts):,} of {result.posts:,}.{decisions}")
    if result.robustness is None:
        sentences.append("These posts were not disguised. To compare under attack, add --suite standard-1.")
    elif result.robustness.posts < FEW_POSTS:
        sentences.append(f"Only {result.robustness.posts} posts were attacked, so the rates are rough.")
    return sentences
