"""Attacks, what is needed to write one, and the audit that runs them."""

from ghirbal.attacks.attack import FAMILIES, Attack, Post, Search
from ghirbal.attacks.audit.example import Example
from ghirbal.attacks.audit.examples_to_learn import Found, find_examples
from ghirbal.attacks.audit.log import open_audit
from ghirbal.attacks.audit.results import Audit
from ghirbal.attacks.catalog import ATTACKS, DEFAULT_SUITE, SUITES
from ghirbal.disguises.edits import Draft, Edit, apply_edits
from ghirbal.disguises.kinds import KINDS, READABLE
from ghirbal.disguises.random_disguises import STYLES, disguise, disguise_word
from ghirbal.disguises.rewrites import to_arabizi, to_dotless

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
    "disguise",
    "disguise_word",
    "find_examples",
    "open_audit",
    "to_arabizi",
    "to_dotless",
]
