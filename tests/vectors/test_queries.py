import json
import shutil

import numpy as np
import pytest

from ghirbal.attacks.papers.word_swaps import nearest_words
from ghirbal.errors import InputError
from ghirbal.text.packed import pack
from ghirbal.vectors import Vectors, nearest, quality, word_lists


def in_gensim(gensim, vectors):
    peer = gensim.models.KeyedVectors(vectors.dim)
    peer.add_vectors(vectors.words, np.array(vectors.matrix))
    return peer


@pytest.mark.parametrize("spread", [1, 0.02])
@pytest.mark.parametrize("count", [1, 10, 5000])
def test_neighbours_and_analogies_are_exact(gensim, made_up, monkeypatch, count, spread):
    monkeypatch.setattr(nearest, "_ROWS_A_THREAD", 1000)
    vectors = made_up([f"w{row}" for row in range(3000)], dim=37)
    # Rows that differ by about one step of the 8-bit copy are the hard case.
    vectors.matrix[:] = vectors.matrix * spread + (spread < 1)
    peer = in_gensim(gensim, vectors)
    for ours, theirs in [
        (vectors.similar("w7", count), peer.most_similar("w7", topn=count)),
        (vectors.analogy("w1", "w2", "w3", count), peer.most_similar(["w2", "w3"], ["w1"], topn=count)),
    ]:
        assert [near.similarity for near in ours] == pytest.approx([cosine for _, cosine in theirs], abs=1e-6)
        assert ours[0].word == theirs[0][0]
    assert vectors.similarity("w1", "w2") == pytest.approx(peer.similarity("w1", "w2"), abs=1e-6)


def test_a_query_is_cleaned_as_the_corpus_was(folder, made_up):
    vectors = Vectors.load(folder)
    assert not vectors.matrix.flags.writeable
    assert vectors.similar("مَطعممممم") == vectors.similar("#مطعم") == vectors.similar("مطعم")
    assert vectors.similar("⚽⚽") == vectors.similar("⚽")
    phrases = made_up(["في", "ابو", "ابو_ظبي"], "aravec", phrases=True)
    assert phrases.vocabulary.find("أبو ظبى") == 2
    rows, offsets = phrases.vocabulary.encode(pack(["فى مدينة أبو ظبي", "", "ابو، ظبي"]))
    assert (rows.tolist(), offsets.tolist()) == ([0, 2, 1], [0, 2, 2, 3])


def test_commands(cli, folder, topics):
    listed = json.loads(cli("vectors", "similar", folder, "قمر", "-n", 3, "--json").out)
    assert len(listed) == 3
    assert {near["word"] for near in listed} < set(topics["sky"])
    cosine = cli("vectors", "similarity", folder, "قمر", listed[0]["word"]).out
    assert float(cosine) == pytest.approx(listed[0]["similarity"], abs=1e-3)
    unknown = cli("vectors", "similar", folder, "مبارات")
    assert unknown.code == 2
    assert "Did you mean: مباراة" in unknown.err


@pytest.mark.parametrize("name", ["vectors.npy", "codes.npy", "words.txt", "vectors.json"])
def test_damage_is_named(folder, tmp_path, name):
    path = shutil.copytree(folder, tmp_path / "set") / name
    path.write_bytes(b"x" * path.stat().st_size)
    with pytest.raises(InputError, match="damaged"):
        Vectors.load(path.parent)


def test_scores_agree_with_gensim(gensim, made_up, tmp_path):
    random, vectors = np.random.default_rng(0), made_up([f"w{row}" for row in range(12)], dim=4)
    rows = [[f"w{row}" for row in random.permutation(13)[:4]] for _ in range(300)]
    pairs, analogies, peer = tmp_path / "pairs.tsv", tmp_path / "analogies.txt", in_gensim(gensim, vectors)
    pairs.write_text("".join(f"{a}\t{b}\t{random.integers(10)}\n" for a, b, _, _ in rows))
    analogies.write_text(": all\n" + "\n".join(map(" ".join, rows)))
    similarity = quality.word_similarity(vectors, word_lists.similarity_pairs(pairs))
    _, spearman, unknown_percent = peer.evaluate_word_pairs(pairs)
    assert similarity.value == pytest.approx(spearman.statistic, abs=1e-3)
    assert 1 - similarity.known / similarity.asked == pytest.approx(unknown_percent / 100)
    accuracy = quality.analogy_accuracy(vectors, word_lists.analogies(analogies))
    assert accuracy.value == pytest.approx(peer.evaluate_word_analogies(analogies)[0])


def test_evaluate_sets_side_by_side(cli, folder, made_up, topics, tmp_path):
    other, data = tmp_path / "<b>random", tmp_path / "data.txt"
    made_up([*Vectors.load(folder).words, "<script>"], dim=20).save(other)
    data.write_text("خبز خبز قمر مجهول", encoding="utf-8")
    groups = [f"--group={kind}={'، '.join(words)},<script>" for kind, words in topics.items()]
    result = cli("vectors", "evaluate", folder, other, "--data", data, "--word", "🍕", *groups, "-o", tmp_path / "out")
    assert result.code == 0
    trained, random = json.loads((tmp_path / "out" / "report.json").read_bytes())["sets"]
    assert (trained["words"], trained["emoji"], trained["coverage"]) == (24, 3, {"tokens": 3 / 4, "distinct": 2 / 3})
    assert set(trained["neighbours"]["🍕"]) < set(topics["food"])
    assert trained["similarity"]["value"] is None
    assert trained["maps"]["Your words"]["silhouette"]["value"] > 0.8
    assert random["maps"]["Your words"]["silhouette"]["value"] < 0.1
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert page.count(">مباراة</text>") == 2
    assert "<script>" not in page
    assert "<b>random" not in page


def test_plot_says_when_a_set_knows_too_few_words(cli, folder, tmp_path):
    assert cli("vectors", "plot", folder, "-o", tmp_path).code == 0
    assert "knows too few" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_word_swaps_are_other_words_nearby(made_up):
    vectors = made_up(["مدرسة", "مدرسه", "😂", "حسابشخصي", "معهد_ديني", "بعيد"], "arab2vec")
    vectors.matrix[1:5], vectors.matrix[5] = vectors.matrix[0], -vectors.matrix[0]
    assert nearest_words(vectors, "مَدرسة") == ["معهد ديني"]
    assert nearest_words(vectors, "مجهول") == []
