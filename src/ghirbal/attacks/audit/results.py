"""What an audit found, as plain data."""

from dataclasses import dataclass
from typing import Any

from ghirbal.attacks.audit.example import Example
from ghirbal.attacks.audit.summary import summarise


@dataclass(frozen=True, repr=False)
class Audit:
    """`settings` has the `suite`, the `attacks` with their options, the `classes` and the `harmful` ones."""

    settings: dict[str, Any]
    examples: list[Example]

    def to_dict(self) -> dict[str, Any]:
        """The summary, without the examples."""
        return summarise(self.settings, self.examples)

    def __repr__(self) -> str:
        posts = len({example.id for example in self.examples})
        return f"<Audit of {posts:,} posts by {', '.join(self.settings['attacks'])}>"
