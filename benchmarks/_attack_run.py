"""One model under attack, as JSON. It is also run against the release, so it uses only names that both have."""

import json
import re
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
from sklearn.metrics import f1_score

import ghirbal
from ghirbal.attacks import ATTACKS, KINDS, disguise, find_examples
from ghirbal.text import Profile

FALSE_POSITIVES = (1, 5, 10)
HELD_OUT = tuple(name for name, kind in KINDS.items() if kind.family == "unseen")
SLIPS = ("keyboard", "drop", "swap")
TRIES, SLIP_DRAWS = 20, 3
# A wrapped model would get the settings for a slow one.
ADAPTIVE = replace(ATTACKS["adaptive"], patience=200, piecemeal=False)


def odds(model, texts):
    """The log-odds of harm."""
    chances, harmful = np.maximum(model.predict_proba(texts), 1e-300), np.isin(model.classes_, model.harmful_)
    return np.log(chances[:, harmful].sum(axis=1) / chances[:, ~harmful].sum(axis=1))


class AtThreshold:
    """A model with another threshold, which scores each distinct normalised text once."""

    classes_ = ("clean", "offensive")

    def __init__(self, model, threshold):
        self.model, self.threshold, self.known = model, threshold, {}
        self.normalise = Profile("first step", model.profile_.steps[:1])

    def predict_proba(self, texts):
        keys = list(map(hash, self.normalise(texts)))
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in self.known}:
            self.known.update(zip(new, odds(self.model, list(new.values())).tolist(), strict=True))
        margins = np.array([self.known[key] for key in keys]) - self.threshold
        return np.exp(-np.logaddexp(0, np.outer(margins, [1, -1])))


def searched(model, threshold, harmful):
    """The posts flagged after each search. What a search found is scored again as it is written."""
    target = ghirbal.load(AtThreshold(model, threshold))

    def search(attack, edits, **options):
        found = find_examples(target, harmful, [1] * len(harmful), replace(attack, **options), edits=edits)
        escaped = np.array([one.outcome in ("fooled", "already_wrong") for one in found])
        return escaped & (odds(model, [one.text for one in found]) <= threshold), np.array([one.edits for one in found])

    escaped, edits = search(ATTACKS["exhaustive"], 3)
    pairs = {
        "three edits": (escaped, search(ADAPTIVE, 3)[0]),
        # Greedy search has tried every single edit before it makes a second.
        "one edit": (escaped & (edits <= 1), search(ADAPTIVE, 1)[0]),
        "held out": [search(attack, 3, kinds=HELD_OUT)[0] for attack in (ATTACKS["exhaustive"], ADAPTIVE)],
    }
    return {name: [100 * np.mean(~one) for one in pair] for name, pair in pairs.items()}


def words_of(text):
    return [token for token in ghirbal.tokenize(text) if token.kind == "word" and len(token.text) > 1]


def edited(text, words, rng, **options):
    """One random edit to each of the words."""
    for word in sorted(words, key=lambda word: -word.start):
        text = text[: word.start] + disguise(word.text, rng, share=1, **options) + text[word.end :]
    return text


def kept_from_a_person(model, harmful, rng):
    """Catches never allowed in all the tries, of one to three edits: in any words, then in those that matter most."""
    kept = []
    for text in np.array(harmful, object)[model.decide(harmful) != "allow"]:
        words = words_of(text)
        ranks = odds(model, [text[: word.start] + text[word.end :] for word in words]).argsort() if words else []
        counts = [min(1 + turn % 3, len(words)) for turn in range(TRIES)]
        blind = [edited(text, rng.sample(words, count), rng) for count in counts]
        knowing = [edited(text, [words[rank] for rank in ranks[:count]], rng) for count in counts]
        kept.append([np.all(model.decide(tries) != "allow") for tries in (blind, knowing)])
    return (100 * np.mean(kept, axis=0)).tolist()


def added_by_slips(model, threshold, harmless, rng):
    """The points that two slips add to harmless posts flagged, and to those blocked."""
    slipped = []
    for text in harmless * SLIP_DRAWS:
        words = [word for word in words_of(text) if len(word.text) > 2]
        slipped.append(edited(text, rng.sample(words, min(2, len(words))), rng, kinds=SLIPS))
    before, after = (
        np.mean([odds(model, texts) > threshold, model.decide(texts) == "block"], axis=1)
        for texts in (harmless, slipped)
    )
    return (100 * (after - before)).tolist()


def every_letter_swapped(text, kind, rng):
    def swapped(word):
        choices = defaultdict(list)
        for start, _, letter in KINDS[kind].propose(word[0]):
            choices[start].append(letter)
        return "".join(rng.choice(choices[at] or letter) for at, letter in enumerate(word[0]))

    return re.sub(r"[^\W\d_]+", swapped, text)


def macro_f1(model, texts, labels, harmful):
    """Over the model's classes if they are the file's, and else over harmful and harmless."""
    found = model.predict(texts)
    pair = (labels, found) if set(labels) == set(model.classes_) else (harmful, np.isin(found, model.harmful_))
    return 100 * f1_score(*pair, average="macro")


def model_and_posts(data, name, ready):
    """`saudi` is for a model that never saw it: the ready one, or else one that learned `osact4`."""

    def read(path):
        return ghirbal.read(data / f"{path}.csv", text="text", label="label")

    if name != "saudi":
        model, test = ghirbal.train(read(f"tasks/{name}/train")), read(f"tasks/{name}/test")
        return model, list(test.texts), list(test.labels), np.isin(test.labels, model.harmful_)
    model = ghirbal.load("ready") if ready else ghirbal.train(read("tasks/osact4/train"))
    test = read("evaluation/saudi")
    texts, labels = list(test.texts)[len(test) // 2 :], list(test.labels)[len(test) // 2 :]
    return model, texts, labels, np.array(labels) != "clean"


def measure(data, name, posts, longest, ready):
    model, texts, labels, is_harmful = model_and_posts(Path(data), name, ready)
    harmful, harmless = (np.array(texts, object)[rows].tolist() for rows in (is_harmful, ~is_harmful))
    thresholds = {rate: np.percentile(odds(model, harmless), 100 - rate) for rate in FALSE_POSITIVES}
    attacked, rng = [text for text in harmful if len(text) <= longest][:posts], Random(0)
    clean = macro_f1(model, texts, labels, is_harmful)
    swapped = {kind: [every_letter_swapped(text, kind, rng) for text in texts] for kind in ("visual", "phonetic")}
    return {
        "posts": [len(attacked), len(harmful)],
        "undisguised": 100 * np.mean(odds(model, attacked) > thresholds[10]),
        **searched(model, thresholds[10], attacked),
        "person": kept_from_a_person(model, attacked, rng),
        "slips": added_by_slips(model, thresholds[10], harmless, rng),
        **{kind: clean - macro_f1(model, posts, labels, is_harmful) for kind, posts in swapped.items()},
        **{f"recall {rate}": 100 * np.mean(odds(model, harmful) > above) for rate, above in thresholds.items()},
    }


if __name__ == "__main__":
    print(json.dumps(measure(**json.loads(sys.argv[1]))))
