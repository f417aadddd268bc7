"""Encoders that users choose by a short name, each with the text that it expects."""

from dataclasses import dataclass

from ghirbal.text import Profile
from ghirbal.text.arabert import arabert_steps
from ghirbal.text.morphology.segmenter import Segment
from ghirbal.text.steps import Step, Substitute


@dataclass(frozen=True)
class Preset:
    hub_name: str
    steps: tuple[Step, ...] = ()
    notice: str = ""


# Each also matches what the defence leaves in its place.
_LINK = r"(?:https?://|www\.)\S+|\bURL\b"
_MENTION = r"(?<!\w)@\w+"

_NO_MARKS = Substitute(r"[\u064b-\u0652\u0670\u0640]+", "")
_ARABERT, _ARABERT_TWITTER = arabert_steps(), arabert_steps(emoji=True)

PRESETS = {
    "camelbert": Preset("CAMeL-Lab/bert-base-arabic-camelbert-mix", (_NO_MARKS,)),
    "arabert": Preset("aubmindlab/bert-base-arabertv02", _ARABERT),
    "araelectra": Preset("aubmindlab/araelectra-base-discriminator", _ARABERT),
    "aragpt2": Preset("aubmindlab/aragpt2-base", _ARABERT),
    "arabert-twitter": Preset("aubmindlab/bert-base-arabertv02-twitter", _ARABERT_TWITTER),
    "arabert-segmented": Preset("aubmindlab/bert-base-arabertv2", (*_ARABERT, Segment(spaced=True))),
    "marbert": Preset("UBC-NLP/MARBERTv2", notice="MARBERT is for research use only; so is a model trained from it."),
    "xlm-t": Preset("cardiffnlp/twitter-xlm-roberta-base", (Substitute(_LINK, "http"), Substitute(_MENTION, "@user"))),
    "mbert": Preset("google-bert/bert-base-multilingual-cased"),
    "xlm-r": Preset("FacebookAI/xlm-roberta-base"),
    "minilm": Preset("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
}


def preset_of(encoder: str) -> Preset:
    """The preset with this short name or hub name. Any other encoder gets its text as the defence leaves it."""
    found = (preset for name, preset in PRESETS.items() if encoder.lower() in (name, preset.hub_name.lower()))
    return next(found, Preset(encoder))


def profile_of(encoder: str) -> Profile:
    return Profile(encoder, preset_of(encoder).steps)
