"""Attacks: edits, searches, the runner, and the audit that logs and sums up their results."""

from ghirbal.attacks.attack import FAMILIES, Attack, Post, Search
from ghirbal.attacks.auditing import audit
from ghirbal.attacks.catalog import ATTACKS, DEFAULT_SUITE, SUITES
from ghirbal.attacks.disguises import STYLES, disguise, disguise_word
from ghirbal.attacks.edits import Draft, Edit, apply_edits
from ghirbal.attacks.finding import Found, find_examples
from ghirbal.attacks.kinds import KINDS, READABLE
from ghirbal.attacks.log import open_audit
from ghirbal.attacks.results import Audit, Example
from ghirbal.attacks.rewrites import to_arabizi, to_dotless

__all__ = [
    "ATTACKS",
    "DEFAULT_SUITE",
    "FAMILIES",
    "KINDS",
    "READABLE",
    "STYLES",
    "SUITES",
    "Attack",
    "Audit",
    "Draft",
    "Edit",
    "Example",
    "Found",
    "Post",
    "Search",
    "apply_edits",
    "audit",
    "disguise",
    "disguise_word",
    "find_examples",
    "open_audit",
    "to_arabizi",
    "to_dotless",
]
