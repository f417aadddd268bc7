import json

import pytest

from ghirbal import Dataset, InputError, audit
from ghirbal.attacks import Audit, Example, open_audit
from ghirbal.attacks.audit.gate import shortfalls

POSTS = Dataset(["يا حمار\u2028", "غبي و حقير", "صباح الخير", "كلام"], ["offensive", "offensive", "clean", "offensive"])


def made_up(edits_by_attack, labels):
    """For each attack, each post's edits: 0 if it resisted, None if it was already wrong."""
    examples = [
        Example(
            post, name, "نص", labels[post], labels[post],
            "already_wrong" if edits is None else "fooled" if edits else "resisted",
            queries=10, edits=edits or 0, adversarial_label="bad" if labels[post] == "good" else "good",
        )
        for name, posts in edits_by_attack.items()
        for post, edits in enumerate(posts)
    ]  # fmt: skip
    attacks = {
        name: {"family": "padding" if name == "padding" else "readable", "edits": 3, "guard": True, "unguarded": False}
        for name in edits_by_attack
    }
    return Audit({"attacks": attacks, "harmful": ["bad"]}, examples).to_dict()


def test_figures_by_attack_family_and_side():
    labels = ["bad", "bad", "bad", "good", "good"]
    summary = made_up({"a": [3, 0, None, 0, 0], "b": [1, 0, None, 2, 0], "padding": [0, 1, None, 0, 0]}, labels)
    a, readable = summary["attacks"]["a"], summary["families"]["readable"]
    assert (a["accuracy_before"], a["accuracy_after"], a["success_rate"]) == (0.8, 0.6, 0.25)
    assert readable["curve"] == [0, 0.25, 0.5, 0.5]
    assert (readable["mean_edits"], readable["mean_queries"]) == (1.5, 20)
    assert (readable["evasion"]["curve"], readable["false_accusation"]["curve"]) == (
        [0, 0.5, 0.5, 0.5],
        [0, 0, 0.5, 0.5],
    )
    assert summary["worst_case"]["evasion"]["success_rate"] == 1
    assert readable["unguarded_success_rate"] is None


@pytest.mark.parametrize(
    ("edits", "warning"),
    [
        ({"adaptive": [1] * 10 + [0] * 30}, "no better with 3 edits"),
        ({"adaptive": [1, 2] + [0] * 38, "random": [1, 2, 3] + [0] * 37}, "random edits fooled"),
        ({"adaptive": [1, 2]}, "Only 2 posts"),
        ({"adaptive": [None] * 40}, "nothing was attacked"),
    ],
)
def test_a_broken_evaluation_gets_a_warning(edits, warning):
    (found,) = made_up(edits, ["bad"] * 40)["warnings"]
    assert warning in found


def test_a_sound_evaluation_gets_none():
    assert made_up({"adaptive": [1, 2, 3, 0] * 10, "random": [3, 0, 0, 0] * 10}, ["bad"] * 40)["warnings"] == []


def test_harmless_posts_cannot_carry_a_model_through_the_gate():
    summary = made_up({"a": [1] + [0] * 19}, ["bad"] + ["good"] * 19)
    (failure,) = shortfalls(summary, 0.9)
    assert "harmful posts is 0.0%" in failure
    assert shortfalls(summary, 0) == []


def test_a_saved_audit_opens_as_it_was(insults, tmp_path):
    result = audit(insults, POSTS, output=tmp_path)
    assert open_audit(tmp_path) == open_audit(tmp_path / "examples.jsonl") == result
    assert result.settings["suite"] == "standard-1"
    for line in (tmp_path / "examples.jsonl").read_text(encoding="utf-8").splitlines():
        assert json.loads(line).keys() >= {
            "id",
            "attack",
            "text",
            "label",
            "outcome",
            "adversarial",
            "edits",
            "queries",
        }


def test_an_interrupted_audit_resumes_where_it_stopped(insults, tmp_path):
    whole, log = audit(insults, POSTS, output=tmp_path), tmp_path / "examples.jsonl"
    complete, asked = log.read_bytes(), len(insults.asked)
    log.write_bytes(complete[: complete.index("حمار".encode(), len(complete) * 3 // 4) + 1])
    assert len(open_audit(tmp_path).examples) < len(whole.examples)
    assert audit(insults, POSTS, output=tmp_path) == whole
    assert len(insults.asked) - asked < asked / 4
    assert sorted(log.read_bytes().splitlines()) == sorted(complete.splitlines())


@pytest.mark.parametrize("what", ["model", "data", "seed", "attacks"])
def test_another_audit_is_neither_mixed_in_nor_lost(what, insults, word_list, tmp_path):
    first = {"model": insults, "data": POSTS, "attacks": "visual", "output": tmp_path}
    other = {"model": word_list({"حمار": 3}), "data": POSTS.take([0]), "seed": 1, "attacks": "split"}
    saved, second = audit(**first), first | {what: other[what]}
    with pytest.raises(InputError, match=f"differs in: .*{what}"):
        audit(**second)
    assert open_audit(tmp_path) == saved
    assert audit(**second, overwrite=True) == open_audit(tmp_path) != saved


@pytest.mark.parametrize("name", ["examples.jsonl", "report.html", "audit.json"])
def test_foreign_files_are_left_alone(name, insults, tmp_path):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="another folder"):
        audit(insults, POSTS, "visual", output=tmp_path, overwrite=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_damaged_and_newer_logs_say_so(insults, tmp_path):
    audit(insults, POSTS, "visual", output=tmp_path)
    with (tmp_path / "examples.jsonl").open("a") as file:
        file.write("[1]\n")
    with pytest.raises(InputError, match="Line 5"):
        open_audit(tmp_path)
    (tmp_path / "audit.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="Upgrade"):
        open_audit(tmp_path)


def test_a_log_of_format_1_still_opens(tmp_path):
    attacks = {"visual": {"family": "readable", "edits": 1, "guard": True, "unguarded": True}}
    (tmp_path / "audit.json").write_text(json.dumps({"format": 1, "settings": {"attacks": attacks, "harmful": []}}))
    line = {"id": 0, "attack": "visual", "text": "ab", "label": "x", "predicted": "x", "outcome": "fooled"}
    line |= {"adversarial": "ac", "edits": 1, "queries": 4, "changes": [[1, 2, "c", "visual"]]}
    (tmp_path / "examples.jsonl").write_text(json.dumps(line) + "\n")
    assert open_audit(tmp_path).to_dict()["worst_case"]["curve"] == [0, 1]


def test_the_command_writes_its_files_and_gates(cli, undefended, sample_parts, tmp_path):
    undefended.save(tmp_path / "model")
    posts = sample_parts[1].take(range(20))
    rows = [json.dumps({"text": text, "label": label}) for text, label in zip(posts.texts, posts.labels, strict=True)]
    (tmp_path / "posts.jsonl").write_text("\n".join(rows))
    command = ("audit", tmp_path / "model", tmp_path / "posts.jsonl", "-o", tmp_path / "out", "--attack", "adaptive")
    first = cli(*command, "--json")
    printed, saved = json.loads(first.out), json.loads((tmp_path / "out/report.json").read_bytes())
    assert first.code == 0
    assert printed["attacks"] == saved["attacks"] == open_audit(tmp_path / "out").to_dict()["attacks"]
    assert printed["fairness"]
    assert "adaptive" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    failed = cli(*command, "--fail-under", "0.99")
    assert (failed.code, "Resuming" in failed.err, "under 99.0%" in failed.err) == (1, True, True)
    assert cli(*command, "--fail-under", "0").code == 0
    assert cli(*command, "--edits", "2").code == 2
    assert cli(*command[:4], tmp_path / "model").code == 2
