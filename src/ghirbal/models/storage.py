"""A saved model's folder, and what its manifest must hold."""

from pathlib import Path
from typing import Any

from ghirbal.files import FolderFormat, digest

MODEL_FOLDER = FolderFormat("model", "ghirbal.json", version=1)
READY, READY_FOLDER = "ready", Path(__file__).with_name("ready_made")

_NAMES: Any = list | None
_TYPES: dict[str, Any] = {
    "kind": str,
    "settings": dict,
    "classes": list,
    "policy": dict,
    "profile": dict,
    "state": dict,
}
_TYPES |= {"training_seconds": int | float | None, "numbered": bool | None}
_TYPES |= {
    "scripts": _NAMES,
    "languages": _NAMES,
    "categories": _NAMES,
    "validation": dict | None,
    "prior": dict | None,
}


def check_manifest(manifest: dict[str, Any]) -> None:
    """Raises TypeError, which names the entry."""
    for name, kind in _TYPES.items():
        value = manifest.get(name)
        if not isinstance(value, kind) or (kind is _NAMES and not all(isinstance(one, str) for one in value or ())):
            raise TypeError(f"{name} is {value!r:.40}")
    classes, policy = manifest["classes"], manifest["policy"]
    if len(classes) < 2 or not all(isinstance(name, str | int | float) for name in classes):
        raise TypeError(f"classes is {classes!r:.40}")
    fits = all(len(policy[name]) in (1, len(classes)) for name in ("bias", "offsets"))
    fits &= len(policy.get("categories", ())) == len(manifest.get("categories") or ())
    if not (fits and set(policy["harmful"]) < set(range(len(classes)))):
        raise TypeError("policy does not fit the classes")


def version_of(folder: Path) -> str:
    """A hash of all that decides the model's answers: the same data and seed give the same one."""
    manifest = MODEL_FOLDER.open(folder) | {"training_seconds": None}
    return digest(manifest)
