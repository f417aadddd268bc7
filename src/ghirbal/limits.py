"""The stated limits on input."""

from ghirbal.errors import InputError

MAX_POST_CHARACTERS = 1_000_000
MAX_CLASSES = 200


def check_post_length(characters: int) -> None:
    if characters > MAX_POST_CHARACTERS:
        raise InputError(f"A post has {characters:,} characters; the limit is {MAX_POST_CHARACTERS:,}. Split it up.")
