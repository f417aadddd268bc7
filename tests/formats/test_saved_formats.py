"""What each format version saved must always open. The folders here are never written again."""

import shutil
from pathlib import Path

import pytest

import ghirbal
from ghirbal.attacks import open_audit
from ghirbal.attacks.audit.example import FORMAT as AUDIT_FORMAT
from ghirbal.models import MODEL_FOLDER
from ghirbal.vectors import Vectors
from ghirbal.vectors.vectors import FORMAT as VECTOR_FOLDER

HERE = Path(__file__).parent
# What the model answered when it was saved. The posts need normalising, restoring, the wary reading and windows.
RISKS = {
    "صباح الخير": 0.0624,
    "يا 7مار": 0.9119,
    "انت غ ب ي": 0.9374,
    "ya 7mar": 0.9119,
    "انت عبي": 0.9374,
    "صباح الخير " * 8 + "يا حمار": 0.3704,
}


def test_each_current_format_has_its_folder():
    for kind, version in {
        "model": MODEL_FOLDER.version,
        "vectors": VECTOR_FOLDER.version,
        "audit": AUDIT_FORMAT,
    }.items():
        assert (HERE / str(version) / kind).is_dir()


def test_a_model_of_format_1_gives_the_answers_that_it_gave(tmp_path):
    ghirbal.load(HERE / "1/model").save(tmp_path / "again")
    for model in map(ghirbal.load, (HERE / "1/model", tmp_path / "again")):
        assert model.predict_proba(list(RISKS))[:, 1] == pytest.approx(list(RISKS.values()), abs=1e-4)
        assert model.decide(list(RISKS)[:2]).tolist() == ["allow", "review"]


def test_vectors_of_format_1():
    vectors = Vectors.load(HERE / "1/vectors")
    assert dict(vectors.similar("قَمر")) == pytest.approx({"شمس": 0.96, "ابو_ظبي": -0.6})
    assert vectors["أبو ظبى"].tolist() == [-1, 0]


def test_an_audit_of_format_1(cli, tmp_path):
    audit = open_audit(shutil.copytree(HERE / "1/audit", tmp_path / "audit"))
    assert [example.outcome for example in audit.examples[:3]] == ["fooled", "resisted", "already_wrong"]
    assert (audit.examples[0].adversarial, len(audit.examples[0].changes), len(audit.examples)) == ("y2حمار", 3, 6)
    assert audit.to_dict()["worst_case"]["success_rate"] == 0.5
    assert cli("study", tmp_path / "audit", "-o", tmp_path / "study", "--model", HERE / "1/model").code == 0
