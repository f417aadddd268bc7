"""The robustness paper's character attacks: places chosen without regard to importance, and no cap on edits."""

from dataclasses import dataclass
from math import ceil

from ghirbal.attacks.attack import NO_CAP, Attack, Post, Search
from ghirbal.disguises.edits import Draft, Edit, apply_edits


@dataclass(frozen=True, kw_only=True)
class Uncapped(Attack):
    """Edit the letters in a random order, until the label changes or no letter is left."""

    kind: str
    family: str = "uncapped"
    edits: int = NO_CAP
    guard: bool = False
    # The model is asked at most this many times, after equal shares of the edits.
    stages: int = 20

    def search(self, post: Post) -> Search:
        edits = self._one_edit_a_place(post)[: post.edits]
        for count in sorted({ceil(len(edits) * stage / self.stages) for stage in range(1, self.stages + 1)} - {0}):
            yield from post.attempt([Draft(apply_edits(post.text, edits[:count]), tuple(edits[:count]))])

    def _one_edit_a_place(self, post: Post) -> list[Edit]:
        choices: dict[int, list[Edit]] = {}
        for word in range(len(post.editor.words)):
            for edit in post.editor.options(word, [self.kind]):
                choices.setdefault(edit.start, []).append(edit)
        edits = [post.rng.choice(sorted(choices[place])) for place in sorted(choices)]
        return post.rng.sample(edits, len(edits))
