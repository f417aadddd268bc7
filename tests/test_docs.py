"""The manual's commands parse, its examples run, its links resolve and its reference is current."""

import re
import runpy
import shlex
from pathlib import Path

import pandas as pd
import pytest
from typer.main import get_command

import ghirbal
from ghirbal.cli.app import app, expanded

ROOT = Path(__file__).parents[1]
PAGES = sorted(str(page.relative_to(ROOT)) for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
# The other pages' examples download encoders, start servers or train for minutes. Their commands are only parsed.
RUN = ["advchar", "audit", "data", "defence", "evaluation", "explanations", "models", "policy", "vectors"]
# Examples that need what only the reader has, that never end, or that another test runs.
NOT_RUN = (
    "owner/classifier",
    "my_module:",
    "--sample -o",
    "--ray",
    "ghirbal serve",
    "mlm",
    "paraphras",
    "conjunctions",
)


def blocks(page):
    return re.findall(r"^```(sh|python|toml)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.MULTILINE | re.DOTALL)


def command_lines(code):
    lines = code.replace("\\\n", " ").splitlines()
    return [line for line in lines if line.startswith("ghirbal ")]


def words(line):
    return shlex.split(re.split(r" [|>&] ?| &$", line)[0], comments=True)[1:]


@pytest.mark.parametrize("page", PAGES)
def test_commands_parse(page):
    for line in (line for language, code in blocks(page) if language == "sh" for line in command_lines(code)):
        command, arguments = get_command(app), expanded(words(line))
        while hasattr(command, "commands"):
            command = command.commands[arguments.pop(0)]
        command.make_context(line, arguments)


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", (ROOT / page).read_text("utf-8")):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_reference_is_current():
    written = runpy.run_path(ROOT / "scripts/write_reference.py")["reference"]()
    assert (ROOT / "docs/reference.md").read_text("utf-8") == written, "run scripts/write_reference.py"


@pytest.fixture
def desk(sample_parts, defended, undefended, tmp_path, monkeypatch):
    """The files and variables that the examples take for granted."""
    monkeypatch.chdir(tmp_path)
    train, test = (pd.DataFrame({"text": part.texts, "label": part.labels}) for part in sample_parts)
    train, test = (
        train.sample(120, random_state=0).assign(dialect="gulf"),
        test.sample(12, random_state=0).assign(dialect="gulf"),
    )
    for name in ("train.csv", "labelled.csv", "more.csv"):
        train.to_csv(name, index=False)
    train[:40].to_csv("posts.csv", index=False)
    train[["text"]].to_csv("comments.csv", index=False)
    for name in ("test.csv", "new.csv"):
        test.to_csv(name, index=False)
    for name in ("posts.xlsx", "new.xlsx"):
        test.to_excel(name, index=False)
    asked = "خريج قهوة شاي مصر القاهرة العراق مطعم 🌸"
    pd.Series([f"{text} {asked}" for text in sample_parts[0].texts]).to_csv("posts.txt.gz", index=False, header=False)
    for name in ("MODEL", "out/model"):
        defended.save(name)
    undefended.save("OTHER")
    data = ghirbal.read("test.csv")
    texts, labels = list(train.text), list(train.label)
    return {"ghirbal": ghirbal, "model": defended, "data": data, "texts": texts, "labels": labels, "posts": data.texts}


def run_page(page, cli, variables):
    for language, code in blocks(page):
        if language == "toml":
            Path("rules.toml").write_text(code, "utf-8")
        if language == "python":
            exec(compile(code, page, "exec", dont_inherit=True), variables)
        for line in command_lines(code) if language == "sh" else ():
            if not any(sign in line for sign in NOT_RUN):
                done = cli(*words(line))
                assert done.code in ((0, 1) if "--fail-under" in line else (0,)), f"{line}\n{done.err}"


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{name}.md" for name in RUN)])
def test_examples_run(page, cli, desk):
    run_page(page, cli, desk)


def test_the_guide_runs(cli, desk, sample_parts):
    train = sample_parts[0]
    pd.DataFrame({"text": train.texts, "label": train.labels}).to_csv("labelled.csv", index=False)
    run_page("docs/guide.md", lambda *line: cli(*line, *["--limit", 20] * (line[0] == "run")), desk)
    harmless, disguised = desk["found"].decisions
    assert harmless == "allow" != disguised
    assert {"decision", "label", "p_harmful", "p_threat", "reason"} <= set(pd.read_csv("scored.csv"))
