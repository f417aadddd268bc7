"""A profile: the named, versioned list of text steps that is saved inside every model and vector set."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from ghirbal.registry import choose, import_object
from ghirbal.text.packed import Packed, as_texts, chunks, pack
from ghirbal.text.steps import Aligned, Reading, Step, unchanged

STEPS = {
    "normalize": "ghirbal.text.normalizer:Normalize",
    "restore": "ghirbal.text.restoration.step:Restore",
    "respell": "ghirbal.text.restoration.respell:Respell",
    "substitute": "ghirbal.text.steps:Substitute",
    "treebank": "ghirbal.text.treebank:Treebank",
    "entities": "ghirbal.text.arabert:Entities",
    "segment": "ghirbal.text.morphology.segmenter:Segment",
    "farasa": "ghirbal.text.morphology.farasa:Farasa",
    "plain-letters": "ghirbal.text.morphology.plain:Plain",
    "digits": "ghirbal.text.morphology.plain:Digits",
    "stop-words": "ghirbal.text.morphology.stop_words:StopWords",
    "skeleton": "ghirbal.text.skeleton:Skeleton",
    "stem": "ghirbal.text.morphology.stemmer:Stem",
}


@dataclass(frozen=True)
class Profile:
    name: str
    steps: tuple[Step, ...] = ()
    version: int = 1

    def __call__(self, texts: Iterable[str]) -> list[str]:
        return [text for chunk in chunks(as_texts(texts)) for text in self.apply(pack(chunk)).texts()]

    def apply(self, texts: Packed) -> Packed:
        for step in self.steps:
            texts = step.apply(texts)
        return texts

    def read(self, texts: Packed) -> Reading:
        """`apply`, with what the steps noticed."""
        reading = Reading.of(texts)
        for step in self.steps:
            reading = reading.then(step.read(reading.texts))
        return reading

    def certain(self) -> Self:
        """A copy that makes no guess: it keeps written words, and undoes only disguises with no innocent reading."""
        return replace(self, steps=tuple(step.certain() for step in self.steps))

    def align(self, text: str) -> Aligned:
        """The prepared text, with each character's place in the raw text."""
        aligned = unchanged(as_texts([text])[0])
        for step in self.steps:
            aligned = aligned.then(step.align(aligned.text), len(text))
        return aligned

    def fit(self, texts: Sequence[str]) -> Self:
        """A copy whose steps have learned from these raw training texts."""
        fitted: list[Step] = []
        for step in self.steps:
            learns = type(step).fit is not Step.fit
            fitted.append(step.fit(Profile(self.name, tuple(fitted))(texts)) if learns else step)
        return replace(self, steps=tuple(fitted))

    def then(self, other: Profile) -> Profile:
        return Profile(f"{self.name}+{other.name}", self.steps + other.steps) if other.steps else self

    def find[SomeStep: Step](self, kind: type[SomeStep]) -> SomeStep | None:
        return next((step for step in self.steps if isinstance(step, kind)), None)

    def with_step(self, changed: Step) -> Self:
        """A copy with this step in place of the one of its kind."""
        return replace(self, steps=tuple(changed if type(step) is type(changed) else step for step in self.steps))

    def save(self, folder: Path) -> dict[str, Any]:
        """Write what the steps learned into `folder`, and return the description for its manifest."""
        steps = [{"step": step.name, "settings": step.save(folder)} for step in self.steps]
        return {"name": self.name, "version": self.version, "steps": steps}

    @classmethod
    def load(cls, folder: Path, description: dict[str, Any]) -> Self:
        steps = tuple(
            import_object(choose("profile step", saved["step"], STEPS)).load(folder, saved["settings"])
            for saved in description["steps"]
        )
        return cls(description["name"], steps, description["version"])
