"""The further processes of `--workers`. They share the first one's socket, and serve the model that it serves."""

import multiprocessing
import socket
import threading
from contextlib import closing, suppress
from multiprocessing.connection import Connection

from ghirbal.progress import log
from ghirbal.serve.classifier import Classifier, ModelAddress
from ghirbal.serve.limits import Limits
from ghirbal.serve.listening import HttpServer, repeating
from ghirbal.serve.metrics import Metrics, forget_process
from ghirbal.serve.reloading import giving_way
from ghirbal.serve.service import Service

_GAUGE_SECONDS = 1.0
_SWITCH, _DONE = "switch", "done"


class Replica:
    """It is told a model to open, and then to switch to it, and answers once it has done each."""

    def __init__(self, listener: socket.socket, key: bytes | None, first: Service) -> None:
        self._listener, self._key, self._first = listener, key, first
        self._start()

    def _start(self) -> None:
        context, first = multiprocessing.get_context("spawn"), self._first
        self._pipe, theirs = context.Pipe()
        arguments = (self._listener, first.limits, self._key, first.classifier.source, theirs)
        self._process = context.Process(target=_run, args=arguments)
        self._process.start()
        theirs.close()

    def tell(self, message: ModelAddress | str) -> None:
        # A replica that has died is started again with the new model.
        with suppress(OSError):
            self._pipe.send(message)

    def wait(self) -> None:
        with suppress(EOFError, OSError):
            self._pipe.recv()

    def keep_alive(self) -> None:
        if self._process.pid and not self._process.is_alive():
            log.error("A worker stopped. Starting another.")
            forget_process(self._process.pid)
            self._start()
            self.wait()

    def stop(self) -> None:
        """It answers what it has accepted, and ends."""
        self._pipe.close()

    def close(self) -> None:
        self.stop()
        self._process.join()


def switch_together(first: Service, replicas: list[Replica], classifier: Classifier) -> None:
    """No worker switches until all can, so that a client does not meet two models by turns."""
    for message in (classifier.source, _SWITCH):
        for replica in replicas:
            replica.tell(message)
        for replica in replicas:
            replica.wait()
    first.take_up(classifier)


def _run(listener: socket.socket, limits: Limits, key: bytes | None, address: ModelAddress, pipe: Connection) -> None:
    with (
        suppress(KeyboardInterrupt, ConnectionError),
        closing(Service(Classifier(address, limits), limits, Metrics())) as service,
    ):
        server = HttpServer(service, key)
        pipe.send(_DONE)
        threading.Thread(target=_obey, args=(pipe, service, server), daemon=True).start()
        with repeating(service.update_gauges, _GAUGE_SECONDS):
            server.run([listener])


def _obey(pipe: Connection, service: Service, server: HttpServer) -> None:
    """The pipe closes when the first process stops or dies. A replica that cannot open a model is replaced."""
    try:
        with suppress(EOFError, ConnectionError):
            while address := pipe.recv():
                with giving_way():
                    classifier = Classifier(address, service.limits)
                pipe.send(_DONE)
                pipe.recv()
                service.take_up(classifier)
                pipe.send(_DONE)
    finally:
        server.should_exit = True
