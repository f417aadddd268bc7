"""The stated limits on input."""

from ghirbal.errors import InputError

MAX_POST_CHARACTERS = 1_000_000
MAX_CLASSES = 200


def check_post_length(characters: int) -> None:
    if characters > MAX_POST_CHARACTERS:
        raise InputError(f"A post has {characters:,} characters; the limit is {MAX_POST_CHARACTERS:,}. Split it up.")


def check_post_limit(limit: int | None) -> None:
    """How many posts to attack; None is all."""
    if limit is not None and limit < 1:
        raise InputError(f"The limit must be at least 1 post, not {limit}.")
