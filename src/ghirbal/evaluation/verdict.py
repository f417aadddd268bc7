"""What every verdict holds: what to do, what got better, and everything that got worse beyond chance."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ghirbal.evaluation.measures import Contrast, Effect
from ghirbal.evaluation.unseen import SeenPosts
from ghirbal.evaluation.wording import percent

Tone = Literal["good", "mixed", "bad", "neutral"]

# Below this many posts, a share is uncertain by 15 points or more.
FEW_POSTS = 40
# A fall this large is named even when the posts are too few to prove it.
_NOTICEABLE = 0.03
# By whether the figures are of ordinary posts.
_WHERE = {
    frozenset[bool](): "nothing beyond chance",
    frozenset({True}): "on ordinary posts",
    frozenset({False}): "under attack",
    frozenset({True, False}): "with and without attack",
}


@dataclass(frozen=True)
class Verdict:
    """`advice` ends with `command`, if there is one to run. `maybe_worse` has the falls that chance could explain."""

    headline: str
    sentences: Sequence[str]
    tone: Tone = "neutral"
    advice: str = ""
    command: str = ""
    better: Sequence[str] = ()
    worse: Sequence[str] = ()
    maybe_worse: Sequence[str] = ()


@dataclass(frozen=True)
class Subject:
    """The model and the file that a report is about, as the user gave them."""

    model: str | None = None
    data: str | None = None
    # The options that another command needs to read the file the same way.
    reading: Sequence[str] = ()
    # Whether the model's own answers stood for the labels.
    unlabelled: bool = False
    rules: str | None = None

    def command(self, verb: str, *options: str, data: str | None = None) -> str:
        file = data or (self.data if self.data != "-" else None) or "DATA"
        return shlex.join(["ghirbal", verb, self.model or "MODEL", file, *options, *self.reading])

    def calibrating(self) -> str:
        return self.command("calibrate", "-o", self.model if self.model and Path(self.model).is_dir() else "calibrated")


@dataclass(frozen=True)
class Advice:
    words: str
    tone: Tone
    command: str = ""


def judged(
    headline: str,
    advice: Advice,
    sentences: Sequence[str],
    figures: Sequence[Contrast] = (),
    worse: Sequence[str] = (),
    seen: SeenPosts | None = None,
) -> Verdict:
    """The gains and losses come from the figures alone, whatever the advice is. `worse` adds to the losses."""
    falls = sorted((row for row in having(figures, "level") if row.gain <= -_NOTICEABLE), key=lambda row: row.gain)
    if seen and not seen.left_out:
        advice = Advice("Measure it on other posts: it has learned from these.", "mixed")
    return Verdict(
        headline,
        [*([seen.sentence] if seen else []), *sentences],
        "mixed" if falls and advice.tone == "good" else advice.tone,
        f"{advice.words} {advice.command}".strip(),
        advice.command,
        [change_sentence(row) for row in having(figures, "better")],
        [*worse, *map(change_sentence, having(figures, "worse"))],
        list(map(change_sentence, falls)),
    )


def having(figures: Iterable[Contrast], effect: Effect) -> list[Contrast]:
    return [row for row in figures if row.effect == effect]


def change_sentence(row: Contrast) -> str:
    digits = int(max(row.before, row.after) < 0.1 or whole(row.before) == whole(row.after))
    way = "up" if row.after > row.before else "down"
    return f"{row.name}: {percent(row.after, digits)}, {way} from {percent(row.before, digits)}."


def whole(share: float | None) -> str:
    return percent(share, 0)


def of_100(share: float | None) -> str:
    return whole(share).removesuffix("%")


def balance(figures: Sequence[Contrast]) -> str:
    """As in "gains under attack, and loses on ordinary posts"."""
    gains, losses = (frozenset(row.is_ordinary for row in having(figures, effect)) for effect in ("better", "worse"))
    if not (gains or losses):
        return "neither gains nor loses, beyond chance"
    if gains == losses:
        return f"both gains and loses {_WHERE[gains]}"
    return f"gains {_WHERE[gains]}, and loses {_WHERE[losses]}"
