"""Training word vectors as whole commands: Ghirbal's, and gensim's with the same settings."""

import gzip
import shutil
from collections.abc import Iterable
from pathlib import Path

from benchmarks.harness import SHARED, Cost, python
from ghirbal.vectors.settings import Settings
from ghirbal.workers import cores

CORPUS = SHARED / "data" / "corpus"
POSTS = (CORPUS / "posts-open.txt.gz", CORPUS / "posts-other.txt.gz")
WIKIPEDIA = CORPUS / "wikipedia.txt.gz"


def unpack(files: Iterable[Path], target: Path) -> Path:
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
    return python(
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
    return python(f"from gensim.models import Word2Vec; Word2Vec(**{arguments!r}).wv.save({str(file)!r})")
