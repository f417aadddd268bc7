import json

import numpy as np
import pytest
from word_lists import Flags

import ghirbal
from ghirbal.attacks import open_audit
from ghirbal.attacks.papers import paraphrase
from ghirbal.evaluation.differences import share_gain

POSTS = ghirbal.Dataset(
    ["يا حمار", "انت غبي <b>", "رجل حقير", "صباح الخير", "hello"], ["offensive"] * 3 + ["clean"] * 2
)
PLAIN = {"similarity": "characters"}


def brittle(**settings):
    return Flags("حمار", "غبي", "حقير", **settings)


def steady():
    return Flags("حمار", "غبي", prepare=ghirbal.normalize)


def rewrites_file(folder, *pairs):
    (folder / "rewrites.csv").write_text("text,paraphrase\n" + "\n".join(pairs), encoding="utf-8")
    return PLAIN | {"paraphrases": folder / "rewrites.csv"}


def test_ranks_by_the_worst_case_and_gives_what_hardening_gained():
    models = {"old": brittle(), "new": steady()}
    result = ghirbal.compare(models, POSTS, attacks="paper-diacritics", attack_options=PLAIN, pairs=[("old", "new")])
    new, old = result.robustness.ranking
    assert [(one.name, one.worst_case.count) for one in (new, old)] == [("new", 4), ("old", 2)]
    damage = old.attacks["paper-diacritics"]
    assert (damage.accuracy_before.share, damage.accuracy_after.share, damage.decrease.share) == (1, 0.4, 0.6)
    assert (damage.nothing_to_edit.count, len(damage.cosines)) == (1, 3)
    (gain,) = result.robustness.hardening
    assert (gain.clean.value, gain.attacks["paper-diacritics"].value) == pytest.approx((-0.2, 0.4))


def test_the_worst_case_joins_attacks_by_post_and_can_forgive_a_changed_meaning(tmp_path):
    options = rewrites_file(tmp_path, "صباح الخير,يا غبي", "يا حمار,يا حمآر", "hello,hi") | {"similarity_floor": 0.3}
    result = ghirbal.compare([brittle()], POSTS, attacks=["paper-diacritics", "paraphrase"], attack_options=options)
    (standing,) = result.robustness.ranking
    assert (standing.worst_case.count, standing.worst_similar_case.count) == (1, 2)
    damage = standing.attacks["paraphrase"]
    assert (damage.raw_success.count, damage.similar_success.count) == (2, 1)


def test_paraphrases_of_other_posts_stand_apart(tmp_path):
    options = rewrites_file(tmp_path, "ولد غبي,ولد بليد", "مساء النور,مساء الورد")
    result = ghirbal.compare([steady()], POSTS, attacks=["paraphrase", "paper-diacritics"], attack_options=options)
    (standing,) = result.robustness.ranking
    assert result.robustness.apart == ["paraphrase"] and standing.attacks["paraphrase"].success.share == 0.5
    assert (standing.worst_case.count, standing.worst_case.total) == (4, 5)


def test_paraphrases_are_made_once_for_all_models_and_for_a_rerun(monkeypatch, tmp_path):
    prompts = []
    monkeypatch.setattr(paraphrase, "_rewriter", lambda _: lambda asked: prompts.extend(asked) or ["سلام"] * len(asked))

    def run():
        return ghirbal.compare(
            [brittle(), steady()], POSTS, attacks="paraphrase", attack_options=PLAIN, output=tmp_path
        )

    first = run()
    assert sorted(prompts) == sorted(POSTS.texts)
    (made,) = tmp_path.glob("paraphrases-*.jsonl")
    made.write_bytes(made.read_bytes()[:-9])
    assert run().robustness == first.robustness and len(prompts) == len(POSTS) + 1


def test_a_failing_model_or_attack_loses_nothing_else_and_a_rerun_resumes(tmp_path):
    def run(*models):
        options = PLAIN | {"masked_model": str(tmp_path)}
        attacks = ["paper-visual", "mlm", "visual"]
        return ghirbal.compare(dict(enumerate(models)), POSTS, attacks=attacks, attack_options=options, output=tmp_path)

    first, second = brittle(), brittle()
    broken = run(brittle(answers=60), first, tmp_path / "missing")
    assert [entry.name for entry in broken.models] == ["1"] and set(broken.failures) == {"0", "2", "mlm"}
    assert broken.failures["0"].endswith("out of memory")
    whole = run(brittle(), second)
    assert whole.robustness.ranking[1] == broken.robustness.ranking[0]
    assert set(second.asked) < set(first.asked) and not any(
        "حمار" not in t and t.startswith("يا ح") for t in second.asked
    )
    assert all(len(open_audit(log).examples) == len(POSTS) for log in tmp_path.glob("audits/*/*"))


def test_a_changed_model_does_not_inherit_the_old_ones_results(tmp_path):
    settings = {"attacks": "paper-diacritics", "attack_options": PLAIN, "output": tmp_path}
    results = [ghirbal.compare({"mine": model}, POSTS, **settings) for model in (brittle(), steady())]
    assert [result.robustness.ranking[0].worst_case.count for result in results] == [2, 4]


def test_a_saved_model_named_like_an_encoder_is_not_trained_anew(monkeypatch, undefended, tmp_path):
    monkeypatch.chdir(tmp_path)
    undefended.save("mbert")
    assert ghirbal.compare(["mbert"], POSTS, train=POSTS.take([*range(5)] * 2)).models[0].kind == "linear"


def test_the_interval_of_a_gain_against_plain_resampling():
    rng = np.random.default_rng(0)
    before, after = rng.random((2, 300)) < [[0.6], [0.8]]
    gains = [after[rows].mean() - before[rows].mean() for rows in rng.integers(300, size=(4000, 300))]
    assert share_gain(before, after).interval == pytest.approx(np.quantile(gains, [0.025, 0.975]), abs=0.011)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"limit": 3}, "--suite"),
        ({"attacks": "visual", "harden": True}, "--train"),
        ({"attacks": "visual", "pairs": [("a", "b")]}, "'b'"),
        ({"attacks": "papers"}, "paper"),
        ({"attacks": "visual", "attack_options": PLAIN, "harmful": ["other"]}, "Every model failed"),
    ],
)
def test_bad_settings_name_their_cause(settings, cause):
    with pytest.raises(ghirbal.InputError, match=cause):
        ghirbal.compare({"a": brittle()}, POSTS, **settings)


def test_one_command_trains_hardens_attacks_and_reports(cli, sample_parts, tmp_path):
    for name, part in zip(("train", "test"), sample_parts, strict=True):
        rows = (json.dumps({"text": text, "label": label}) for text, label in zip(part.texts, part.labels, strict=True))
        (tmp_path / f"{name}.jsonl").write_text("\n".join(rows), encoding="utf-8")
    options = rewrites_file(tmp_path, "يا حمار يا غبي,صباح الخير")
    arguments = ["compare", "linear", tmp_path / "test.jsonl", "--train", tmp_path / "train.jsonl", "--undefended"]
    arguments += ["--harden", "--suite", "paper", "--limit", 30, "--similarity", "characters", "-o", tmp_path / "out"]
    arguments += ["--paraphrases", options["paraphrases"], "--masked-model", tmp_path, "--set", "rounds=1"]
    first = cli(*arguments)
    assert first.code == 2 and "paper-mlm was left out" in first.err and "Ranking by worst case" in first.out
    report = json.loads((tmp_path / "out/report.json").read_bytes())
    (gain,) = report["robustness"]["hardening"]
    assert gain["after"] == "linear hardened" and gain["attacks"]["paper-diacritics"]["value"] > 0
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("Success against perturbation", "posts of its own", "character n-grams"))
    again = cli(*arguments, "--json")
    assert "Training" not in again.err and json.loads(again.out)["robustness"] == report["robustness"]
