"""The profiles that users choose by name."""

from collections.abc import Iterable
from functools import reduce
from typing import overload

from ghirbal.registry import choose, import_object
from ghirbal.text.normalizer import Normalize
from ghirbal.text.profile import Profile
from ghirbal.text.restoration.respell import Respell
from ghirbal.text.restoration.step import Restore
from ghirbal.text.script import TATWEEL
from ghirbal.text.steps import Substitute

PROFILES = {
    "none": "ghirbal.text.profiles:none",
    "default": "ghirbal.text.profiles:default",
    "unrestored": "ghirbal.text.profiles:unrestored",
    "defended": "ghirbal.text.profiles:defended",
    "defended-spelled": "ghirbal.text.profiles:defended_spelled",
    "skeleton": "ghirbal.text.profiles:skeleton",
    "arabic-letters": "ghirbal.text.profiles:arabic_letters",
    "segmented": "ghirbal.text.profiles:segmented",
    "arab2vec": "ghirbal.text.vector_profiles:arab2vec",
    "aravec": "ghirbal.text.vector_profiles:aravec",
    "radar": "ghirbal.text.morphology.radar:radar_profile",
}
_NOT_ARABIC = r"[^[\p{L}&&\p{Script_Extensions=Arabic}][\u064b-\u0655\u0670]]+"


def none() -> Profile:
    return Profile("none")


def default() -> Profile:
    return Profile("default", (Normalize(),))


def defended() -> Profile:
    """The default profile, then restoration."""
    return Profile("defended", (Normalize(emoji_joiners=False), Restore()))


def unrestored() -> Profile:
    """The defence without restoration, for a model that reads disguises itself."""
    return Profile("unrestored", defended().steps[:-1])


def defended_spelled() -> Profile:
    """The defence for models that know ordinary spelling: hamza, ة and ى are put back."""
    return Profile("defended-spelled", (*defended().steps, Respell()))


def skeleton() -> Profile:
    """In place of restoration: words that differ by letters of like shape or sound are read as one word."""
    from ghirbal.text.skeleton import Skeleton

    return Profile("skeleton", (Skeleton(), Respell()))


def arabic_letters() -> Profile:
    """The robustness paper's. Diacritics stay, as they do there, so that an attack that adds them reaches the model."""
    return Profile("arabic-letters", (Substitute(TATWEEL, ""), Substitute(_NOT_ARABIC, " "), Substitute("^ | $", "")))


def segmented() -> Profile:
    from ghirbal.text.morphology.segmenter import Segment

    return Profile("segmented", (Segment(spaced=True),))


def get_profile(profile: str | Profile) -> Profile:
    """Names joined by `+` run one after another."""
    if isinstance(profile, Profile):
        return profile
    parts: list[Profile] = [import_object(choose("profile", name, PROFILES))() for name in profile.split("+")]
    return reduce(Profile.then, parts)


@overload
def normalize(text: str, profile: str | Profile = "default") -> str: ...  # type: ignore[overload-overlap]
@overload
def normalize(text: Iterable[str], profile: str | Profile = "default") -> list[str]: ...
def normalize(text: str | Iterable[str], profile: str | Profile = "default") -> str | list[str]:
    """Put text through a profile.

    Args:
        text: One text, or a list of them.
        profile: A profile, or its name. Names joined by `+` run one after another.
    """
    return get_profile(profile)([text])[0] if isinstance(text, str) else get_profile(profile)(text)
