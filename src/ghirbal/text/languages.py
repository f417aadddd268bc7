"""Which language a post is in, so that a model can hand over what it never learned to read."""

from collections.abc import Sequence

import numpy as np

from ghirbal.text.packed import Packed
from ghirbal.text.profile import Profile
from ghirbal.text.steps import Mask, Reading
from ghirbal.text.writing_systems import main_scripts, usual_scripts


def usual_languages(texts: Sequence[str]) -> list[str]:
    """What a model trained on these texts can read. A script's name stands for its usual languages."""
    return usual_scripts(texts)


def unreadable(written: Packed, reading: Reading, languages: Sequence[str] | None, profile: Profile) -> Mask:
    """Whether each post is mostly outside the model's languages, which are None for a model with no record."""
    if not languages:
        return np.zeros(len(reading.unfinished), bool)
    pairs = zip(main_scripts(written.texts()), main_scripts(reading.texts.texts()), strict=True)
    return np.array([not {*pair} & {None, *languages} for pair in pairs], bool)


def likely_cause(texts: Sequence[str], languages: Sequence[str] | None) -> str:
    """A sentence on why these unreadable posts, which make up most of a file, cannot be read."""
    return f"The model reads {', '.join(languages or ())}, and they are in another language, or the wrong column."
