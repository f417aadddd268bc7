"""Write docs/reference.md from the commands' help and the functions' docstrings. A test checks that it is current."""

import inspect
import re
from collections import Counter
from pathlib import Path

from typer.main import get_command

import ghirbal
import ghirbal.vectors
from ghirbal.cli.app import app
from ghirbal.models import Model

PAGE = Path(__file__).parents[1] / "docs/reference.md"
MODEL_METHODS = ("classify", "predict", "predict_proba", "decide", "save", "fit", "score")
INTRODUCTION = """\
# Reference

Written by `python scripts/write_reference.py`. Results go to standard output, and progress to standard error. A command
exits with 0 for success, 1 for a failed threshold and 2 for bad input. In Python, bad input raises `InputError`.
"""


def commands(group, prefix="ghirbal"):
    for name, command in group.commands.items():
        yield from (
            commands(command, f"{prefix} {name}") if hasattr(command, "commands") else [(f"{prefix} {name}", command)]
        )


def row(parameter):
    """A parameter as it is typed, and its help."""
    if parameter.param_type_name == "argument":
        return parameter.metavar or parameter.name.upper(), parameter.help or ""
    typed = " ".join(
        filter(None, ["/".join([min(parameter.opts, key=len), *parameter.secondary_opts]), parameter.metavar])
    )
    default = "" if parameter.default is None or parameter.is_flag else f" [default: {parameter.default}]"
    return typed, f"{parameter.help}{default}"


def table(rows):
    lines = (f"`{typed}` \0 {' '.join(text.split())}".replace("|", "\\|").replace("\0", "|") for typed, text in rows)
    return "\n".join(["| | |", "| --- | --- |", *(f"| {line} |" for line in lines)])


def command_sections():
    found = dict(commands(get_command(app)))
    counts = Counter(row(parameter) for command in found.values() for parameter in command.params)
    # Of two meanings of one spelling, the commoner is the shared one.
    usual = {typed: text for (typed, text), count in reversed(counts.most_common()) if count > 1 and text}
    shared = sorted(usual.items())
    yield f"## Shared arguments and options\n\n{table(shared)}"
    yield "## Commands"
    for name, command in found.items():
        needed = [
            row(parameter)[0]
            for parameter in command.params
            if parameter.required or not parameter.opts[0].startswith("-")
        ]
        rows = [row(parameter) for parameter in command.params]
        yield f"### `{' '.join([name, *needed])}`\n\n{command.help}"
        if others := [
            f"`{typed.split()[0]}`" for typed, text in rows if (typed, text) in shared and typed not in needed
        ]:
            yield f"Shared options: {', '.join(others)}."
        if own := [(typed, text) for typed, text in rows if text and (typed, text) not in shared]:
            yield table(own)


def entry(name, function):
    bare = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    signature = inspect.Signature([each for each in bare if each.name != "self"])
    summary, _, arguments = (inspect.getdoc(function) or "").partition("\nArgs:\n")
    described = re.findall(r"^    ([\w*]+): (.*(?:\n {8}.*)*)", arguments, re.MULTILINE)
    head = f"- `{name}{signature}`<br>{' '.join(summary.split())}".removesuffix("<br>")
    return "\n".join([head, *(f"  - `{argument}`: {' '.join(text.split())}" for argument, text in described)])


def python_sections():
    yield "## Python"
    for module in (ghirbal, ghirbal.vectors):
        members = {name: getattr(module, name) for name in module.__all__}
        yield f"### `{module.__name__}`"
        yield "\n".join(entry(name, member) for name, member in members.items() if inspect.isfunction(member))
    yield "### A model\n\n`classes_` names the columns of `predict_proba`, and `harmful_` the harmful classes."
    yield "\n".join(entry(name, getattr(Model, name)) for name in MODEL_METHODS)


def reference():
    return "\n\n".join([INTRODUCTION.strip(), *command_sections(), *python_sections()]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
