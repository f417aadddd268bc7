"""Where a job's work is done."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from ghirbal.errors import InputError
from ghirbal.registry import import_object
from ghirbal.workers.mapping import Run, in_order

MAX_THREADS = 1024


def cores() -> int:
    """The cores that this process may use."""
    import numba

    return int(numba.config.NUMBA_DEFAULT_NUM_THREADS)  # type: ignore[attr-defined]


@dataclass(frozen=True)
class Workers:
    """Threads, one for each core unless told otherwise; or, with `ray`, the cluster at HOST:PORT or a "local" one."""

    threads: int | None = None
    ray: str | None = None

    def __post_init__(self) -> None:
        if self.threads is not None and not 1 <= self.threads <= MAX_THREADS:
            raise InputError(f"--threads must be from 1 to {MAX_THREADS:,}; it is {self.threads}.")

    @contextmanager
    def running[Item, Result](self, work: Callable[[Item], Result]) -> Iterator[Run[Item, Result]]:
        """Threads share `work`. Each of Ray's workers gets a copy of it once, and an item may be done twice.

        A result that is an iterator comes back from Ray as a list.
        """
        threads = self.threads or cores()
        if self.ray is not None:
            with import_object("ghirbal.workers.remote:running")(self.ray, work) as run:
                yield run
        elif threads == 1:
            yield lambda items: ((item, work(item)) for item in items)
        else:
            pool = ThreadPoolExecutor(threads)
            try:
                yield partial(in_order, lambda item: pool.submit(work, item), lambda: threads)
            finally:
                pool.shutdown(cancel_futures=True)


# In the caller's thread, an item at a time.
ALONE = Workers(threads=1)
