"""Running the same attacks on the same posts against one model after another."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

from ghirbal.attacks import Attack, Audit
from ghirbal.attacks.audit.job import audit, own_labels
from ghirbal.attacks.catalog import Attacks, chosen_attacks
from ghirbal.attacks.papers.paraphrase import Paraphrase, post_key
from ghirbal.attacks.similarity import with_similarity
from ghirbal.data import Dataset
from ghirbal.errors import InputError
from ghirbal.experiments.compare.contenders import Failures, fingerprint, folder_name
from ghirbal.files import drop_unfinished_line
from ghirbal.models import Model
from ghirbal.progress import track

_REWRITTEN_TOGETHER = 16


@dataclass(frozen=True)
class SharedAttacks:
    posts: Dataset
    # As they were asked for, and as they are run: with the paraphrases made, once for all models.
    chosen: list[Attack]
    attacks: list[Attack]
    # Posts of their own, without labels, for the attacks that cannot run on `posts`.
    apart: dict[str, list[str]]
    similarity: dict[str, Any]
    folder: Path

    @classmethod
    def of(cls, posts: Dataset, attacks: Attacks, options: Mapping[str, Any], folder: Path, failures: Failures) -> Self:
        """An attack whose language model cannot be had is left out for every model alike."""
        options = dict(options)
        measure, floor = options.pop("similarity", None), options.pop("similarity_floor", None)
        asked = chosen_attacks(attacks, options)
        asked, similarity = with_similarity(asked, measure, floor)
        ready: dict[str, Attack] = {}
        for attack in asked:
            with failures.of(attack.name):
                ready[attack.name] = _ready(attack, posts.texts, folder)
        if not ready:
            raise InputError("No attack can run. " + " ".join(failures.reasons[attack.name] for attack in asked))
        apart = {attack.name: texts for attack in ready.values() if (texts := _own_posts(attack, posts.texts))}
        return cls(posts, [one for one in asked if one.name in ready], list(ready.values()), apart, similarity, folder)

    def audits(self, name: str, model: Model, label_map: Mapping[str, str] | None, seed: int) -> dict[str, Audit]:
        """Each is logged as an audit of its own, so an attack added to the command repeats none of the others."""
        place = self.folder / "audits" / folder_name(name, fingerprint(model, self.posts.texts))
        shared = {"similarity": self.similarity["measure"], "similarity_floor": self.similarity["floor"], "seed": seed}
        audits = {}
        for attack in self.attacks:
            own = self.apart.get(attack.name)
            posts, labels = (own_labels(model, own), None) if own else (self.posts, label_map)
            log = place / folder_name(attack.name, asdict(attack), posts.texts, posts.labels, labels, shared)
            audits[attack.name] = audit(model, posts, attack, output=log, label_map=labels, include_seen=True, **shared)
        return audits


def _ready(attack: Attack, texts: list[str], folder: Path) -> Attack:
    if isinstance(attack, Paraphrase) and not attack.paraphrases:
        path = folder / f"{folder_name('paraphrases', asdict(attack), texts)}.jsonl"
        _write_paraphrases(attack, sorted(dict.fromkeys(map(post_key, texts)), key=len), path)
        attack = replace(attack, paraphrases=str(path))
    attack.load()
    return attack


def _write_paraphrases(attack: Paraphrase, texts: list[str], path: Path) -> None:
    """Go on from the last whole line of an earlier run."""
    written = drop_unfinished_line(path) if path.exists() else 0
    for start in track(range(written, len(texts), _REWRITTEN_TOGETHER), "Paraphrasing"):
        batch = texts[start : start + _REWRITTEN_TOGETHER]
        pairs = zip(batch, attack.generate(batch), strict=True)
        lines = "".join(json.dumps({"text": text, "paraphrase": new}, ensure_ascii=False) + "\n" for text, new in pairs)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            file.write(lines)


def _own_posts(attack: Attack, texts: list[str]) -> list[str]:
    """A file of paraphrases that is mostly about other posts is run on its own, as many as the others get."""
    if not isinstance(attack, Paraphrase):
        return []
    listed, posts = attack.listed(), set(map(post_key, texts))
    return [] if 2 * len(posts & listed.keys()) >= min(len(posts), len(listed)) else list(listed)[: len(texts)]
