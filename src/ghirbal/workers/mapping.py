"""Keeping a bounded number of items at work, and giving their results in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from typing import Protocol

# Gives each item with its result. Closing the generator drops the work that is left.
type Run[Item, Result] = Callable[[Iterable[Item]], Generator[tuple[Item, Result]]]


class Pending[Result](Protocol):
    def result(self) -> Result: ...

    def cancel(self) -> object: ...


def in_order[Item, Result](
    submit: Callable[[Item], Pending[Result]], workers: Callable[[], int], items: Iterable[Item]
) -> Generator[tuple[Item, Result]]:
    """Each worker has one item in hand and one waiting, so memory does not grow with the items."""
    waiting: deque[tuple[Item, Pending[Result]]] = deque()

    def oldest() -> tuple[Item, Result]:
        item, pending = waiting.popleft()
        return item, pending.result()

    try:
        for item in items:
            waiting.append((item, submit(item)))
            while len(waiting) > 2 * workers():
                yield oldest()
        while waiting:
            yield oldest()
    finally:
        for _, pending in waiting:
            pending.cancel()
