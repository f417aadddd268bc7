"""The profiles that users choose by name."""

from collections.abc import Iterable
from typing import overload

from ghirbal.registry import choose, import_object
from ghirbal.text.normalizer import Normalize
from ghirbal.text.profile import Profile
from ghirbal.text.restoration.respell import Respell
from ghirbal.text.restoration.step import Restore

PROFILES = {
    "none": "ghirbal.text.profiles:none",
    "default": "ghirbal.text.profiles:default",
    "defended": "ghirbal.text.profiles:defended",
    "defended-spelled": "ghirbal.text.profiles:defended_spelled",
    "arab2vec": "ghirbal.text.vector_profiles:arab2vec",
    "aravec": "ghirbal.text.vector_profiles:aravec",
    "radar": "ghirbal.text.morphology.radar:radar_profile",
}


def none() -> Profile:
    return Profile("none")


def default() -> Profile:
    return Profile("default", (Normalize(),))


def defended() -> Profile:
    """The default profile, then restoration."""
    return Profile("defended", (Normalize(emoji_joiners=False), Restore()))


def defended_spelled() -> Profile:
    """The defence for models that know ordinary spelling: hamza, ة and ى are put back."""
    return Profile("defended-spelled", (*defended().steps, Respell()))


def get_profile(profile: str | Profile) -> Profile:
    return profile if isinstance(profile, Profile) else import_object(choose("profile", profile, PROFILES))()


@overload
def normalize(text: str, profile: str | Profile = "default") -> str: ...  # type: ignore[overload-overlap]
@overload
def normalize(text: Iterable[str], profile: str | Profile = "default") -> list[str]: ...
def normalize(text: str | Iterable[str], profile: str | Profile = "default") -> str | list[str]:
    """One text, or a list of them, through a profile."""
    return get_profile(profile)([text])[0] if isinstance(text, str) else get_profile(profile)(text)
