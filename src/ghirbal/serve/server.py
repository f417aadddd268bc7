"""The service's first process, which also watches the model's files and the other workers."""

from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from ghirbal.progress import log
from ghirbal.serve.access import read_key
from ghirbal.serve.classifier import ModelAddress
from ghirbal.serve.limits import Limits
from ghirbal.serve.listening import HttpServer, bound, repeating, url_of
from ghirbal.serve.metrics import Metrics, share_metrics
from ghirbal.serve.reloading import Reloader
from ghirbal.serve.replicas import Replica, switch_together
from ghirbal.serve.service import Service
from ghirbal.serve.snapshots import Snapshots

_LOOK_SECONDS, _TOUCH_SECONDS = 0.5, 3_600


def serve(source: ModelAddress, host: str, port: int, key_file: Path | None, limits: Limits, workers: int = 1) -> None:
    """Serve until SIGTERM or SIGINT. Connections wait until the model is ready."""
    key = read_key(key_file)
    with ExitStack() as stack:
        listener = stack.enter_context(bound(host, port, key is not None))
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="ghirbal-serve-", ignore_cleanup_errors=True)))
        snapshots = Snapshots(source, folder, limits)
        if workers > 1:
            share_metrics(folder / "metrics")
        stamp = snapshots.stamp()
        service = stack.enter_context(closing(Service(snapshots.open(), limits, Metrics())))
        server, reloader = HttpServer(service, key), Reloader(service, snapshots, stamp)
        replicas = [stack.enter_context(closing(Replica(listener, key, service))) for _ in range(workers - 1)]
        for replica in replicas:
            replica.wait()

        def watch() -> None:
            if not server.should_exit and (classifier := reloader.look()):
                switch_together(service, replicas, classifier)
                service.metrics.reloaded("taken")
                log.info(f"Took up model {classifier.version}")
            for replica in replicas:
                if server.should_exit:
                    replica.stop()
                else:
                    replica.keep_alive()
            if replicas:
                service.update_gauges()

        log.info(f"Serving model {service.classifier.version} at {url_of(listener)}")
        with repeating(watch, _LOOK_SECONDS), repeating(snapshots.touch, _TOUCH_SECONDS):
            server.run([listener])
