"""Filling a template, and writing a report's two files."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ghirbal import __version__
from ghirbal.attacks.attack import NO_CAP
from ghirbal.errors import InputError
from ghirbal.evaluation import wording
from ghirbal.evaluation.verdict import Subject, of_100
from ghirbal.explainers.display import weighted_html, without_controls
from ghirbal.files import StrPath, to_json, write_text
from ghirbal.models import MODEL_FOLDER
from ghirbal.report.parts import posts
from ghirbal.report.parts.plots import COLOURS

HTML, JSON = "report.html", "report.json"
FORMAT = 1


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("ghirbal.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"version": __version__, "edited_post": posts.edited_post, "weighted_html": weighted_html}
    templates.globals |= {"no_cap": NO_CAP, "colours": COLOURS}
    templates.filters |= {
        "percent": wording.percent,
        "decimal": wording.decimal,
        "with_count": wording.with_count,
        "count": "{:,}".format,
        "isolated": posts.isolated,
        "post": posts.post,
        "plain": without_controls,
        "of_100": of_100,
    }
    return templates


def render(template: str, subject: Subject | None = None, **context: Any) -> str:
    """A page from `templates/`. Every value is escaped, and a name that is missing is an error."""
    return _templates().get_template(template).render(context, subject=subject or Subject(), today=date.today())


def check_report_folder(folder: StrPath, kind: str = "audit") -> None:
    """Refuse a folder where a report would replace anything but one of its kind. Call this before long work, too."""
    folder = Path(folder)
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file. Give a folder for the report.")
    if MODEL_FOLDER.holds(folder):
        raise InputError(f"{folder} is a model. Choose another folder for the report.")
    for name, signature in {HTML: '<meta name="generator" content="Ghirbal', JSON: f'"report": "{kind}"'}.items():
        if (path := folder / name).exists() and not _starts_with(path, signature.encode()):
            raise InputError(f"{path} is not a Ghirbal {kind} report and would be lost. Choose another folder.")


def check_not_report(file: Path) -> None:
    """Refuse a file that is one of a report's two."""
    file = file.resolve()
    if file.name.lower() in (HTML, JSON) and _starts_with(file.with_name(JSON), b'"report": "'):
        raise InputError(f"{file} is part of a Ghirbal report and would be lost. Give the output another name.")


def remove_report(folder: StrPath) -> None:
    for name in (HTML, JSON):
        Path(folder, name).unlink(missing_ok=True)


def write_report(
    folder: StrPath, kind: str, results: Mapping[str, Any], subject: Subject | None = None, **context: Any
) -> Path:
    """Write `results` and any verdict as JSON, and the template `kind`.html as the page, and give the page's path."""
    check_report_folder(folder, kind)
    page = render(f"{kind}.html", subject, **context)
    verdict = {"verdict": asdict(context["verdict"])} if "verdict" in context else {}
    names = {"model": subject and subject.model, "file": subject and subject.data}
    about = {"about": names | {"date": date.today().isoformat()}}
    remove_report(folder)
    write_text(
        Path(folder) / JSON,
        to_json({"ghirbal": __version__, "format": FORMAT, "report": kind, **about, **verdict, **results}),
    )
    write_text(Path(folder) / HTML, page)
    return Path(folder) / HTML


def _starts_with(path: Path, signature: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return signature in file.read(300)
