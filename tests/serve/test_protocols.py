"""OpenAI's and Google's own clients, with only the base address changed."""

import json

import httplib2
import openai
import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError
from openai.types import ModerationCreateResponse

INSULT, THREAT, GREETING = "يا غبي يا حمار", "سأقتلك غدا", "صباح الخير يا جماعة"
ANALYZE = "/v1alpha1/comments:analyze"


def moderations(service, key=None):
    return openai.OpenAI(base_url=f"{service.url}/v1", api_key=key or service.key or "any", max_retries=0).moderations


def comments(service, key=None):
    return discovery.build(
        "commentanalyzer",
        "v1alpha1",
        developerKey=service.key if key is None else key,
        discoveryServiceUrl=f"{service.url}/$discovery/rest?version=v1alpha1",
        static_discovery=False,
        http=httplib2.Http(proxy_info=None),
    ).comments()


def analyze(service, text, attributes=None, key=None, **fields):
    body = {"comment": {"text": text}, "requestedAttributes": {"TOXICITY": {}} if attributes is None else attributes}
    return comments(service, key).analyze(body=body | fields).execute()


def refusal(*arguments, **fields):
    with pytest.raises(HttpError) as refused:
        analyze(*arguments, **fields)
    error = json.loads(refused.value.content)["error"]
    assert error["code"] == refused.value.status_code
    return error


def test_moderations_give_the_models_categories_and_mark_those_not_judged(categorised):
    service, model = categorised
    texts = [INSULT, THREAT, GREETING]
    raw = moderations(service).with_raw_response.create(input=texts, model="omni-moderation-latest")
    # The client itself checks nothing.
    results, expected = ModerationCreateResponse.model_validate_json(raw.text).results, model.classify(texts).categories
    assert [result.flagged for result in results] == [True, True, False]
    assert [(one.categories.harassment, one.categories.violence) for one in results] == [(1, 0), (0, 1), (0, 0)]
    assert [result.category_scores.harassment for result in results] == pytest.approx(expected["insult"])
    assert [result.category_scores.violence for result in results] == pytest.approx(expected["threat"])
    applied = results[0].category_applied_input_types
    assert (applied.harassment, applied.hate, applied.self_harm) == (["text"], [], [])


def test_a_model_without_categories_reports_harassment_and_parts_make_one_post(linear, defended):
    (result,) = (
        moderations(linear).create(input=[{"type": "text", "text": text} for text in (GREETING, INSULT)]).results
    )
    assert result.category_scores.harassment == pytest.approx(defended.classify([f"{GREETING}\n{INSULT}"]).risks[0])
    (result,) = moderations(linear).create(input=INSULT).results
    assert (result.flagged, result.categories.harassment) == (True, True)
    (result,) = moderations(linear).create(input="Доброе утро").results
    assert (result.flagged, result.decision) == (False, "review")


@pytest.mark.parametrize(
    "given", [[], 7, ["a", None], [{"type": "image_url", "image_url": {}}], "a" * 20_001], ids=range(5)
)
def test_openais_client_understands_a_refusal(linear, given):
    with pytest.raises(openai.BadRequestError) as refused:
        moderations(linear).create(input=given)
    assert (refused.value.type, refused.value.param) == ("invalid_request_error", "input")


def test_a_wrong_key_is_refused_in_each_protocols_way_and_no_key_is_logged(categorised):
    service, _ = categorised
    with pytest.raises(openai.AuthenticationError) as refused:
        moderations(service, "a-wrong-key").create(input="a")
    assert refused.value.code == "invalid_api_key"
    assert refusal(service, "a", key="a-wrong-key")["details"][0]["reason"] == "API_KEY_INVALID"
    assert refusal(service, "a", key="")["status"] == "PERMISSION_DENIED"
    assert service.ask(f"/v1/model?key={service.key}", authorization=None).status == 401
    assert "-key" not in service.log + service.ask("/metrics").content.decode()


def test_an_analysis_gives_the_models_scores_above_their_thresholds(categorised):
    service, model = categorised
    attributes = {"TOXICITY": {}, "INSULT": {"scoreThreshold": 0.5}, "THREAT": {"scoreThreshold": 0.5}}
    found = analyze(service, INSULT, attributes, languages=["ar"], clientToken="7", doNotStore=True)
    expected = model.classify([INSULT])
    assert {name: scores["summaryScore"] for name, scores in found.pop("attributeScores").items()} == {
        "TOXICITY": {"value": pytest.approx(expected.risks[0]), "type": "PROBABILITY"},
        "INSULT": {"value": pytest.approx(expected.categories["insult"][0]), "type": "PROBABILITY"},
    }
    assert found == {"languages": ["ar"], "detectedLanguages": ["ar"], "clientToken": "7"}


def test_spans_are_sentences_in_utf16_units(linear, defended):
    sentences = [f"😀😀 {GREETING}. ", "هل وصلت؟\n", f"{INSULT} 😡"]
    text = "".join(sentences)
    spans = analyze(linear, text, spanAnnotations=True)["attributeScores"]["TOXICITY"]["spanScores"]
    units = text.encode("utf-16-le")
    assert [units[2 * span["begin"] : 2 * span["end"]].decode("utf-16-le") for span in spans] == sentences
    assert [span["score"]["value"] for span in spans] == pytest.approx(defended.classify(sentences).risks)
    (whole,) = analyze(linear, text)["attributeScores"]["TOXICITY"]["spanScores"]
    assert (whole["begin"], whole["end"]) == (0, len(text) + 3)


@pytest.mark.parametrize("name", ["SEVERE_TOXICITY", "THREAT", "MADE_UP"])
def test_an_attribute_that_the_model_lacks_is_refused_by_name(linear, name):
    attributes = {"TOXICITY": {}, name: {}}
    error = refusal(linear, INSULT, attributes)
    assert (error["status"], name in error["message"]) == ("INVALID_ARGUMENT", True)
    assert set(analyze(linear, INSULT, attributes, dropUnsupportedAttributes=True)["attributeScores"]) == {"TOXICITY"}


def test_a_language_that_the_model_cannot_read_is_refused(linear):
    for text, languages in ((INSULT, ["ja"]), ("Доброе утро", []), ("Доброе утро", ["ar", "ru"])):
        (details,) = refusal(linear, text, languages=languages)["details"]
        assert details["errorType"] == "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"
    assert analyze(linear, INSULT, languages=["ar-EG", "en"])["attributeScores"]


def test_malformed_analyses_get_googles_errors(linear):
    assert refusal(linear, "")["details"][0]["errorType"] == "COMMENT_EMPTY"
    assert refusal(linear, "a", {})["details"][0]["errorType"] == "MISSING_REQUESTED_ATTRIBUTES"
    assert "scoreType" in refusal(linear, "a", {"TOXICITY": {"scoreType": "RAW"}})["message"]
    assert "text_characters" in refusal(linear, "a" * 20_001)["message"]
    for body in (b"", b"[", b"[" * 100_000, b"[]", b'{"comment": 1}', b'{"\\ud800": 1}', b"\xff"):
        assert linear.ask(ANALYZE, body).json["error"]["status"] == "INVALID_ARGUMENT"
        assert linear.ask("/v1/moderations", body).json["error"]["type"] == "invalid_request_error"


def test_googles_looser_json_is_taken_but_not_from_another_sites_page(linear):
    body = f'{{comment: {{text: "{INSULT} \\" a: b"}}, languages: "ar", requested_attributes: {{TOXICITY: {{}}}} }}'
    assert linear.ask(ANALYZE, body.encode(), content_type=None).json == analyze(linear, f'{INSULT} " a: b')
    assert linear.ask(ANALYZE, body.encode(), content_type="text/plain", origin="http://site.example").status == 403
