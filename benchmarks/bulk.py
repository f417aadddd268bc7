"""`predict` and `clean` as whole commands on 1 and 10 million posts, beside pandas loops; and the same on Ray."""

import csv
import filecmp
import subprocess
import sys
import time
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import ghirbal
from benchmarks._peers import FastText
from benchmarks.harness import GHIRBAL, SHARED, Cost, Figure, python, task
from ghirbal.data import stream_texts

MILLION = 1_000_000

PREPARE = """
import sys, pathlib, tempfile
from ghirbal.vectors.encoding import Posts, encode_corpus
from ghirbal.workers import Workers
with tempfile.TemporaryDirectory() as folder:
    encode_corpus(Posts(sys.argv[1:2]), 5, pathlib.Path(folder), Workers(None, *sys.argv[2:]))
"""
PANDAS = """
import sys, pandas
{setup}
for number, chunk in enumerate(pandas.read_csv(sys.argv[1], chunksize=20_000, na_filter=False)):
    {work}
    chunk.to_csv(sys.argv[2], mode="a" if number else "w", header=not number, index=False)
"""
FASTTEXT = PANDAS.format(
    setup="import fasttext; model = fasttext.load_model(sys.argv[3])",
    work="""labels, scores = model.predict([text.replace("\\n", " ") for text in chunk.text])
    chunk["label"], chunk["p"] = [label for (label,) in labels], [score for (score,) in scores]""",
)
ARCLEAN = PANDAS.format(
    setup="from camel_tools.utils.charmap import CharMapper; arclean = CharMapper.builtin_mapper('arclean')",
    work="chunk['cleaned'] = chunk.text.map(arclean)",
)


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as name:
        prepare(folder := Path(name))
        for part in (one_million, ten_million, killed, on_ray):
            yield from part(folder)


def prepare(folder: Path) -> None:
    """Real posts, repeated with each round's number after them so that no two are the same."""
    train = task("osact4", "train")
    ghirbal.train(train).save(folder / "model")
    FastText(train).model.save_model(str(folder / "fasttext.bin"))
    corpus = stream_texts(SHARED / "data/corpus/posts-other.txt.gz")
    posts = list(dict.fromkeys(post for batch in corpus for post in batch))
    for name, count in {"few": 10_000, "1": MILLION, "10": 10 * MILLION}.items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            file.write("id,text\r\n")
            rows = enumerate(islice(cycle(posts), count))
            csv.writer(file).writerows((row, f"{post} {row // len(posts)}") for row, post in rows)
    for command in ("predict", "clean"):  # Compiles the kernels.
        ours(folder, command, "few")
    python(PREPARE, folder / "few.csv")


def one_million(folder: Path) -> Iterator[Figure]:
    peers = {"predict": ("fastText", FASTTEXT, "fasttext"), "clean": ("arclean", ARCLEAN, "camel_tools")}
    for command, (name, code, package) in peers.items():
        cost, peer = ours(folder, command, "1"), "not installed"
        if find_spec(package):
            theirs = python(code, folder / "1.csv", folder / "peer.csv", folder / "fasttext.bin")
            peer = f"pandas and {name}: {theirs} ({theirs.seconds / cost.seconds:.1f}x)"
        yield Figure(f"`{command}`, 1 million posts", str(cost), peer, "3x")


def ten_million(folder: Path) -> Iterator[Figure]:
    for command in ("predict", "clean"):
        yield Figure(f"`{command}`, 10 million posts", str(ours(folder, command, "10")), target="the same memory")
        (folder / f"{command}-10.csv").unlink()


def killed(folder: Path) -> Iterator[Figure]:
    whole, output = folder / "predict-1.csv", folder / "resumed.csv"
    command = ("predict", folder / "model", folder / "1.csv", "-o", output)
    with subprocess.Popen([sys.executable, "-c", GHIRBAL, *command]) as job:
        blocks = Path(f"{output}.ghirbal-work", "blocks")
        while job.poll() is None and not (blocks.exists() and blocks.stat().st_size > 0.9 * whole.stat().st_size):
            time.sleep(0.02)
        job.kill()
    assert not output.exists()
    cost = python(GHIRBAL, *command)
    yield Figure("`predict`, 1 million, run again after a kill at 90%", f"{cost}; {sameness(output, whole)}")


def on_ray(folder: Path) -> Iterator[Figure]:
    """The command's own processor time is the part that no cluster can share."""
    start = ours(folder, "clean", "few", "--ray")
    yield Figure("`clean --ray`, 10,000 posts", str(start))
    for command in ("predict", "clean"):
        cost, same = ours(folder, command, "1", "--ray"), sameness(*folder.glob(f"{command}-1*.csv"))
        yield Figure(f"`{command} --ray`, 1 million", f"{cost}; {same}")
    yield Figure("preparing a corpus of 1 million", str(python(PREPARE, folder / "1.csv")))
    yield Figure("the same on Ray", str(python(PREPARE, folder / "1.csv", "local")))


def sameness(first: Path, second: Path) -> str:
    return "the same bytes" if filecmp.cmp(first, second, shallow=False) else "DIFFERENT BYTES"


def ours(folder: Path, command: str, size: str, *options: str) -> Cost:
    model, output = [folder / "model"] * (command == "predict"), folder / f"{command}-{size}{''.join(options)}.csv"
    return python(GHIRBAL, command, *model, folder / f"{size}.csv", "-o", output, *options)
