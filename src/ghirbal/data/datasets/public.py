"""Public data sets, downloaded by name from pinned commits into the user's cache."""

import csv
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from ghirbal.data.names import Column
from ghirbal.errors import InputError
from ghirbal.files import StrPath
from ghirbal.progress import log
from ghirbal.registry import choose

MIRROR = "GHIRBAL_DATASETS_URL"
_GITHUB = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class PublicSet:
    """`text` and `label` name its columns, where they cannot be found from the file."""

    name: str
    task: str
    credit: str
    licence: str
    text: str
    label: str
    bytes: int
    repository: str
    commit: str
    path: str
    sha256: str

    @property
    def url(self) -> str:
        return f"{(os.environ.get(MIRROR) or _GITHUB).rstrip('/')}/{self.repository}/{self.commit}/{self.path}"

    @property
    def file(self) -> Path:
        from platformdirs import user_cache_path

        return user_cache_path("ghirbal") / "datasets" / f"{self.name}{PurePosixPath(self.path).suffix}"

    def fetch(self) -> Path:
        """The checksum is checked at each use, and a damaged copy is replaced."""
        import pooch

        pooch.get_logger().setLevel("WARNING")
        if not self.file.exists():
            log.info(f"Downloading {self.name} from {self.url}\nBy {self.credit}. Licence: {self.licence}.")
        try:
            return Path(pooch.retrieve(self.url, f"sha256:{self.sha256}", self.file.name, self.file.parent))
        except OSError as error:
            remedy = f"Try again, set {MIRROR} to a mirror, or put the file at {self.file}."
            raise InputError(f"Cannot download {self.name} from {self.url}: {error}. {remedy}") from error
        except ValueError as error:
            raise InputError(
                f"{self.url} did not give the file with the expected checksum. It was not kept."
            ) from error


@cache
def public_sets() -> dict[str, PublicSet]:
    with Path(__file__).with_name("public.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return {row["name"]: PublicSet(**row | {"bytes": int(row["bytes"])}) for row in rows}  # type: ignore[arg-type]


def download(name: str) -> Path:
    """The path of a public data set in the cache."""
    return choose("data set", name, public_sets()).fetch()


def located(
    source: StrPath, text: Column | None = None, label: Column | None = None
) -> tuple[StrPath, Column | None, Column | None]:
    """The file and columns to read. Only a string that is exactly a set's name, and no local path, means that set."""
    if not isinstance(source, str) or os.path.lexists(source) or source not in public_sets():
        return source, text, label
    found = public_sets()[source]
    return found.fetch(), found.text or None if text is None else text, found.label or None if label is None else label
