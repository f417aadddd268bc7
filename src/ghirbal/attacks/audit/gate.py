"""An audit as a pass or a failure."""

from typing import Any


def shortfalls(summary: dict[str, Any], least: float) -> list[str]:
    """Why the audit fails a threshold on accuracy under attack; nothing if it passes.

    The figure is the worst case over the readable edits if any were run, and otherwise over the attacks that were.
    Harmful posts must pass on their own too: a model that flags nothing is right about most posts.
    """
    figures = summary["families"].get("readable", summary["worst_case"])
    parts = {"all posts": figures, "harmful posts": figures["evasion"]}
    return [
        f"Failed: accuracy under attack on {posts} is {part['accuracy_after']:.1%}, under {least:.1%}."
        for posts, part in parts.items()
        if part and part["posts"] and part["accuracy_after"] < least
    ]
