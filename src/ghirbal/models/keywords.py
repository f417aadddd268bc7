"""The settings that public functions take as keywords, so that a type checker refuses a misspelt one."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from ghirbal.files import StrPath


class Keywords(TypedDict, total=False):
    """Every estimator's settings, and those of `Model` that no public function has as a parameter of its own."""

    profile: str | None
    balance: str
    false_positive_budget: float
    review_budget: float
    threshold: float | None
    knowledge: bool

    attention: str
    batch_size: int
    bidirectional: bool
    channels: int
    checkpoints: StrPath | None
    cnn: Mapping[str, Any]
    cnn_weight: float
    cost: float
    decay: str
    dense: int
    dense_sizes: Sequence[int]
    depth: int
    dilations: int | Sequence[int]
    dim: int
    disguised: float
    dropout: float
    embedding_rate: float
    encoder: StrPath | Sequence[StrPath] | None
    epochs: int | None
    features: int
    filters: Sequence[int]
    fit_weights: bool
    gamma: float
    heads: int
    hidden: int
    kernels: int | Sequence[int]
    l2: float
    learning_rate: float | None
    linear_weight: float
    lstm_layers: int
    lstm_units: int
    max_tokens: int
    members: Sequence[Any]
    min_count: int
    optimizer: str
    patience: int
    pool: int
    protected: Sequence[str]
    rate: float
    reduced_size: int
    search_epochs: int
    searched: int
    segmenter: str
    skip: Sequence[str]
    transformer: Mapping[str, Any]
    trees: int
    vector_weight: float
    vector_words: int
    vectors: StrPath | None
    vocabulary_size: int
    warmup: float
    wary: bool
    weight_decay: float
    weights: Sequence[float] | None
    windows: bool
    word_weight: float


class KeywordsWithSeed(Keywords, total=False):
    seed: int


class KeywordsWithHarmful(Keywords, total=False):
    harmful: Sequence[str] | None


class TrainKeywords(KeywordsWithSeed, KeywordsWithHarmful):
    pass


class ExperimentKeywords(KeywordsWithHarmful, total=False):
    defended: bool


class CompareKeywords(Keywords, total=False):
    defended: bool
    rounds: int | None
