"""A real Ray cluster of two nodes on loopback. Every job must give what it gives without one."""

import ipaddress
import json
import os
import secrets
import signal
import socket
import tempfile
import time
from contextlib import suppress
from itertools import cycle, islice

import pytest

import ghirbal
from ghirbal import InputError
from ghirbal.workers import Workers

ray = pytest.importorskip("ray")

import psutil  # noqa: E402  (Ray brings its own copy)
from ray.cluster_utils import Cluster  # noqa: E402

from ghirbal.workers.cluster import connected, on_loopback  # noqa: E402


@pytest.fixture(scope="module", autouse=True)
def private_ray():
    """The guard, a token of the tests' own, and a folder with a path short enough for sockets."""
    with on_loopback(), tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
        patch.setenv("RAY_TMPDIR", folder)
        yield


@pytest.fixture(scope="module")
def model(defended, tmp_path_factory):
    defended.save(folder := tmp_path_factory.mktemp("cluster") / "model")
    return folder


@pytest.fixture(scope="module")
def posts(sample_parts, tmp_path_factory):
    """Five batches, with repeats among them."""
    texts = [
        f"{text} w{chr(0x628 + row % 17)}" for row, text in enumerate(islice(cycle(sample_parts[0].texts), 18_000))
    ]
    (path := tmp_path_factory.mktemp("cluster") / "posts.txt").write_text("\n".join(texts), "utf-8")
    return path


def all_on_loopback():
    """Both ends of every socket that the cluster's processes hold."""
    ends = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            ends += (end for found in child.net_connections() for end in (found.laddr, found.raddr) if end)
    return {ipaddress.ip_address(end.ip.removeprefix("::ffff:")).is_loopback for end in ends} == {True}


def wait_until(condition):
    for _ in range(6_000):
        if condition():
            return
        time.sleep(0.01)


@pytest.mark.parametrize("address", ["auto", "ray://localhost:10001", "127.0.0.1", "127.0.0.1:99999"])
def test_only_a_host_and_port_are_taken(cli, posts, address):
    result = cli("clean", posts, "--ray", address)
    assert (result.code, "--ray takes HOST:PORT" in result.err) == (2, True)


def test_an_address_that_does_not_answer_fails_at_once(cli, posts, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = cli("clean", posts, "-o", tmp_path / "out.txt", "--ray", f"127.0.0.1:{closed.getsockname()[1]}")
    assert (result.code, "No Ray cluster answers" in result.err, list(tmp_path.iterdir())) == (2, True, [])


def test_a_private_cluster_stays_on_loopback_and_ends_with_the_job():
    with Workers(ray="local").running(lambda item: (item, os.getpid())) as run:
        [(_, (item, worker))] = run(["item"])
        assert all_on_loopback()
        started = set(ray._private.worker._global_node.all_processes)
    assert item == "item" and worker != os.getpid()
    assert started <= {"gcs_server", "raylet", "log_monitor", "reaper"}
    assert not ray.is_initialized()


class TestTwoNodes:
    @pytest.fixture(scope="class")
    @staticmethod
    def cluster():
        cluster = Cluster(
            initialize_head=True, head_node_args={"include_dashboard": False, "include_log_monitor": False}
        )
        try:
            cluster.add_node()
            # One connection for all the tests, since each new one starts new workers.
            with connected(cluster.address):
                yield cluster
        finally:
            cluster.shutdown()

    def test_both_nodes_work_and_each_worker_loads_the_job_once(self, cluster, tmp_path):
        class Work:
            def __setstate__(self, state):
                self.load = secrets.token_hex()

            def __getstate__(self):
                return True

            def __call__(self, item):
                (tmp_path / str(os.getpid())).touch()
                wait_until(lambda: len(list(tmp_path.iterdir())) > 1)  # Or one worker could do every item.
                return ray.get_runtime_context().get_node_id(), os.getpid(), self.load

        with Workers(ray=cluster.address).running(Work()) as run:
            nodes, workers, loads = map(set, zip(*(result for _, result in run(range(20))), strict=True))
        assert len(nodes) == 2 and len(loads) == len(workers) < 20
        assert all_on_loopback()

    @pytest.mark.parametrize("command", ["predict", "clean"])
    def test_files_are_the_same(self, cli, cluster, model, posts, tmp_path, command):
        given = [command, model, posts] if command == "predict" else [command, posts, "--profile", "defended"]
        assert cli(*given, "-o", tmp_path / "here.csv").code == 0
        assert cli(*given, "-o", tmp_path / "there.csv", "--ray", cluster.address).code == 0
        assert (tmp_path / "there.csv").read_bytes() == (tmp_path / "here.csv").read_bytes()

    def test_workers_read_and_write_a_folders_files(self, cluster, model, posts, tmp_path, monkeypatch):
        (folder := tmp_path / "in").mkdir()
        for number in range(6):
            (folder / f"{number}.txt").write_text("\n".join(posts.read_text("utf-8").splitlines()[number::18]), "utf-8")
        ghirbal.predict_file(model, folder, tmp_path / "here.csv")
        monkeypatch.delattr("ghirbal.bulk.parts.Part.write")  # Here, and not in the workers.
        assert ghirbal.predict_file(model, folder, tmp_path / "there.csv", ray=cluster.address) == 6_000
        assert (tmp_path / "there.csv").read_bytes() == (tmp_path / "here.csv").read_bytes()

    def test_a_transformer_gives_the_same_file(self, cluster, tiny, sample_parts, tmp_path):
        (few := tmp_path / "few.txt").write_text("\n".join(sample_parts[1].texts), "utf-8")
        ghirbal.predict_file(tiny(), few, tmp_path / "here.csv")
        ghirbal.predict_file(tiny(), few, tmp_path / "there.csv", ray=cluster.address)
        assert (tmp_path / "there.csv").read_bytes() == (tmp_path / "here.csv").read_bytes()

    def test_vectors_and_duplicates_are_the_same(self, cli, cluster, posts, tmp_path):
        given = ["vectors", "train", posts, "--dim", 8, "--epochs", 1, "--threads", 1, "--json", "-o"]
        here, there = cli(*given, tmp_path / "here"), cli(*given, tmp_path / "there", "--ray", cluster.address)
        lines = posts.read_text("utf-8").splitlines()
        distinct = {tuple(text.split()) for text in ghirbal.normalize(lines, "arab2vec")}
        assert (
            json.loads(there.out)["duplicates"] == json.loads(here.out)["duplicates"] == len(lines) - len(distinct) > 0
        )
        for name in ("words.txt", "vectors.npy"):
            assert (tmp_path / "there" / name).read_bytes() == (tmp_path / "here" / name).read_bytes()

    def test_audits_are_the_same(self, cluster, defended, sample_parts):
        given = {"attacks": ["adaptive", "visual", "advchar"], "limit": 8, "queries": 200, "explainer_samples": 50}
        here = ghirbal.audit(defended, sample_parts[1], **given)
        assert ghirbal.audit(defended, sample_parts[1], **given, ray=cluster.address).examples == here.examples
        assert any(example.fooled for example in here.examples)

    def test_searches_are_the_same(self, cluster, sample_parts, tmp_path):
        pytest.importorskip("optuna")
        space = {"cost": [-1.0, 0.0001, 1.0], "word_weight": [0.0, 0.5, 20.0]}
        given = {"space": space, "trials": 9, "folds": 3, "defended": False, "sensitivity": False}
        posts = sample_parts[0].take(range(90))
        there = ghirbal.tune(posts, **given, output=tmp_path, ray=cluster.address)
        assert there.to_dict() == ghirbal.tune(posts, **given).to_dict()
        assert {"complete", "failed", "pruned"} == {trial.state for trial in there.trials}
        assert len(list(tmp_path.rglob("*.safetensors"))) >= 3

    def test_failures_in_a_worker_name_their_cause(self, cluster):
        with Workers(ray=cluster.address).running(ghirbal.normalize) as run, pytest.raises(InputError, match="limit"):
            list(run(["a" * 1_000_001]))
        with Workers(ray=cluster.address).running(__import__) as run, pytest.raises(OSError, match="'absent'"):
            list(run(["absent"]))

    @pytest.mark.parametrize("victim", ["worker", "node"])
    def test_a_kill_midway_changes_nothing(self, cluster, posts, tmp_path, victim):
        [second] = cluster.worker_nodes
        node, raylet, note = second.node_id, second.all_processes["raylet"][0].process.pid, tmp_path / "killed"

        class Model:
            """Once it is past the first batches, it dies on the second node with a batch in hand."""

            classes_ = ("short", "long")

            def __init__(self, late):
                self.late = late

            def predict_proba(self, texts):
                if texts[0] in self.late and not note.exists():
                    if ray.get_runtime_context().get_node_id() == node:
                        note.touch()
                        for process in [raylet] * (victim == "node") + [os.getpid()]:
                            os.kill(process, signal.SIGKILL)
                    wait_until(note.exists)
                return [[1 / (2 + len(text)), 1 - 1 / (2 + len(text))] for text in texts]

        ghirbal.predict_file(Model(()), posts, tmp_path / "here.csv")
        late = posts.read_text("utf-8").splitlines()[4 * 1024 :: 1024]
        ghirbal.predict_file(Model(late), posts, tmp_path / "there.csv", ray=cluster.address)
        assert note.exists()
        assert (tmp_path / "there.csv").read_bytes() == (tmp_path / "here.csv").read_bytes()
