"""What requests and answers hold. OpenAPI is written from these."""

from typing import Annotated, Any, Literal, NotRequired, TypedDict

from pydantic import BaseModel, ConfigDict, Field

Direction = Annotated[str, Field(description="`rtl` or `ltr`.")]


class Asked(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class Texts(Asked):
    # Without fail_fast, a megabyte of numbers would make half a million errors.
    texts: list[str] = Field(fail_fast=True, examples=[["يا غ ب ي", "صباح الخير"]])


class TextsToClassify(Texts):
    mask: bool = Field(False, description="Also give each text with its abusive words starred.")


class TextsToExplain(Texts):
    method: str = Field("shap", description="One of the `methods` in /v1/model.", examples=["shap"])


class TextToDisguise(Asked):
    text: str
    seed: int = Field(0, ge=0, lt=2**31)


class Labelled(Asked):
    row: int = Field(ge=1, lt=2**31)
    text: str
    label: str
    labelled_by: Literal["model", "moderator"]
    model_label: str | None = None
    cells: list[str] = Field([], fail_fast=True, description="One for each of `columns`.")


class LabelledPosts(Asked):
    posts: list[Labelled] = Field(fail_fast=True)
    columns: list[str] = Field([], fail_fast=True, description="The names of the file's other columns.")
    header: bool = Field(True, description="False for the later parts of a long file.")


class FiredRule(TypedDict):
    action: Literal["allow", "review", "block"]
    entry: Annotated[str, Field(description="As the rules file spells it, or a category's name.")]
    start: Annotated[int, Field(description="In code points. For a category, `start` and `end` are 0.")]
    end: int
    text: str
    certain: Annotated[bool, Field(description="A doubtful match asks for review, even if its action is `block`.")]
    kind: Literal["word", "category"]


class Result(TypedDict):
    label: Annotated[str, Field(description="By the model's threshold, so not always the likeliest class.")]
    scores: dict[str, float]
    risk: Annotated[float | None, Field(description="The probability of any harmful class; null if there is none.")]
    decision: Literal["allow", "review", "block"] | None
    reason: Annotated[
        Literal["guessed-reading", "unreadable-text", "work-limit", "rule", "doubtful-rule"] | None,
        Field(description="Why the post has its decision, if not for its risk alone."),
    ]
    categories: Annotated[dict[str, float], Field(description="Empty for a model without categories.")]
    rules: list[FiredRule]
    masked: Annotated[str | None, Field(description="With abusive words starred; on request, and in an explanation.")]
    model_version: str
    restored: Annotated[str, Field(description="A guess at the post as it was before any disguise.")]
    disguises: list[str]
    script: str | None
    unfamiliar_script: Annotated[bool | None, Field(description="Null if the model's scripts are unknown.")]


class Explained(Result):
    method: str
    words: list[str]
    spans: Annotated[list[tuple[int, int]], Field(description="Each word's start and end, in code points.")]
    weights: Annotated[list[float], Field(description="Positive towards the label.")]
    harm_weights: Annotated[list[float] | None, Field(description="Positive towards harm; null with no such class.")]
    base: float
    direction: Direction


class Disguised(Result):
    kind: str
    text: str
    direction: Direction


class Results(TypedDict):
    results: list[Result]


class Explanations(TypedDict):
    results: list[Explained]


class Disguises(TypedDict):
    results: list[Disguised]


class Post(TypedDict):
    id: Annotated[str, Field(description="A hash of the row and the text, which a download keeps.")]
    row: Annotated[int, Field(description="As a spreadsheet numbers it; in a download, its row in the first file.")]
    cells: Annotated[list[str], Field(description="One for each of `columns`.")]
    text: str
    direction: Direction
    label: Annotated[str | None, Field(description="A moderator's label, in a file that came from /v1/download.")]


class Upload(TypedDict):
    posts: list[Post]
    empty_rows: int
    columns: Annotated[list[str], Field(description="The file's other columns.")]
    text_column: str
    is_download: bool


class Details(TypedDict):
    name: str
    kind: str
    model_version: str
    ghirbal_version: str
    classes: list[str]
    harmful: list[str]
    categories: Annotated[dict[str, float], Field(description="The probability above which a post has each.")]
    review_above: float
    block_above: float
    profile: str
    scripts: list[str] | None
    languages: list[str] | None
    methods: list[str]
    limits: dict[str, int]


class Status(TypedDict):
    status: str


class Problem(TypedDict):
    detail: str
    code: NotRequired[Annotated[str, Field(description="The limit that was passed, or why a file is unreadable.")]]
    values: NotRequired[dict[str, Any]]
