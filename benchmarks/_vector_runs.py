"""Training word vectors as whole commands: Ghirbal's, and gensim's with the same settings."""

import gzip
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import SHARED, timed
from ghirbal.vectors.settings import Settings
from ghirbal.workers import cores

CORPUS = SHARED / "data" / "corpus"
POSTS = (CORPUS / "posts-open.txt.gz", CORPUS / "posts-other.txt.gz")
WIKIPEDIA = CORPUS / "wikipedia.txt.gz"


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_megabytes: float


def unpack(files: Iterable[Path], target: Path) -> Path:
    # A child's peak memory counts from this process's, so keep that low.
    with target.open("wb") as out:
        for file in files:
            with gzip.open(file) as content:
                shutil.copyfileobj(content, out)
    return target


def train_ours(corpus: Path, folder: Path, settings: Settings, *options: str) -> Cost:
    names = ("mode", "dim", "window", "min_count", "epochs", "sample")
    given = [f"--{name.replace('_', '-')}={getattr(settings, name)}" for name in names] + [
        f"--learning-rate={settings.first_rate}"
    ]
    return _python(
        "from ghirbal.cli.app import main; main()", "vectors", "train", corpus, "-o", folder, *given, *options
    )


def train_gensim(corpus: Path, file: Path, settings: Settings) -> Cost:
    arguments = {
        "corpus_file": str(corpus),
        "sg": int(settings.mode != "cbow"),
        "hs": int(not settings.negatives),
        "negative": settings.negatives,
        "vector_size": settings.dim,
        "alpha": settings.first_rate,
        "workers": cores(),
    } | {name: getattr(settings, name) for name in ("window", "min_count", "epochs", "sample")}
    return _python(f"from gensim.models import Word2Vec; Word2Vec(**{arguments!r}).wv.save({str(file)!r})")


def _python(code: str, *arguments: object) -> Cost:
    process = subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], stdout=subprocess.DEVNULL)
    (_, status, usage), seconds = timed(lambda: os.wait4(process.pid, 0))
    if status:
        raise subprocess.CalledProcessError(status, process.args)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
