import copy
import shutil

import numpy as np
import pytest

import ghirbal

LONG = "صباح الخير يوم جميل " * 150


def test_fine_tuning_learns_and_records_its_curves(trained, posts):
    assert trained.score(*posts) > 0.95
    assert [record["epoch"] for record in trained.history_] == list(range(1, 13))
    assert trained.history_[-1]["train_loss"] < trained.history_[0]["train_loss"] / 2
    assert trained.history_[-1]["validation_accuracy"] > 0.9


def test_an_insult_anywhere_in_600_harmless_words_is_seen(trained):
    texts = [LONG, f"{LONG}حمار", f"حمار {LONG}", f"{LONG}حمار {LONG}"]
    for model in (trained, trained.exact()):
        assert model.predict(texts).tolist() == ["clean", "offensive", "offensive", "offensive"]


def test_a_long_post_teaches_with_the_window_that_decides_it(trained):
    from ghirbal.estimators.neural.finetuning import FineTuning

    reference, row = trained.estimator.network_.open_copy(), np.array([0])
    post = reference.pieces.windows([f"{LONG[:400]} حمار {LONG[:400]}"], searching=True)
    lesson = FineTuning(reference, post, np.array([[0.0, 1.0]]), row, np.ones(1), row, (1,), 1)
    assert [part.right for part in lesson.parts(row, np.random.default_rng(0))] == [1]


def test_an_interrupted_run_ends_with_the_same_weights(trainer, posts, tmp_path, monkeypatch):
    from ghirbal.estimators.neural import loop

    steps, step = [], loop._Run._step

    def interrupted(*arguments):
        steps.append(1)
        if len(steps) == 7:
            raise KeyboardInterrupt
        return step(*arguments)

    unbroken = trainer().fit(*posts)
    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(loop._Run, "_step", interrupted)
    with pytest.raises(KeyboardInterrupt):
        trainer(checkpoints=tmp_path).fit(*posts)
    resumed = trainer(checkpoints=tmp_path).fit(*posts)
    # Eight steps, and the one that was cut short.
    assert len(steps) == 9
    assert resumed.estimator.network_.digest == unbroken.estimator.network_.digest
    assert (
        trainer(checkpoints=tmp_path, seed=1).fit(*posts).estimator.network_.digest
        != unbroken.estimator.network_.digest
    )
    assert len(steps) == 17


def test_training_stops_early_and_keeps_the_best_epoch(trainer, posts, monkeypatch):
    from ghirbal.estimators.neural.finetuning import FineTuning
    from ghirbal.estimators.neural.loop import Validation

    scores, biases = iter([0.5, 0.9, 0.6, 0.7, 1.0]), []

    def validate(lesson):
        biases.append(lesson.module.classifier.bias.tolist())
        return Validation(1.0, 1.0, next(scores))

    monkeypatch.setattr(FineTuning, "validate", validate)
    model = trainer(epochs=9, batch_size=200).fit(*posts)
    assert len(model.history_) == 4
    assert model.estimator.network_.reference.module.classifier.bias.tolist() == biases[1] != biases[3]


def test_only_the_embeddings_that_occur_change(tiny, trained):
    old, new = ghirbal.load(tiny()).estimator.network_.reference, trained.estimator.network_.reference
    changed = (old.embeddings.weight != new.embeddings.weight).any(1)
    assert changed[new.tokenizer.convert_tokens_to_ids(["حمار", "بحر", "q"])].tolist() == [True, True, False]


def test_the_rate_warms_up_and_decays():
    from ghirbal.estimators.neural.loop import Schedule

    assert [Schedule(1, 2.0).rate(done) for done in (0, 0.05, 0.1, 0.55, 1)] == pytest.approx([0, 1, 2, 1, 0])


def test_a_saved_model_stands_alone_and_names_no_path(tiny, trainer, posts, tmp_path):
    encoder = shutil.copytree(tiny(), tmp_path / "encoder")
    model = trainer(encoder=str(encoder), checkpoints=tmp_path / "checkpoints", epochs=1).fit(*posts)
    model.save(tmp_path / "model")
    shutil.rmtree(encoder)
    loaded = ghirbal.load(tmp_path / "model")
    loaded.save(tmp_path / "model")
    assert loaded.exact().predict_proba(posts[0]) == pytest.approx(copy.deepcopy(model).exact().predict_proba(posts[0]))
    assert loaded.history_ == model.history_
    files = [path for path in (tmp_path / "model").rglob("*") if path.is_file()]
    assert not [path for path in files if tmp_path.name.encode() in path.read_bytes() or b"/tmp" in path.read_bytes()]


def test_hardening_continues_from_an_outside_classifier(trained, posts, tmp_path, cli):
    trained.save(tmp_path / "model")
    exported = cli("export", tmp_path / "model", "-o", tmp_path / "plain")
    assert "defence" in exported.out
    assert "thresholds" in exported.out
    outside = ghirbal.load(tmp_path / "plain")
    before = outside.predict_proba(posts[0])
    hardened = ghirbal.harden(outside, ghirbal.Dataset(*posts), inject=["tatweel"])
    assert hardened.estimator.network_.digest != outside.estimator.network_.digest
    # One gentle epoch could not reach this from random weights.
    assert len(hardened.history_) == 1
    assert hardened.score(*posts) > 0.95
    assert outside.predict_proba(posts[0]) == pytest.approx(before)


def test_fitting_again_starts_from_the_encoder(trainer, posts):
    model = trainer(epochs=1).fit(*posts)
    first = model.estimator.network_.digest
    assert model.fit(*posts).estimator.network_.digest == first


def test_ebert_learns_and_its_conversion_agrees(trainer, posts, tmp_path, cli):
    from ghirbal.models import create

    assert {"batch_size": 32, "weight_decay": 0.01, "epochs": 40}.items() <= create("ebert").get_params().items()
    trainer("ebert", epochs=10, patience=10, reduced_size=16, dense_sizes=[16, 8]).fit(*posts).save(tmp_path / "model")
    model = ghirbal.load(tmp_path / "model")
    assert model.score(*posts) > 0.95
    assert [layer.in_features for layer in model.estimator.network_.reference.module.head] == [72, 16, 16, 8]
    assert model.predict_proba(posts[0]) == pytest.approx(model.exact().predict_proba(posts[0]), abs=0.05)
    assert (
        len(model.estimator.attention_weights("يوم حمار", model.task)[1])
        == len(model.estimator.saliency("يوم حمار", 1, model.task)[1])
        == 2
    )
    assert cli("export", tmp_path / "model", "-o", tmp_path / "plain").code == 2


@pytest.mark.parametrize("setting", [{"epochs": 0}, {"batch_size": "many"}, {"learning_rate": 5}, {"max_tokens": 2}])
def test_a_bad_setting_is_named(trainer, posts, setting):
    with pytest.raises(ghirbal.InputError, match=next(iter(setting))):
        trainer(**setting).fit(*posts)


def test_export_refuses_other_models_and_full_folders(tiny, undefended, tmp_path, cli):
    undefended.save(tmp_path / "linear")
    assert "Only a transformer" in cli("export", tmp_path / "linear", "-o", tmp_path / "plain").err
    assert cli("export", tiny(), "-o", tmp_path / "linear").code == 2
    assert ghirbal.load(tmp_path / "linear").kind == "linear"
