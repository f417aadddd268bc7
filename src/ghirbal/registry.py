"""Things that users choose by name, imported only when chosen."""

import sys
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from ghirbal.errors import InputError

EXTRA_OF_PACKAGE = dict.fromkeys(("accelerate", "ctranslate2", "tokenizers", "torch", "transformers"), "neural")
EXTRA_OF_PACKAGE |= dict.fromkeys(("fastapi", "prometheus_client", "starlette", "uvicorn"), "serve")
EXTRA_OF_PACKAGE |= {"optuna": "tune", "ray": "ray"}


def choose[Choice](what: str, name: str, choices: Mapping[str, Choice]) -> Choice:
    """The named choice, or an error that lists the valid names."""
    if name not in choices:
        raise InputError(f"Unknown {what} {name!r}. Choose from: {', '.join(choices)}.")
    return choices[name]


def import_object(path: str) -> Any:
    """Import one of Ghirbal's own modules, or a `module:object`; a missing extra gives the command that installs it."""
    try:
        # Without a colon, `resolve_name` would swallow the failed import.
        return resolve_name(path if ":" in path else f"{path}:")
    except ModuleNotFoundError as error:
        extra = EXTRA_OF_PACKAGE.get(error.name or "")
        if extra is None:
            raise
        if extra == "ray" and sys.version_info >= (3, 15):
            raise InputError("Ray has no build for Python 3.15. Leave out --ray, or use Python 3.14.") from error
        raise InputError(f'This needs {error.name}. In Ghirbal\'s folder, run: pip install ".[{extra}]"') from error
