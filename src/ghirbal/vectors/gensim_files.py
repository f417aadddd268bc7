"""gensim's pickles, read as data. No name in the file is ever imported, so none of its code can run."""

import pickle
from io import BufferedIOBase
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from ghirbal.errors import InputError
from ghirbal.vectors.kernels import Floats
from ghirbal.vectors.subwords import with_subwords

# gensim renamed these in versions 4.0 and 3.3.
_WORD_LISTS = ("index_to_key", "index2word", "index2entity")
_MATRICES = ("vectors", "syn0")


class _Record:
    """Stands in for every class and function, and only keeps what the file hands to it."""

    __slots__ = ("arguments", "state")
    arguments: tuple[Any, ...]
    state: Any

    def __new__(cls, *arguments: Any, **_: Any) -> _Record:
        record = super().__new__(cls)
        record.arguments, record.state = arguments, None
        return record

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def _ignore(self, *_: Any) -> None:
        """For what the file takes to be a dictionary or a list."""

    __setitem__ = append = extend = _ignore


class _Reader(pickle._Unpickler):
    """The reader in Python. The one in C fills as much memory as a damaged index asks for."""

    # So would a bytearray, before any of its bytes were read.
    dispatch: ClassVar = pickle._Unpickler.dispatch | {
        pickle.BYTEARRAY8[0]: pickle._Unpickler.dispatch[pickle.BINBYTES8[0]]
    }

    def find_class(self, module: str, name: str) -> type[_Record]:
        return _Record


def read_gensim(stream: BufferedIOBase, path: Path) -> tuple[list[str], Floats]:
    """The words and vectors of a Word2Vec or FastText model, or of their KeyedVectors."""
    try:
        fields, prefix = _Reader(stream, encoding="latin1").load().state, path
        if "wv" in fields:
            fields, prefix = fields["wv"].state, path.with_name(f"{path.name}.wv")
        words = list(next(fields[name] for name in _WORD_LISTS if name in fields))
        if not all(isinstance(word, str) for word in words):
            raise TypeError
        if "vectors" not in fields.get("__ignoreds", ()):
            return words, _matrix(fields, prefix, *_MATRICES)
        # Since version 4, gensim saves only the parts of FastText's vectors, and adds them up when it loads them.
        own, ngrams = _matrix(fields, prefix, "vectors_vocab"), _matrix(fields, prefix, "vectors_ngrams")
        return words, with_subwords(words, own, ngrams, int(fields["min_n"]), int(fields["max_n"]))
    except InputError:
        raise
    # A damaged pickle can raise nearly anything.
    except Exception as error:
        raise InputError(
            f"{path} is a pickle, but not a whole gensim Word2Vec or FastText model, or KeyedVectors. "
            "Nothing in it was run."
        ) from error


def _matrix(fields: dict[str, Any], prefix: Path, *names: str) -> Floats:
    inline = next((fields[name] for name in names if fields.get(name) is not None), None)
    return _side_file(prefix, names) if inline is None else _array(inline)


def _array(record: _Record) -> Floats:
    if record.state is None:
        data, dtype, shape, order = record.arguments[:4]
    else:
        _, shape, dtype, by_column, data = record.state
        order = "F" if by_column else "C"
    # Pickles made for Python 2 hold bytes as Latin-1 text.
    data = data.arguments[0] if isinstance(data, _Record) else data
    data = data.encode("latin1") if isinstance(data, str) else data
    kind = np.dtype({"f2": "f2", "f4": "f4", "f8": "f8"}[dtype.arguments[0]]).newbyteorder(dtype.state[1])
    return np.frombuffer(data, kind).reshape(shape, order=order)


def _side_file(prefix: Path, names: tuple[str, ...]) -> Floats:
    """Large arrays lie beside the pickle. Their names are ours: the file cannot point elsewhere."""
    paths = [Path(f"{prefix}.{name}.{suffix}") for name in names for suffix in ("npy", "npz")]
    path = next(filter(Path.is_file, paths), None)
    if path is None:
        raise InputError(
            f"The vectors are in a side file, {paths[0].name} or {paths[1].name}. Put it in the same folder."
        )
    try:
        loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        matrix: Floats = np.asarray(loaded["val"] if path.suffix == ".npz" else loaded)
        if matrix.dtype.kind != "f":
            raise ValueError
    # NumPy parses the header as Python, and lets that parser's errors through.
    except Exception as error:
        raise InputError(f"{path} is not a whole array of floats. Copy it again.") from error
    return matrix
