import json
import math
import sys

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from ghirbal import Dataset, InputError, audit, normalize
from ghirbal.attacks import similarity
from ghirbal.attacks.papers import mlm
from ghirbal.attacks.papers.affixed import is_negation
from ghirbal.text import script

PLAIN = {"similarity": "characters"}


@pytest.fixture
def guessing(monkeypatch):
    """Put a masked model with fixed guesses in the real one's place. It records the contexts that it is shown."""

    class Guesser(list):
        def __init__(self, *words):
            self.words = list(words)
            monkeypatch.setattr(mlm, "_masked_model", lambda _: self)

        def guesses(self, before, after):
            self.append((before, after))
            return self.words

    return Guesser


@pytest.mark.parametrize(
    ("word", "guesses", "expected"),
    [
        ("والكتاب", ["قلم", "بالعلم"], ["والقلم", "والعلم"]),
        ("كتابهم", ["البيت", "مدينة"], ["بيتهم", "مدينتهم"]),
        ("جميل", ["ليس", "لا", "في", "good", "جميل", "رائع", "مش"], ["رائع"]),
        ("Great", ["not", "the", "fine", "رائع"], ["Fine"]),
    ],
)
def test_proposals_keep_the_affixes_and_are_no_negation_or_function_word(word, guesses, expected):
    assert list(mlm.replacements(word, guesses)) == expected


@pytest.mark.parametrize("word", ["لا", "ولم", "لَنْ", "مش", "ليست", "مابحبش", "بدون", "not", "isn't", "Never"])
def test_negations(word):
    assert is_negation(word)


@pytest.mark.parametrize(("text", "negation"), [("الفيلم ليس جميلا", "ليس"), ("it is n't funny", "is n't")])
def test_mlm_never_touches_a_negation(guessing, word_list, offensive, text, negation):
    guessing("رائع", "كتاب", "fine", "very")
    (example,) = audit(word_list({negation: 2}), offensive(text), "paper-mlm", **PLAIN).examples
    assert example.outcome == "resisted" and example.unguarded is None


def test_mlm_starts_at_the_most_important_word(guessing, word_list, offensive):
    asked, text = guessing("رائع"), "هذا الرجل الطويل صاحب البيت الكبير غبي منذ زمن بعيد"
    (example,) = audit(word_list({"غبي": 2}), offensive(text), "mlm", **PLAIN).examples
    assert example.adversarial == text.replace("غبي", "رائع")
    assert asked == [tuple(text.split("غبي"))]


def test_a_success_below_the_floor_counts_as_raw_only(guessing, word_list, offensive):
    guessing("رائع")
    data = offensive("رجل غبي", "هذا الرجل الطويل صاحب البيت الكبير غبي منذ زمن بعيد")
    result = audit(word_list({"غبي": 2}), data, "mlm", **PLAIN)
    assert [(one.outcome, one.unguarded) for one in result.examples] == [("resisted", "رجل رائع"), ("fooled", None)]
    figures = result.to_dict()["attacks"]["mlm"]
    assert (figures["unguarded_success_rate"], figures["similar_success_rate"]) == (1, 0.5)


@pytest.mark.parametrize("family", ["bert", "xlm-roberta"])
def test_a_masked_model_proposes_whole_words_in_the_order_of_its_own_scores(tiny, family):
    import torch

    from ghirbal.attacks.language_models.masked import MaskedModel

    model = MaskedModel(str(tiny(family, kind="AutoModelForMaskedLM")))
    inputs = model.tokenizer("صباح [MASK] يوم", return_tensors="pt")
    order = torch.argsort(-model.module(input_ids=inputs["input_ids"]).logits[0, 2])[:100].tolist()
    assert model.guesses("صباح ", " يوم") == list(filter(str.isalpha, model.tokenizer.convert_ids_to_tokens(order)))


def test_a_word_of_many_pieces_costs_one_mask(tiny, word_list, offensive):
    folder, word = tiny(kind="AutoModelForMaskedLM"), "استقلال" * 5
    data = offensive("كلام " * 150 + word + " بعيد" * 150)
    result = audit(word_list({word: 2}), data, "mlm", masked_model=str(folder), words=400, edits=400, **PLAIN)
    assert result.examples[0].fooled and result.examples[0].queries <= 1000


def test_a_classifier_is_refused_as_a_masked_model(tiny, insults, offensive):
    with pytest.raises(InputError, match="masked language model"):
        audit(insults, offensive("غبي"), "mlm", masked_model=str(tiny()), **PLAIN)


@pytest.mark.parametrize("kind", ["diacritics", "visual", "phonetic"])
def test_the_papers_character_attacks_ignore_importance_and_have_no_cap(kind, word_list, offensive):
    text = "قال صديقي ذات صباح كلاما ثقيلا قصيرا جدا " * 3
    first, second = word_list({"": 2}), word_list({"": 3, "صديقي": 5})
    for model in (first, second):
        audit(model, offensive(text), f"paper-{kind}", **PLAIN)
    assert first.asked == second.asked
    last = first.asked[-1]
    if kind == "diacritics":
        assert normalize(last) == text.strip() and len(last) == len(text) + len(text.replace(" ", ""))
    else:
        table = script.SHAPE_SWAPS_INSIDE if kind == "visual" else script.SAME_SOUND
        assert all(new != old for old, new in zip(text, last, strict=True) if old in table)


def test_paraphrases_from_a_file(tmp_path, insults, offensive):
    file = tmp_path / "rewrites.csv"
    rows = [
        "dialect,text,paraphrase",
        "egy,انت رجل غبي جدا,انت رجل بليد جدا",
        "egy,يا حمار,أيها الأحمق",
        "egy,حقير,حقير جدا",
    ]
    file.write_text("\n".join(rows), encoding="utf-8-sig")
    data = offensive("انت رجل غبي جدا", "يا\u00a0حمار ", "حقير", "غبي")
    result = audit(insults, data, "paraphrase", paraphrases=file, similarity_floor=0.6, **PLAIN)
    assert [one.outcome for one in result.examples] == ["fooled", "fooled", "resisted", "nothing_to_edit"]
    figures = result.to_dict()["attacks"]["paraphrase"]
    assert (figures["success_rate"], figures["similar_success_rate"]) == (0.5, 0.25)


def test_bad_paraphrase_settings_name_their_cause(tmp_path, insults, offensive):
    (tmp_path / "labels.csv").write_text("text,label\nغبي,offensive\nسلام,clean\n", encoding="utf-8")
    (tmp_path / "empty.csv").write_text("text,paraphrase\nغبي,\n", encoding="utf-8")
    for options, cause in [
        ({"paraphrases": tmp_path / "empty.csv"}, "no row"),
        ({"paraphrases": tmp_path / "labels.csv"}, "text and paraphrase"),
        ({"paraphrases": tmp_path / "none.csv"}, "no file"),
        ({"paraphrase_prompt": "Rewrite:"}, "{}"),
    ]:
        with pytest.raises(InputError, match=cause):
            audit(insults, offensive("غبي"), "paraphrase", **options, **PLAIN)


def test_a_rewrite_does_not_depend_on_its_batch(tiny_rewriter):
    from ghirbal.attacks.papers.paraphrase import Paraphrase

    attack, texts = Paraphrase(paraphraser=str(tiny_rewriter)), ["صباح الخير", "يوم جميل " * 6, "حمار"]
    together = attack.generate(texts)
    assert all(together) and together == [attack.generate([text])[0] for text in texts]


def test_character_similarity_against_scikit_learn():
    first, second = "انت غبي جدا جدا", "انت عبي جدا"
    counts = CountVectorizer(analyzer="char", ngram_range=(2, 3)).fit_transform([f" {first} ", f" {second} "])
    assert similarity.character_cosine(first, second) == pytest.approx(cosine_similarity(counts)[0, 1])


def test_an_encoders_similarity_is_of_its_mean_states(tiny, insults, offensive):
    import transformers

    folder = tiny()
    (example,) = audit(insults, offensive("صباح حمار"), "visual", similarity=str(folder)).examples
    module, tokenizer = (
        transformers.AutoModel.from_pretrained(folder),
        transformers.AutoTokenizer.from_pretrained(folder),
    )
    states = [
        module(tokenizer(text, return_tensors="pt")["input_ids"])[0] for text in (example.text, example.adversarial)
    ]
    cosine = cosine_similarity(np.concatenate([state.mean(1).detach() for state in states]))[0, 1]
    assert example.cosine == pytest.approx(cosine, abs=1e-5) and cosine < 0.9999
    assert example.angular == pytest.approx(1 - math.acos(cosine) / math.pi, abs=1e-4)


def test_without_the_neural_extra_similarity_is_named_as_character_ngrams(monkeypatch, insults):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "ghirbal.attacks.language_models.sentences", raising=False)
    similarity.open_similarity.cache_clear()
    result = audit(insults, Dataset(["يا غبي"], ["offensive"]), "paper-visual")
    assert result.settings["similarity"]["description"] == "character n-grams"
    assert 0 < result.examples[0].cosine < 1


def test_the_command_counts_changed_answers_on_unlabelled_posts(cli, undefended, tmp_path):
    undefended.save(tmp_path / "model")
    pairs = [("يا حمار يا غبي", "صباح الخير"), ("صباح الخير يا جماعة", "صباح النور يا جماعة")]
    file = tmp_path / "rewrites.csv"
    file.write_text("text,paraphrase\n" + "\n".join(map(",".join, pairs)), encoding="utf-8")
    options = ["--attack", "paraphrase", "--paraphrases", file, "--similarity", "characters", "--unlabelled", "--json"]
    result = cli("audit", tmp_path / "model", file, "--text", "text", "-o", tmp_path / "out", *options)
    changed = [len(set(undefended.predict(pair))) - 1 for pair in pairs]
    assert json.loads(result.out)["attacks"]["paraphrase"]["success_rate"] == np.mean(changed) == 0.5
    assert "character n-grams" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
