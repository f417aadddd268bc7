"""No command replaces another's results, or leaves results that do not belong together."""

import pytest

import ghirbal
from ghirbal.attacks.audit.log import appending
from ghirbal.data import sample
from ghirbal.report import write_evaluation_report


def test_a_second_audit_cannot_enter_the_folder(undefended, sample_parts, tmp_path):
    with appending(tmp_path, {"attacks": {}}, False), pytest.raises(ghirbal.InputError, match="Another audit"):
        ghirbal.audit(undefended, sample_parts[1], "visual", output=tmp_path, limit=2, overwrite=True)
    assert ghirbal.audit(undefended, sample_parts[1], "visual", output=tmp_path, limit=2, overwrite=True).examples


def test_explain_leaves_a_report_alone(cli, undefended, sample_parts, tmp_path):
    undefended.save(tmp_path / "model")
    page = write_evaluation_report(ghirbal.evaluate(undefended, sample_parts[1]), tmp_path, None)
    before = page.read_bytes()
    assert "would be lost" in cli("explain", tmp_path / "model", "يا غبي", "-o", page).err
    assert page.read_bytes() == before


def test_a_run_that_stops_after_saving_leaves_no_earlier_report(monkeypatch, tmp_path):
    posts = sample().take(range(0, 600, 10))
    ghirbal.run(posts, tmp_path, limit=2, rounds=0)
    save = ghirbal.models.Model.save
    monkeypatch.setattr(ghirbal.models.Model, "save", lambda model, folder: save(model, folder) or 1 / 0)
    with pytest.raises(ZeroDivisionError):
        ghirbal.run(posts, tmp_path, limit=2, rounds=0, seed=1)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
