"""Reading a rules file. Each fault is reported with its line."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any

from ghirbal.errors import InputError
from ghirbal.files import StrPath
from ghirbal.models.rules.finder import MOST_WORDS
from ghirbal.models.rules.matches import ACTIONS, ALLOW
from ghirbal.models.rules.ordinary import plain
from ghirbal.models.rules.rules import CategoryRule, Rules
from ghirbal.text.matching.words import LONGEST_STRETCH

_KEYS = ("block", "review", "allow", "categories")
_LARGEST_FILE = 20_000_000
# `tomllib` keeps no places, so these are the keys and values of a file that it has accepted.
_TOKEN = re.compile(r"""#.*|"{3}(?:\\[\s\S]|[^\\])*?"{3,5}|'{3}[\s\S]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|[\w+-]+""")
_LINKS = re.compile(r"(?i)https?://|www\.|(?<![a-z0-9])@[a-z0-9_]")


def read_rules(path: StrPath) -> Rules:
    """The `block`, `review` and `allow` lists and the `categories` table of a TOML file."""
    file = Path(path).expanduser()
    if not file.is_file():
        raise InputError(f"There is no rules file at {path}.")
    if file.stat().st_size > _LARGEST_FILE:
        raise InputError(f"{path} is over {_LARGEST_FILE // 1_000_000} MB, which is too large for a rules file.")
    try:
        text = file.read_text(encoding="utf-8-sig")
        return _File(str(path), text, tomllib.loads(text)).rules()
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not in UTF-8, as TOML must be. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}: this is not TOML ({error.msg}). "
            'A list is written once, with straight quotes and Latin commas: block = ["word", "a phrase"].'
        ) from error


@dataclass
class _File:
    name: str
    text: str
    content: dict[str, Any]

    def rules(self) -> Rules:
        self._check_keys(self.content, _KEYS)
        lists = {action: self._entries(action) for action in self.content if action in ACTIONS}
        return Rules(**self._distinct(lists), categories=tuple(self._categories()))

    def _entries(self, action: str) -> list[str]:
        entries = self.content[action]
        if not isinstance(entries, list):
            raise self._fault(f'{action} must be a list, as in {action} = ["word", "a phrase"].', action)
        for entry in entries:
            if not isinstance(entry, str):
                raise self._fault(f"{action} has {entry!r}, which is not text. Put it in quotes.", action, str(entry))
        return entries

    def _distinct(self, lists: dict[str, list[str]]) -> dict[str, tuple[str, ...]]:
        """Spellings of one entry count once, and must all be in one list."""
        seen: dict[str, tuple[str, str]] = {}
        for action, entries in lists.items():
            for entry, words in zip(entries, plain(entries), strict=True):
                if problem := _problem(entry, words):
                    raise self._fault(f"{entry!r:.80} {problem}", action, entry)
                other, spelling = seen.setdefault(words, (action, entry))
                if other != action:
                    where = f"{spelling!r} is in {other} at line {self._line(other, spelling)}"
                    raise self._fault(f"{entry!r} is in {action}, but {where}. Keep one of them.", action, entry)
        return {action: tuple(entry for owner, entry in seen.values() if owner == action) for action in lists}

    def _categories(self) -> Iterator[CategoryRule]:
        table = self.content.get("categories", {})
        if not isinstance(table, dict):
            raise self._fault(
                'categories must be a table: [categories], then lines such as spam = "block".', "categories"
            )
        for name, rule in table.items():
            at = ("categories", name)
            if name in ACTIONS and isinstance(rule, list):
                raise self._fault(f"the list {name} stands under [categories]. Move it above that line.", *at)
            rule = rule if isinstance(rule, dict) else {"action": rule}
            self._check_keys(rule, ("action", "budget"), *at)
            action, budget = rule.get("action"), rule.get("budget")
            if action not in ACTIONS:
                raise self._fault(f'the action for {name} must be "block", "review" or "allow".', *at, str(action))
            if budget is not None and (type(budget) not in (int, float) or not 0 <= budget < 1):
                raise self._fault("a budget is a share from 0 up to 1, such as 0.01 for 1%.", *at, "budget")
            if budget is not None and action == ALLOW:
                raise self._fault(f"{name} is allowed, so it has no budget to keep.", *at, "budget")
            yield CategoryRule(name, action, budget, self._place(*at))

    def _check_keys(self, table: dict[str, Any], known: tuple[str, ...], *at: str) -> None:
        for key in table:
            if key in ACTIONS and at:
                raise self._fault(
                    f"the list {key} stands in the table of {at[-1]}. Move it above all tables.", *at, key
                )
            if key not in known:
                close = get_close_matches(key.lower(), known, 1)
                advice = f"Did you mean {close[0]}?" if close else f"The keys are: {', '.join(known)}."
                raise self._fault(f"there is no key {key!r}. {advice}", *at, key)

    def _fault(self, message: str, *path: str) -> InputError:
        return InputError(f"{self._place(*path)}: {message}")

    def _place(self, *path: str) -> str:
        return f"{self.name}, line {self._line(*path)}"

    def _line(self, *path: str) -> int:
        """Where the last of these keys and values stands, each after the one before."""
        tokens, place = iter(self._tokens), 0
        for wanted in path:
            place = next((start for start, token in tokens if token == wanted), place)
        return self.text.count("\n", 0, place) + 1

    @cached_property
    def _tokens(self) -> list[tuple[int, str]]:
        found = (token for token in _TOKEN.finditer(self.text) if token[0][0] != "#")
        return [(one.start(), tomllib.loads(f"v={one[0]}")["v"] if one[0][0] in "\"'" else one[0]) for one in found]


def _problem(entry: str, words: str) -> str | None:
    """Why an entry could never fire as its writer means."""
    if not words or _LINKS.search(entry):
        return "is not a word, a phrase or an emoji. Links, handles and punctuation cannot be listed."
    if "*" in entry:
        return "has a star, but entries are not patterns. Write the plain word: its forms and disguises are found."
    if re.search("[,،]", entry):
        return "has a comma. Give each entry its own quotes, or write the phrase without the comma."
    if words.count(" ") >= MOST_WORDS or len(words.replace(" ", "")) > LONGEST_STRETCH - 8:
        return f"is too long. An entry has up to {MOST_WORDS} words and {LONGEST_STRETCH - 8} letters."
    return None
