"""Posts a second on one core, beside fastText, scikit-learn and CAMeL Tools; and the time that commands take."""

import resource
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from random import Random

import ghirbal
from benchmarks._peers import FastText, tfidf_svm
from benchmarks.harness import SHARED, Figure, command, task, timed
from ghirbal.attacks import disguise
from ghirbal.data import stream_texts

POSTS = 100_000


def rate(work, texts):
    """The first call compiles kernels or loads them. Nothing remembers a post or a word between calls."""
    work(["يا 7مار ya kalb"])
    return len(texts) / timed(lambda: work(texts))[1]


def beside(measure, ours, peer, theirs, target=""):
    return Figure(measure, f"{ours:,.0f} ({ours / theirs:.1f}x)", f"{peer} {theirs:,.0f}", target)


def scoring(model, train, posts):
    rng, fasttext = Random(0), FastText(train)
    yield beside("posts scored a second", rate(model.predict, posts), "fastText", rate(fasttext.predict, posts), "2x")
    disguised = [disguise(post, rng, guard=False) for post in posts[: POSTS // 5]]
    ours, theirs = rate(model.predict, disguised), rate(fasttext.predict, disguised)
    yield beside("the same, a fifth of the words disguised", ours, "fastText", theirs)
    ours, theirs = rate(ghirbal.train(train, wary=False).predict, posts), rate(fasttext.predict, posts)
    yield beside("posts scored a second with `wary=false`", ours, "fastText", theirs)
    peer = tfidf_svm(train)
    yield beside(
        "the same, 5,000 posts", *(rate(model.predict, posts[:5000]), "scikit-learn", rate(peer.predict, posts[:5000]))
    )


def normalising(posts):
    if not find_spec("camel_tools"):
        return Figure("posts normalised a second", f"{rate(ghirbal.normalize, posts):,.0f}", "not installed", "3x")
    from camel_tools.utils.charmap import CharMapper

    arclean = CharMapper.builtin_mapper("arclean")
    theirs = rate(lambda texts: [arclean(text) for text in texts], posts)
    return beside("posts normalised a second", rate(ghirbal.normalize, posts), "arclean", theirs, "3x")


def commands(model):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        data = SHARED / "data/as-published/OSACT2020-sharedTask-train.txt"
        seconds = command("run", data, "--text", 1, "--label", 2, "-o", folder / "out")
        megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        yield Figure("`run` on the OSACT file", f"{seconds:.0f} s, {megabytes:.0f} MB", "", "180 s, 2 GB")
        model.save(folder / "model")
        (folder / "post.txt").write_text("يا غبي\n", encoding="utf-8")
        seconds = min(command("predict", folder / "model", folder / "post.txt") for _ in range(3))
        yield Figure("`predict` on one post, new process", f"{seconds:.2f} s", "", "1 s")
        for line, target in (
            (("predict", folder / "model", folder / "post.txt"), "15 s"),
            (("run", "--sample", "-o", folder / "sample"), "60 s"),
        ):
            seconds = command(*line, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=folder))
            yield Figure(f"`{line[0]}` with no kernel compiled yet", f"{seconds:.0f} s", "", target)
        yield Figure("`--help`", f"{min(command('--help') for _ in range(5)):.2f} s", "", "0.3 s")


def run() -> Iterator[Figure]:
    train = task("osact4", "train")
    plain, theirs = timed(lambda: ghirbal.train(train, defended=False))[1], timed(lambda: tfidf_svm(train))[1]
    model, seconds = timed(lambda: ghirbal.train(train))
    yield Figure("training on osact4", f"{seconds:.1f} s ({plain:.1f} s undefended)", f"scikit-learn {theirs:.1f} s")
    yield from commands(model)
    corpus = stream_texts(SHARED / "data/corpus/posts-other.txt.gz")
    posts = list(dict.fromkeys(post for batch in corpus for post in batch))[:POSTS]
    yield from scoring(model, train, posts)
    yield normalising(posts)
