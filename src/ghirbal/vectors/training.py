"""From files of posts to saved vectors. A run that stopped resumes when it is asked for again."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from ghirbal.data.datasets.public import located
from ghirbal.data.formats.folders import files_in
from ghirbal.data.formats.streams import open_file
from ghirbal.errors import InputError
from ghirbal.files import StrPath, digest
from ghirbal.progress import log
from ghirbal.vectors import corpus as encoded
from ghirbal.vectors.corpus import Corpus, frequent
from ghirbal.vectors.encoding import Posts, encode_corpus
from ghirbal.vectors.phrases import join_phrases
from ghirbal.vectors.settings import Settings, paper_variants
from ghirbal.vectors.trainer import Trainer
from ghirbal.vectors.vectors import FORMAT, Vectors
from ghirbal.vectors.vocabulary import Vocabulary
from ghirbal.workers import Workers, cores


def train_vectors(
    posts: Posts, output: StrPath, threads: int | None = None, *, ray: str | None = None, **settings: Any
) -> Vectors:
    """Train and save word vectors.

    Args:
        posts: The files of posts, and how to clean them.
        output: The folder to save them in.
        threads: How many threads work. By default there is one for each core.
        ray: A Ray cluster that prepares the corpus. Training itself stays on this machine.
        **settings: Fields of `Settings`, such as `dim`.
    """
    with _work_folder(output) as work:
        _train_all(posts, {Path(output): Settings(**settings)}, Workers(threads, ray), work)
    return Vectors.load(output)


def train_paper_variants(
    posts: Posts, output: StrPath, threads: int | None = None, *, ray: str | None = None, **changes: Any
) -> dict[Path, Vectors]:
    """Train Arab2Vec's nine models, reading the posts once.

    Args:
        posts: The files of posts, and how to clean them.
        output: The folder that gets a subfolder for each model.
        threads: How many threads work. By default there is one for each core.
        ray: A Ray cluster that prepares the corpus. Training itself stays on this machine.
        **changes: Fields of `Settings` that replace the paper's.
    """
    models = {Path(output, name): settings for name, settings in paper_variants(**changes).items()}
    with _work_folder(output) as work:
        _train_all(posts, models, Workers(threads, ray), work)
    return {target: Vectors.load(target) for target in models}


def _train_all(posts: Posts, models: Mapping[Path, Settings], workers: Workers, work: Path) -> None:
    if not isinstance(posts, Posts):
        raise InputError(f'Expected Posts and got a {type(posts).__name__}. Name the files: Posts(["posts.txt"]).')
    for target in models:
        FORMAT.check_target(target)
    corpora = _prepare(posts, list(models.values()), workers, work)
    for target, settings in models.items():
        corpus = corpora[settings.phrases]
        run = digest([corpus.path.parent.name, settings])
        finished = work / f"finished-{run}"
        if finished.exists() and FORMAT.holds(target) and FORMAT.open(target)["origin"].get("run") == run:
            continue
        trainer = Trainer(corpus, settings)
        log.info(f"Training {len(trainer.words):,} words for {target}.")
        trainer.run(workers.threads or cores(), work / f"checkpoint-{run}")
        used = replace(settings, negative=settings.negatives, learning_rate=settings.first_rate)
        origin = {**asdict(used), **asdict(corpus.tally), "run": run}
        Vectors(Vocabulary(trainer.words, posts.profile, settings.phrases), trainer.vectors, origin).save(target)
        finished.touch()
        shutil.rmtree(work / f"checkpoint-{run}", ignore_errors=True)
        del trainer


def _prepare(posts: Posts, models: list[Settings], workers: Workers, work: Path) -> dict[bool, Corpus]:
    """The corpus without phrases, and with them if a model asks. Every model is checked before any is trained."""
    min_count = min(settings.min_count for settings in models)
    choices = (
        posts.profile.name,
        posts.profile.version,
        posts.text,
        posts.encoding,
        posts.keep_duplicates,
        posts.arabic_only,
    )
    name = digest([list(map(_identity, posts.files)), choices, min_count])
    corpora = {False: _once(work / f"words-{name}", partial(encode_corpus, posts, min_count, workers=workers))}
    if any(settings.phrases for settings in models):
        corpora[True] = _once(work / f"phrases-{name}", partial(join_phrases, corpora[False], min_count))
    for settings in models:
        frequent(corpora[settings.phrases].counts, settings.min_count, corpora[False].tally)
    return corpora


def _once(folder: Path, make: Callable[[Path], Corpus]) -> Corpus:
    if not encoded.FORMAT.holds(folder):
        details: dict[str, Any] = {}
        with encoded.FORMAT.writing(folder, details) as draft:
            details |= make(draft).describe()
    return Corpus.open(folder)


def _identity(file: StrPath) -> object:
    """What tells that a file is as it was. A pipe never is. A wrong path fails here, before the long work."""
    path = Path(file := located(file)[0])
    if file == "-" or path.is_fifo() or path.is_char_device():
        return uuid.uuid4()
    if file and path.is_dir():
        return list(map(_identity, files_in(path)))
    with open_file(file):
        return os.fspath(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns


@contextmanager
def _work_folder(target: StrPath) -> Iterator[Path]:
    """A folder beside the target, which outlives a run only if there is something in it to resume."""
    work = Path(f"{Path(target).resolve()}.ghirbal-work")
    earlier = work.exists()
    try:
        yield work
    except InputError:
        if not earlier and not any(work.glob("finished-*")):
            shutil.rmtree(work, ignore_errors=True)
        raise
    shutil.rmtree(work)
