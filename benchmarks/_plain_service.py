"""The service that one would write in ten minutes: FastAPI around a `transformers` or scikit-learn pipeline."""

import argparse

import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel

from benchmarks._peers import tfidf_logistic
from benchmarks.harness import task


class Texts(BaseModel):
    texts: list[str]


def _scorer(model):
    if model == "tfidf":
        fitted = tfidf_logistic(task("osact4", "train"))
        return lambda texts: [dict(zip(fitted.classes_, row, strict=True)) for row in fitted.predict_proba(texts)]
    from transformers import pipeline

    classify = pipeline("text-classification", model, dtype="float32", device="cpu", top_k=None, truncation=True)
    return lambda texts: [{one["label"]: one["score"] for one in found} for found in classify(texts)]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model")
parser.add_argument("--port", type=int)
arguments = parser.parse_args()
app, score = FastAPI(), _scorer(arguments.model)


@app.post("/threads")
def in_threads(asked: Texts):
    return {"results": [{"label": max(scores, key=scores.get), "scores": scores} for scores in score(asked.texts)]}


@app.post("/loop")
async def in_the_loop(asked: Texts):
    return in_threads(asked)


uvicorn.run(app, port=arguments.port, log_level="error")
