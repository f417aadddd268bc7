"""Rewriting posts with a sequence-to-sequence model."""

from collections.abc import Sequence

from transformers import AutoModelForSeq2SeqLM

from ghirbal.attacks.language_models.opening import longest_input, open_language_model
from ghirbal.estimators.neural.pieces import without_surrogates
from ghirbal.estimators.transformer.loading import quietly

_LONGEST = 512
# Left alone, these models mostly copy a short post. They may not copy this many pieces in a row.
_COPIED_PIECES = 5


class Rewriter:
    def __init__(self, name: str) -> None:
        self.module, self.tokenizer = open_language_model(AutoModelForSeq2SeqLM, name, "paraphraser")
        self.limit = longest_input(self.module, self.tokenizer, _LONGEST)

    def __call__(self, prompts: Sequence[str]) -> list[str]:
        """Greedy, so the same post always gets the same rewrite. A post past the model's limit is cut."""
        texts = list(map(without_surrogates, prompts))
        inputs = self.tokenizer(texts, padding=True, truncation=True, max_length=self.limit, return_tensors="pt")
        allowed = (2 * inputs["attention_mask"].sum(1)).clamp(max=self.limit).tolist()
        with quietly():
            written = self.module.generate(
                input_ids=inputs["input_ids"].to(self.module.device),
                attention_mask=inputs["attention_mask"].to(self.module.device),
                do_sample=False,
                num_beams=1,
                min_length=0,
                max_new_tokens=max(allowed),
                no_repeat_ngram_size=3,
                encoder_no_repeat_ngram_size=_COPIED_PIECES,
            )
        # Each is cut to its own allowance, so that a longer post in its batch changes nothing.
        cut = [ids[: 1 + most] for ids, most in zip(written, allowed, strict=True)]
        return [text.strip() for text in self.tokenizer.batch_decode(cut, skip_special_tokens=True)]
