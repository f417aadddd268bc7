"""Finding a model's files, in a folder or on the Hugging Face hub."""

import hashlib
from pathlib import Path

from ghirbal.errors import InputError

# Data only: a repository's code is never fetched.
_SETTINGS_AND_VOCABULARY = ["*.json", "*.txt", "*.model", "*.codes"]
_WEIGHTS = ("*.safetensors", "pytorch_model*.bin")


def locate(name: str) -> Path:
    """The folder of that name, or the hub model of that name once it is downloaded."""
    folder = Path(name).expanduser()
    if not folder.exists():
        # A mistyped folder must not become a download.
        if name.startswith((".", "~")) or len(folder.parts) > 2 or (len(folder.parts) == 2 and folder.parent.is_dir()):
            raise InputError(f"There is no folder {name}. Give a preset, a Hugging Face name or a model's folder.")
        folder = _download(name)
    if not (folder / "config.json").is_file():
        raise InputError(f"{name} is not a Hugging Face model: it has no config.json.")
    return folder.resolve()


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    for weights in _WEIGHTS:
        try:
            patterns = [*_SETTINGS_AND_VOCABULARY, weights]
            folder = Path(snapshot_download(name, allow_patterns=patterns, ignore_patterns="*/*"))
        except Exception as error:
            raise InputError(
                f"Cannot download {name} from Hugging Face ({first_line(error)}). Check the name, your connection "
                "and, for a gated model, `hf auth login`; or give a folder that holds the model."
            ) from error
        if any(folder.glob(weights)):
            return folder
    raise InputError(f"{name} has no PyTorch weights (model.safetensors or pytorch_model.bin).")


def first_line(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0][:300]}"


def model_files(folder: Path) -> list[Path]:
    """The files that decide a model's answers, without what a training run may have left beside them."""
    weights = next((pattern for pattern in _WEIGHTS if any(folder.glob(pattern))), _WEIGHTS[0])
    return sorted(path for pattern in (*_SETTINGS_AND_VOCABULARY, weights) for path in folder.glob(pattern))


def digest_of(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in model_files(folder):
        with path.open("rb") as file:
            digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]
