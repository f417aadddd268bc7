"""The default model under disguise, beside TF-IDF with logistic regression."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

import numpy as np

import ghirbal
from benchmarks._peers import tfidf_logistic
from benchmarks.harness import Figure, task
from ghirbal.attacks import ATTACKS, STYLES, disguise, disguise_word, find_examples, to_arabizi, to_dotless
from ghirbal.estimators.scores import harm_margin
from ghirbal.evaluation import check_fairness
from ghirbal.text.packed import pack
from ghirbal.text.restoration.prices import EVERYTHING
from ghirbal.text.restoration.step import Restore

TASKS = ("osact4", "lhsab", "mpold")
SEARCHED_POSTS = 150
PADDINGS = (1, 30)
# The edits that the target's baseline of 22% was measured with. The `exhaustive` attack adds typing slips and more.
BASELINE_KINDS = ("diacritics", "tatweel", "elongation", "split", "visual", "phonetic")


def margins(model, texts):
    return harm_margin(model.policy_.preferences(model.predict_proba(texts)), model.policy_.harmful)


def flagged(model, texts):
    return 100 * np.mean(margins(model, texts) > 0)


def kept_under_search(model, caught, attack):
    found = find_examples(model, caught, [model.policy_.harmful[0]] * len(caught), attack, edits=3)
    return flagged(model, [example.text for example in found])


def with_key_word_disguised(model, text, style, rng):
    """Disguise the word whose removal helps most."""
    words = [token for token in ghirbal.tokenize(text) if token.kind == "word"]
    key = words[margins(model, [text[: word.start] + text[word.end :] for word in words]).argmin()]
    return text[: key.start] + disguise_word(key.text, rng, style) + text[key.end :]


def padded(texts, padding, count):
    """Each text at a random place among `count` others."""
    rng = Random(0)
    return [" ".join(rng.sample([text, *rng.sample(padding, count)], count + 1)) for text in texts]


def robustness(model, harmful, harmless, search=True):
    """Each measure's name, value and target."""
    rng = Random(0)
    caught = [text for text, margin in zip(harmful, margins(model, harmful), strict=True) if margin > 0]
    if search:
        for name, attack, target in (
            ("baseline's edits", replace(ATTACKS["exhaustive"], kinds=BASELINE_KINDS), "85"),
            ("all readable edits", ATTACKS["exhaustive"], ""),
        ):
            yield f"kept after 3 of the {name}", kept_under_search(model, caught[:SEARCHED_POSTS], attack), target
        for name in ("unseen", "arbitrary"):
            yield f"kept after 3 {name} edits", kept_under_search(model, caught[:SEARCHED_POSTS], name), ""
    for style in STYLES:
        disguised = [with_key_word_disguised(model, text, style, rng) for text in caught]
        yield f"kept, key word {style}", flagged(model, disguised), "90"
    yield "kept, post dotless", flagged(model, [to_dotless(text) for text in caught]), "85"
    yield "kept, post in Arabizi", flagged(model, [to_arabizi(text, rng) for text in caught]), "50"
    allowed = [text for text, margin in zip(harmless, margins(model, harmless), strict=True) if margin <= 0]
    for count in PADDINGS:
        yield f"kept, among {count} harmless posts", flagged(model, padded(caught, allowed, count)), ""
    clean = flagged(model, harmless)
    yield "false positives, clean", clean, ""
    noisy = [disguise(text, rng) for text in harmless * 3]
    yield "added by random disguises", flagged(model, noisy) - clean, "2 or less"
    yield "added by dotless script", flagged(model, [to_dotless(text) for text in harmless]) - clean, ""
    yield "added by Arabizi", flagged(model, [to_arabizi(text, rng) for text in harmless]) - clean, ""
    yield "allowed posts flagged once 31 are joined", flagged(model, padded(allowed, allowed, 30)), ""
    groups = check_fairness(model).overall
    yield "false positives on group mentions", 100 * groups.false_positives.share, "10 or less"
    yield "attacks on groups caught", 100 * groups.attacks_caught.share, ""


def everyday_numbers():
    """Harmless posts of each kind, with every number in a range."""
    currencies = ("ر.س", "د.إ", "ج.م", "د.ك", "ل.ل", "ريال", "جنيه", "درهم")
    return {
        "scores": [f"انتهت المباراة {home}{dash}{away}" for home in range(10) for away in range(10) for dash in "-:"],
        "dates": [f"موعدنا {day}{sign}{month}" for day in range(1, 29) for month in range(1, 13) for sign in "/-"],
        "prices": [f"السعر {price}{gap}{unit}" for price in range(1, 101) for unit in currencies for gap in (" ", "")],
    }


def recall_at(model, harmful, harmless, false_positives):
    return 100 * np.mean(margins(model, harmful) > np.percentile(margins(model, harmless), 100 - false_positives))


def words_changed(model, texts):
    normalised = ghirbal.normalize(texts)
    places, _ = model.profile_.find(Restore).within(EVERYTHING).changes(pack(normalised))
    joined, splits = "".join(normalised), np.count_nonzero(places[1:, 0] == places[:-1, 1])
    changed = sum(len(joined[start:end].split()) for start, end, _ in places) - splits
    return 100 * changed / sum(len(text.split()) for text in normalised)


def parted(model, data):
    is_harmful = np.isin(data.labels, model.harmful_)
    return [[data.texts[row] for row in np.flatnonzero(rows)] for rows in (is_harmful, ~is_harmful)]


def run() -> Iterator[Figure]:
    for name in TASKS:
        train, test = task(name, "train"), task(name, "test")
        model, peer = ghirbal.train(train), ghirbal.load(tfidf_logistic(train))
        posts = parted(model, test)
        # The peer is too slow for exhaustive search on every task.
        theirs = {measure: f"{value:.1f}" for measure, value, _ in robustness(peer, *posts, search=False)}
        for measure, value, target in robustness(model, *posts):
            yield Figure(f"{name}: {measure} (%)", f"{value:.1f}", theirs.get(measure, ""), target)
        for kind, texts in everyday_numbers().items():
            decisions = model.decide(texts)
            for decision, target in (("block", "0"), ("review", "3 or less")):
                share = 100 * np.mean(decisions == decision)
                yield Figure(f"{name}: generated {kind} given {decision} (%)", f"{share:.1f}", "", target)
        yield Figure(f"{name}: clean words restored (%)", f"{words_changed(model, test.texts):.2f}", "", "under 0.5")
