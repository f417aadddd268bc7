"""Taking up a changed model or rules file while requests go on."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ghirbal.errors import InputError
from ghirbal.progress import log
from ghirbal.serve.classifier import Classifier
from ghirbal.serve.service import Service
from ghirbal.serve.snapshots import Snapshots, Stamp

_SWITCH_SECONDS = 0.0002


@contextmanager
def giving_way() -> Iterator[None]:
    """While a model loads, each step of a request would otherwise wait 5 ms for the interpreter's lock."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


class Reloader:
    """`stamp` is that of the files from which the service's model came."""

    def __init__(self, service: Service, snapshots: Snapshots, stamp: Stamp) -> None:
        self._service, self._snapshots = service, snapshots
        self._tried = self._seen = stamp

    def look(self) -> Classifier | None:
        """Any new model. Files are opened once they are the same at two looks, so that none is still being written."""
        before, self._seen = self._seen, self._snapshots.stamp()
        if self._seen != before or self._seen == self._tried:
            return None
        self._tried = self._seen
        try:
            with giving_way():
                return self._snapshots.open()
        except Exception as error:
            cause = str(error) if isinstance(error, InputError | OSError) else type(error).__name__
            log.error(f"The changed files are refused, and model {self._service.classifier.version} goes on: {cause}")
            self._service.metrics.reloaded("refused")
            return None
