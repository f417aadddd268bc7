import json
import shlex

import numpy as np
import pytest
from sklearn.metrics import f1_score

import ghirbal
from ghirbal.data import fold_numbers, near_repeat_groups
from ghirbal.experiments.store import Store
from ghirbal.experiments.train_test import TrainTest
from ghirbal.experiments.tune.effects import effects
from ghirbal.experiments.tune.space import SPACES, read_space
from ghirbal.models import create

pytest.importorskip("optuna")

QUICK = {"defended": False, "folds": 3, "sensitivity": False}


@pytest.fixture(scope="module")
def posts(sample_parts):
    return sample_parts[1]


@pytest.fixture
def trainings(monkeypatch):
    """The settings of each model that a study trains."""
    trained, train = [], TrainTest._train
    monkeypatch.setattr(
        TrainTest, "_train", lambda self, model: trained.append(model.get_params()) or train(self, model)
    )
    return trained


def test_the_objective_is_a_cross_validation(posts):
    result = ghirbal.tune(posts, space={"cost": [0.5]}, trials=1, penalty=2, **QUICK | {"sensitivity": True})
    folds, scores = fold_numbers(posts.labels, near_repeat_groups(posts.texts), 3), []
    for fold in range(3):
        train, test = posts.take(np.flatnonzero(folds != fold)), posts.take(np.flatnonzero(folds == fold))
        model = create("linear", **result.settings).fit(train.texts, train.labels)
        scores.append(f1_score(test.labels, model.predict(test.texts), average="macro"))
    assert result.best.objective == pytest.approx(np.mean(scores) - 2 * np.std(scores))
    assert [nudge.value for nudge in result.sensitivity] == [0.4, 0.45, 0.55, 0.6]


def test_a_search_resumes_as_if_it_had_not_stopped(posts, tmp_path, trainings):
    whole = ghirbal.tune(posts, trials=9, **QUICK)
    needed = len(trainings)
    stopped = ghirbal.tune(posts, trials=9, seconds=1e-6, output=tmp_path, **QUICK)
    assert (len(stopped.trials), stopped.out_of_time) == (1, True)
    assert ghirbal.tune(posts, trials=9, output=tmp_path, **QUICK) == whole
    assert len(trainings) == 2 * needed
    ghirbal.tune(posts.take(range(100)), trials=1, output=tmp_path, **QUICK)
    assert len(trainings) > 2 * needed


def test_poor_trials_are_pruned_and_the_search_closes_in(posts, monkeypatch):
    def chosen(train_test, name, settings):
        wrong = np.arange(len(train_test.targets)) < len(train_test.targets) * abs(settings.get("word_weight", 0) - 0.7)
        return train_test.targets ^ wrong

    monkeypatch.setattr(TrainTest, "chosen", chosen)
    space = {"word_weight": {"low": 0.0, "high": 1.0}, "cost": [1, 2, 3]}
    result = ghirbal.tune(posts, space=space, trials=30, **QUICK)
    assert {len(trial.scores) for trial in result.trials if trial.state == "pruned"} == {2}
    assert result.best.settings["word_weight"] == pytest.approx(0.7, abs=0.03)
    assert result.importance[0].settings == ["word_weight"]


def test_a_failed_trial_does_not_end_the_search(posts):
    result = ghirbal.tune(posts, space={"balance": ["up", "sideways"]}, trials=6, **QUICK)
    assert {trial.state for trial in result.trials} >= {"complete", "failed"}
    assert result.best.settings == {"balance": "up"}
    with pytest.raises(ghirbal.InputError, match="sideways"):
        ghirbal.tune(posts, space={"balance": ["sideways"]}, **QUICK)


def test_an_ensemble_on_the_bench_is_the_ensemble(sample_parts):
    train, test = sample_parts
    settings = {"members": [{"model": "linear", "cost": 0.001}, {"model": "linear", "cost": 3}], "defended": False}
    model = create("ensemble", **settings).fit(train.texts, train.labels)
    chosen = TrainTest(train, test, Store()).chosen("ensemble", settings)
    np.testing.assert_array_equal(model.classes_[chosen], model.predict(test.texts))


def test_effects_of_a_known_function():
    space = read_space("", {name: {"low": -1.0, "high": 1.0} for name in "abcd"})
    points = np.random.default_rng(0).uniform(-1, 1, (2000, 4))
    # The variances are 1/3 for a, and 4/9 for b with c.
    scores = points[:, 0] + 2 * points[:, 1] * points[:, 2]
    found = effects(space, [dict(zip("abcd", point, strict=True)) for point in points], scores, seed=0)
    shares = {"".join(effect.settings): effect.share for effect in found}
    assert (shares.pop("a"), shares.pop("bc")) == pytest.approx((3 / 7, 4 / 7), abs=0.1)
    assert max(shares.values()) < 0.05


@pytest.mark.parametrize("model", SPACES)
def test_each_space_names_its_models_settings(model):
    pytest.importorskip("transformers")
    assert create(model, **dict.fromkeys(read_space(model, None), 1)).kind == model


@pytest.mark.parametrize(
    ("space", "message"),
    [
        ("{cost", "not JSON"),
        ("[]", "JSON object"),
        ('{"cost": {"low": 0, "high": 1, "log": true}}', "above 0"),
        ('{"cost": 3}', "a list such as"),
        ('{"depth": [1]}', "no setting 'depth'"),
    ],
)
def test_a_bad_space_is_named(space, message, posts, tmp_path):
    (tmp_path / "space.json").write_text(space)
    with pytest.raises(ghirbal.InputError, match=message):
        ghirbal.tune(posts, space=tmp_path / "space.json")


def test_the_command_that_it_prints_trains_the_best_model(cli, posts, tmp_path, monkeypatch):
    from ghirbal.data import write_table

    monkeypatch.chdir(tmp_path)
    write_table("posts.csv", ["text", "label"], zip(posts.texts, posts.labels, strict=True))
    done = cli("tune", "posts.csv", "-o", "out", "--trials", 2, "--folds", 2, "--undefended", "--no-sensitivity")
    assert cli(*shlex.split(done.out.splitlines()[-1].replace("DATA", "posts.csv"))[1:]).code == 0
    best = json.loads((tmp_path / "out/report.json").read_bytes())["settings"]
    assert best.items() <= ghirbal.load("MODEL").get_params().items()
