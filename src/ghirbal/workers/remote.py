"""Work as Ray tasks. Ray runs a task again if its worker or node dies.

Everything crosses as bytes that are pickled here: Ray's own way gives read-only arrays, for which Numba would compile
every kernel again.
"""

import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import ray
from ray import cloudpickle
from ray.exceptions import RayError, RayTaskError

from ghirbal import __version__
from ghirbal.errors import InputError
from ghirbal.progress import log
from ghirbal.workers.cluster import connected
from ghirbal.workers.mapping import Run, in_order

_RETRIES = 5
_NOTICE_SECONDS = 60


@contextmanager
def running[Item, Result](address: str, work: Callable[[Item], Result]) -> Iterator[Run[Item, Result]]:
    try:
        packed = cloudpickle.dumps(work)  # type: ignore[no-untyped-call]
    except (TypeError, AttributeError, pickle.PicklingError) as error:
        raise InputError(f"This job cannot be sent to Ray's workers: {error}. Run it without --ray.") from error
    with connected(address):
        # Inside a list, the reference is not fetched for every task.
        task, shared = ray.remote(max_retries=_RETRIES)(_do), [ray.put(packed)]
        del packed
        yield partial(in_order, lambda item: _Task(task.remote(__version__, shared, pickle.dumps(item))), _cores)


def _cores() -> int:
    """Asked at each item, since a cluster may grow."""
    return max(int(ray.cluster_resources().get("CPU", 0)), 1)


def _do(version: str, shared: list[Any], item: bytes) -> bytes:
    if version != __version__:
        raise InputError(f"A worker has Ghirbal {__version__}, and this machine {version}. Install the same on all.")
    result = _loaded(shared[0])(pickle.loads(item))
    return pickle.dumps(list(result) if isinstance(result, Iterator) else result)


@lru_cache(maxsize=1)
def _loaded(reference: Any) -> Any:
    return pickle.loads(ray.get(reference))


@dataclass(frozen=True)
class _Task:
    reference: Any

    def result(self) -> Any:
        try:
            if not ray.wait([self.reference], timeout=_NOTICE_SECONDS)[0] and "CPU" not in ray.cluster_resources():
                log.warning("The Ray cluster has no cores. Waiting for a node to join it.")
            return pickle.loads(ray.get(self.reference))
        except RayError as error:
            cause = error.cause if isinstance(error, RayTaskError) else error
            # Bad input and bad settings fail as they would here.
            if isinstance(cause, ValueError | TypeError) and not isinstance(cause, RayError):
                raise cause from None
            last_line = str(cause).strip().rpartition("\n")[2]
            raise ConnectionError(f"The Ray cluster failed. {type(cause).__name__}: {last_line}") from error

    def cancel(self) -> None:
        if ray.is_initialized():
            ray.cancel(self.reference)
