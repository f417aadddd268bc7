import json
import shutil
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ghirbal

TEXTS = ["صباح الخير يا حمار", "بيت", "كتاب جميل جدا"]


@pytest.fixture
def copied(tiny, tmp_path):
    return shutil.copytree(tiny(), tmp_path / "copy")


def add_tokens(folder):
    tokenizer = pytest.importorskip("transformers").AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens([f"added{number}" for number in range(200)])
    tokenizer.save_pretrained(folder)


def change_config(folder, **changes):
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | changes))


def test_a_second_load_needs_no_torch_and_leaves_the_folder_alone(tiny):
    before, expected = sorted(tiny().iterdir()), ghirbal.load(tiny()).predict_proba(TEXTS)
    code = (
        f"import sys, ghirbal; print(ghirbal.load({str(tiny())!r}).predict_proba({TEXTS!a}).tolist());"
        "assert not {'torch', 'transformers'} & set(sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stdout
    assert np.array(json.loads(printed)) == pytest.approx(expected)
    assert sorted(tiny().iterdir()) == before


def test_new_weights_in_the_same_folder_are_not_served_from_the_cache(tiny, copied):
    old = ghirbal.load(copied).predict_proba(TEXTS)
    stale = ghirbal.load(copied)
    shutil.copy(tiny(initializer_range=0.3) / "model.safetensors", copied)
    assert ghirbal.load(copied).predict_proba(TEXTS) != pytest.approx(old, abs=1e-3)
    with pytest.raises(ghirbal.InputError, match="changed or removed"):
        stale.exact().predict(TEXTS)


def test_a_damaged_or_unwritable_cache_changes_nothing(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    expected = ghirbal.load(tiny()).predict_proba(TEXTS)
    for path in tmp_path.rglob("*.safetensors"):
        path.write_bytes(bytes(path.stat().st_size))
    assert ghirbal.load(tiny()).predict_proba(TEXTS) == pytest.approx(expected)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tiny() / "config.json"))
    assert ghirbal.load(tiny()).predict_proba(TEXTS) == pytest.approx(expected)


def test_a_conversion_that_disagrees_is_not_used(tiny, tmp_path, monkeypatch, cli):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr("ghirbal.estimators.transformer.fast.engine._ACTIVATIONS", {"tanh": np.cos, "none": np.cos})
    (tmp_path / "posts.txt").write_text("\n".join(TEXTS), encoding="utf-8")
    usual, exact = (cli("predict", tiny(), tmp_path / "posts.txt", *more) for more in ([], ["--exact"]))
    assert "failed its agreement check" in usual.err
    assert (usual.code, usual.out) == (0, exact.out)


def test_scoring_leaves_torch_its_threads(tiny, request):
    import torch

    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(2)
    ghirbal.load(tiny()).predict(TEXTS)
    assert torch.get_num_threads() == 2


def test_a_single_logit_is_a_sigmoid(tiny):
    model = ghirbal.load(tiny(labels=("toxic",)))
    assert (model.classes_.tolist(), model.harmful_) == (["not toxic", "toxic"], ["toxic"])
    reference = model.estimator.network_.reference
    logit = reference.module(**reference.tokenizer(TEXTS[0], return_tensors="pt")).logits
    assert model.predict_proba(TEXTS)[0, 1] == pytest.approx(logit.sigmoid().item(), abs=0.03)


def test_code_in_a_model_folder_never_runs(copied, tmp_path):
    (copied / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    change_config(copied, model_type="own", auto_map={"AutoConfig": "own.Config"})
    with pytest.raises(ghirbal.InputError, match="never runs"):
        ghirbal.load(copied)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: [path.unlink() for path in folder.glob("tokenizer*")], "tokenizer"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut short"), "Cannot open"),
        (lambda folder: (folder / "model.safetensors").unlink(), "Cannot open"),
        (lambda folder: (folder / "config.json").write_text("{"), "Cannot open"),
        (lambda folder: change_config(folder, num_hidden_layers=3), "do not match"),
        (lambda folder: change_config(folder, problem_type="regression"), "no probabilities"),
        (add_tokens, "they differ"),
    ],
)
def test_a_folder_that_would_give_wrong_answers_is_refused(copied, spoil, message):
    spoil(copied)
    with pytest.raises(ghirbal.InputError, match=message):
        ghirbal.load(copied)


def test_an_encoder_is_not_taken_for_a_classifier(tiny):
    with pytest.raises(ghirbal.InputError, match="Fine-tune it first"):
        ghirbal.load(tiny(kind="AutoModel"))


def test_a_failed_download_names_the_model(monkeypatch, trainer, posts):
    def refuse(name, **_):
        raise ConnectionError("no route")

    monkeypatch.setattr("huggingface_hub.snapshot_download", refuse)
    with pytest.raises(ghirbal.InputError, match=r"Cannot download CAMeL-Lab/bert-base-arabic-camelbert-mix.*no route"):
        trainer(encoder="camelbert").fit(*posts)
    with pytest.raises(ghirbal.InputError, match="no folder"):
        trainer(encoder="./mistyped").fit(*posts)


def test_labels_match_by_name_or_index_and_a_mismatch_shows_both(tiny, tmp_path, cli):
    def evaluate(first, second):
        (tmp_path / "data.csv").write_text(f"text,label\nبيت جميل,{first}\nيا حمار,{second}\n", encoding="utf-8")
        return cli("evaluate", tiny(), tmp_path / "data.csv", "--text", "text", "--label", "label")

    assert evaluate("CLEAN", "Offensive").out == evaluate(0, 1).out != ""
    refused = evaluate("fine", "rude")
    assert refused.code == 2
    assert all(word in refused.err for word in ("fine", "rude", "clean", "offensive", "--label-map"))


@given(st.integers(0, 700), st.integers(3, 200), st.booleans())
def test_windows_fit_and_leave_no_token_out(length, limit, searching):
    from ghirbal.estimators.neural.pieces import Frame

    windows = Frame([-1], [-2], 0, limit).windows(range(length), searching)
    assert max(map(len, windows)) <= limit
    assert {token for window in windows for token in window[1:-1]} == set(range(length))
    assert (len(windows) == 1) == (length + 2 <= limit)


def test_texts_with_the_same_tokens_are_scored_once(tiny):
    model, asked = ghirbal.load(tiny()), []
    score = model.estimator.network_.fast_logits
    model.estimator.network_.fast_logits = lambda windows: asked.extend(windows) or score(windows)
    model.predict(["hello بيت", "HELLO   بيت", "بحر"])
    assert len(asked) == 2


@pytest.mark.parametrize(
    ("preset", "expected"),
    [
        ("camelbert", "جدا!!!! 😀😀 @USER URL a@b.com"),
        ("arabert", "جدا ! ! [مستخدم] [رابط] [رابط]"),
        ("aubmindlab/bert-base-arabertv02-twitter", "جدا ! ! 😀 😀 [مستخدم] [رابط] [رابط]"),
        ("xlm-t", "جِـدًا!!!! 😀😀 @user http a@b.com"),
        ("mbert", "جِـدًا!!!! 😀😀 @USER URL a@b.com"),
    ],
)
def test_presets_prepare_text_as_their_encoders_expect(preset, expected):
    from ghirbal.estimators.transformer.presets import profile_of

    text = "جِـدًا!!!! 😀😀 @USER URL a@b.com"
    assert profile_of(preset)([text]) == [expected] == [profile_of(preset).align(text).text]
