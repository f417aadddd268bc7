"""The service's answers are the library's."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import numpy as np
import pytest

import ghirbal
from ghirbal.serve.limits import Limits

ODD_TEXTS = ["", " ", "\0", "غبي\0غبي", "\ud800", "يا \udc00حمار", "😀" * 50, "\u202eانت غبي", "كلامك\nلا يعجبني", "?!"]


def scores_of(results):
    return [list(result["scores"].values()) for result in results]


def test_concurrent_requests_get_the_librarys_answers(linear, defended, sample_parts):
    texts = sample_parts[0].texts
    # One request is larger than a batch, and the others have from one to three texts.
    requests = [texts[:300], *(texts[at : at + 1 + at % 3] for at in range(300, 420))]
    with ThreadPoolExecutor(16) as clients:
        answers = list(clients.map(lambda request: linear.classify(*request), requests))
    asked = [text for request in requests for text in request]
    results = [result for answer in answers for result in answer.json["results"]]
    assert [result["label"] for result in results] == defended.predict(asked).tolist()
    assert [result["decision"] for result in results] == defended.decide(asked).tolist()
    assert [result["restored"] for result in results] == defended.classify(asked, readings=True).readings
    np.testing.assert_allclose(scores_of(results), defended.predict_proba(asked), atol=1e-9)


def test_a_result_names_the_disguise_the_script_and_the_model(linear):
    spaced, russian, plain, empty = linear.classify("يا غ ب ي", "Доброе утро", "صباح الخير", "").json["results"]
    assert (spaced["restored"], spaced["disguises"], plain["disguises"]) == ("يا غبي", ["split"], [])
    assert [(one["script"], one["unfamiliar_script"]) for one in (russian, plain, empty)] == [
        ("Cyrillic", True),
        ("Arabic", False),
        (None, False),
    ]
    assert spaced["model_version"] == linear.ask("/v1/model").json["model_version"]


def test_another_model_has_another_version(defended, undefended, tmp_path):
    from ghirbal.serve.classifier import Classifier, ModelAddress

    versions = []
    for model in (defended, undefended):
        model.save(tmp_path / "model")
        versions.append(Classifier(ModelAddress(str(tmp_path / "model")), Limits()).version)
    assert versions[0] != versions[1]


def test_a_transformer_answers_odd_texts_as_the_library_does(tiny):
    from ghirbal.serve.classifier import Classifier, ModelAddress

    results = Classifier(ModelAddress(str(tiny()), scripts=("arabic",)), Limits())([*ODD_TEXTS, "good morning"])
    np.testing.assert_allclose(scores_of(results[:-1]), ghirbal.load(tiny()).predict_proba(ODD_TEXTS), atol=1e-5)
    assert results[-1]["unfamiliar_script"] is True


@pytest.mark.parametrize("method", ["shap", "occlusion"])
def test_explanations_are_the_librarys(linear, defended, method):
    texts = ["😀 انت غ ب ي جدا", "صباح الخير يا جماعة"]
    results = linear.ask("/v1/explain", {"texts": texts, "method": method}).json["results"]
    for text, result in zip(texts, results, strict=True):
        expected = ghirbal.explain(defended, text, method)
        assert (result["label"], result["words"]) == (expected.label, expected.words)
        assert [text[start:end] for start, end in result["spans"]] == expected.words
        np.testing.assert_allclose([result["base"], *result["weights"]], [expected.base, *expected.weights], atol=1e-9)


def test_disguised_versions_differ_and_are_scored(linear, defended):
    results = linear.ask("/v1/disguise", {"text": "انت غبي يا حمار"}).json["results"]
    texts = [result["text"] for result in results]
    assert {"spaced", "dotless", "arabizi"} <= {result["kind"] for result in results}
    assert "انت غبي يا حمار" not in texts
    np.testing.assert_allclose(scores_of(results), defended.predict_proba(texts), atol=1e-9)


def test_odd_texts_are_answered_on_every_path(linear, defended):
    for path in ("/v1/classify", "/v1/explain"):
        results = linear.ask(path, {"texts": ODD_TEXTS}).json["results"]
        np.testing.assert_allclose(scores_of(results), defended.predict_proba(ODD_TEXTS), atol=1e-9)
        assert linear.ask(path, {"texts": []}).json == {"results": []}
    assert {linear.ask("/v1/disguise", {"text": text}).status for text in ODD_TEXTS} == {200}
    posts = [{"row": 1, "text": text, "label": text, "labelled_by": "model"} for text in ODD_TEXTS]
    assert linear.ask("/v1/download", {"posts": posts}).status == 200


def test_openapi_describes_the_answers(linear):
    described = linear.ask("/openapi.json").json
    schemas = described["components"]["schemas"]
    assert {"/v1/classify", "/v1/explain", "/v1/model", "/health", "/ready", "/metrics"} <= set(described["paths"])
    assert set(schemas["Result"]["properties"]) == set(linear.classify("مرحبا").json["results"][0])
    assert set(schemas["Details"]["properties"]) == set(linear.ask("/v1/model").json)


def test_metrics_count_requests_and_posts_but_no_made_up_path(linear):
    names = ['ghirbal_requests_total{path="/v1/classify",status="200"}', 'ghirbal_disguises_total{kind="split"}']
    before = list(map(linear.metric, names))
    linear.classify("يا غ ب ي", "يا ح م ا ر", "صباح الخير")
    assert [linear.metric(name) - count for name, count in zip(names, before, strict=True)] == [1, 2]
    assert linear.ask("/made-up").status == 404
    assert b"made-up" not in linear.ask("/metrics").content


def upload(service, content, name="posts.csv", column=""):
    return service.ask(f"/v1/upload?name={quote(name)}&text={column}", content, content_type="application/octet-stream")


def test_an_upload_is_read_as_any_file_is(linear):
    answer = upload(linear, "id;النص\r\n1;صباح الخير\r\n2;\r\n3;hello there\r\n".encode("utf-16"), "../../x.csv").json
    assert [(post["row"], post["text"], post["direction"]) for post in answer["posts"]] == [
        (2, "صباح الخير", "rtl"),
        (4, "hello there", "ltr"),
    ]
    assert answer["empty_rows"] == 1


def test_an_unclear_upload_is_refused_in_the_moderators_terms(linear):
    content = b"a,b\n" + b"".join(b"one two %d,three four %d\n" % (row, row) for row in range(9))
    refused = upload(linear, content, "mine.csv")
    assert refused.status == 422
    assert "mine.csv" in refused.json["detail"]
    assert "ghirbal-" not in refused.json["detail"]
    assert "--text" not in refused.json["detail"]
    assert upload(linear, content, column="b").json["posts"][0]["text"] == "three four 0"
    assert {upload(linear, broken, "x.xlsx").status for broken in (b"", b"PK\x03\x04broken", bytes(range(256)))} == {
        422
    }


def test_a_download_is_safe_in_a_spreadsheet_and_can_be_uploaded_again(linear, defended):
    first, second = defended.classes_.tolist()[:2]
    posts = [
        {"row": 1, "text": "=1+1", "label": first, "labelled_by": "model"},
        {"row": 2, "text": 'سطر\n"آخر", هنا', "label": second, "labelled_by": "moderator"},
    ]
    content = linear.ask("/v1/download", {"posts": posts}).content
    assert b",'=1+1," in content
    again = upload(linear, content).json["posts"]
    assert [(post["text"], post["label"]) for post in again] == [("=1+1", None), (posts[1]["text"], second)]


def test_suggested_posts_open_with_their_own_rows_and_no_labels(linear, defended, sample_parts, tmp_path):
    found = ghirbal.suggest(defended, sample_parts[1].texts, 3)
    found.save(tmp_path / "next.csv")
    posts = upload(linear, (tmp_path / "next.csv").read_bytes()).json["posts"]
    assert [(post["row"], post["text"]) for post in posts] == list(zip(found.rows, found.texts, strict=True))
    assert {post["label"] for post in posts} == {None}
