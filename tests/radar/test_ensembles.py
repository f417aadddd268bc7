import numpy as np
import pytest
from scipy.optimize import minimize_scalar

import ghirbal
from ghirbal.models import Model, create
from ghirbal.models.ensembles.mixing import fitted_weights

TEXTS = ["حمار في البيت", "يوم جميل", ""]


class Guess:
    classes_ = ("offensive", "clean")

    def __init__(self, knows):
        self.knows = knows

    def predict_proba(self, texts):
        return [(0.9, 0.1) if ("حمار" in text) == self.knows else (0.1, 0.9) for text in texts]


def test_fitted_weights_are_the_likeliest_mixture():
    rng = np.random.default_rng(0)
    members = rng.dirichlet([0.5, 0.5], (2, 20_000))
    targets = (rng.random(20_000) < 0.8 * members[0, :, 1] + 0.2 * members[1, :, 1]).astype(int)
    own = members[:, np.arange(20_000), targets]
    best = minimize_scalar(lambda w: -np.log(w * own[0] + (1 - w) * own[1]).sum(), bounds=(0, 1)).x
    assert fitted_weights(members, targets, np.array([0.4, 0.6])) == pytest.approx([best, 1 - best], abs=0.005)


def test_trained_members_are_weighed_whatever_the_order_of_their_classes(posts):
    model = ghirbal.train(posts, "ensemble", members=[Guess(False), Guess(True)], defended=False)
    assert model.estimator.weights_[1] > 0.9
    assert model.predict(TEXTS).tolist() == ["offensive", "clean", "clean"]


def test_is_the_weighted_mean_and_saves_its_members(posts, tmp_path):
    create("linear", defended=False, cost=5).fit(posts.texts, posts.labels).save(tmp_path / "old")
    members = [{"model": "linear", "cost": 0.01}, tmp_path / "old"]
    model = ghirbal.train(posts, "ensemble", members=members, knowledge=False)
    assert [member.defended for member in model.estimator.members_] == [True, False]
    assert model.estimator.weights_.sum() == pytest.approx(1)
    mean = sum(
        w * member.predict_proba(TEXTS)
        for w, member in zip(model.estimator.weights_, model.estimator.members_, strict=True)
    )
    np.testing.assert_allclose(model.predict_proba(TEXTS), mean)
    model.save(tmp_path / "model")
    (tmp_path / "old").rename(tmp_path / "gone")
    np.testing.assert_allclose(ghirbal.load(tmp_path / "model").predict_proba(TEXTS), mean)


def test_hardening_defends_the_members_of_a_copy(posts):
    model = ghirbal.train(posts, "ensemble", members="linear,linear", defended=False)
    before = model.predict_proba(["ح م ا ر"])
    hardened = ghirbal.harden(model, posts, rounds=0)
    assert hardened.predict(["بيت حِمــار"]).tolist() == ["offensive"]
    assert [member.defended for member in (*hardened.estimator.members_, *model.estimator.members_)] == [
        True,
        True,
        False,
        False,
    ]
    np.testing.assert_array_equal(model.predict_proba(["ح م ا ر"]), before)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"members": []}, "list of models"),
        ({"members": ["linaer"]}, "no folder"),
        ({"members": ["linear"], "weights": [1, 2]}, "one for each"),
        ({"members": [{"model": "linear", "depth": 3}]}, "no setting 'depth'"),
    ],
)
def test_bad_settings_are_named(settings, message, posts):
    with pytest.raises(ghirbal.InputError, match=message):
        ghirbal.train(posts, "ensemble", **settings)


def test_radar_with_two_transformers(posts, small, encoder, tmp_path):
    settings = {f"cnn.{name}": value for name, value in small.items()} | {"transformer.epochs": 1}
    model = ghirbal.train(posts, "radar", defended=False, encoder=[encoder, encoder], fit_weights=False, **settings)
    assert [member.kind for member in model.estimator.members_] == ["cnn-bilstm", *["transformer"] * 2, "linear"]
    assert model.estimator.weights_ == pytest.approx([0.2, 0.15, 0.15, 0.5])
    model.save(tmp_path / "model")
    loaded = ghirbal.load(tmp_path / "model")
    np.testing.assert_allclose(loaded.predict_proba(TEXTS), model.predict_proba(TEXTS))
    assert loaded.exact().predict(TEXTS[:2]).tolist() == ["offensive", "clean"]
    assert len(ghirbal.explain(loaded, TEXTS[0], method="attention").weights) == 3


def test_a_radar_saved_without_the_linear_member_opens_and_hardens_without_it(posts, small, encoder, tmp_path):
    settings = {f"cnn.{name}": value for name, value in small.items()} | {"transformer.epochs": 1, "encoder": encoder}
    model = ghirbal.train(posts, "radar", defended=False, linear_weight=0, fit_weights=False, **settings)
    model.set_params(linear_weight=0.5).save(tmp_path / "model")
    hardened = ghirbal.harden(tmp_path / "model", posts, rounds=0)
    assert (hardened.get_params()["linear_weight"], hardened.estimator.weights_.tolist()) == (0, [0.4, 0.6])


@pytest.mark.parametrize("kind", ["cnn", "ensemble"])
def test_the_default_defence_learns_from_disguises_that_fooled_a_draft(kind, posts, small, monkeypatch):
    learned, learn = [], Model.learn
    monkeypatch.setattr(Model, "learn", lambda self, rows: learned.append((self.kind, rows)) or learn(self, rows))
    settings = {"members": ["linear"]} if kind == "ensemble" else small
    ghirbal.train(posts, kind, **settings | {"defended": True}, attacks="deepwordbug")
    draft, final = (training for name, training in learned if name == kind)
    assert draft.is_draft and not final.is_draft and len(final.texts) > len(draft.texts)


def test_ablation_trains_each_member_once_and_resumes(posts, small, encoder, tmp_path, caplog):
    settings = {f"cnn.{name}": value for name, value in small.items()} | {"transformer.epochs": 1, "encoder": encoder}
    only = ["no-attention", "no-transformer"]
    with caplog.at_level("INFO", "ghirbal"), pytest.MonkeyPatch.context() as patch:
        patch.setattr(ghirbal.progress.log, "handlers", [caplog.handler])
        patch.setattr(ghirbal.progress.log, "propagate", False)
        first = ghirbal.ablate(posts, only=only, output=tmp_path, **settings)
        again = ghirbal.ablate(posts, only=only, output=tmp_path, **settings)
    assert [variant.name for variant in first.variants] == ["full", *only]
    assert again == first
    assert (caplog.text.count("the transformer member"), caplog.text.count("the cnn-bilstm member")) == (1, 2)


def test_the_ablate_command(posts, small, cli, tmp_path):
    (tmp_path / "posts.csv").write_text(
        "text,label\n" + "\n".join(map("{},{}".format, posts.texts, posts.labels, strict=True)), "utf-8"
    )
    done = cli(
        "ablate",
        tmp_path / "posts.csv",
        "--model",
        "lstm",
        "--set",
        "epochs=1",
        "--set",
        "lstm_units=4",
        "-o",
        tmp_path / "out",
    )
    assert done.code == 0
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    for name in ("no-normalisation", "no-segmentation", "no-stemming", "minimal-preprocessing"):
        assert name in done.out and name in page
    # An LSTM has neither.
    assert "no-attention" not in page and "no-convolutions" not in page
