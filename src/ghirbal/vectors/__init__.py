"""Word vectors: training them, asking them questions, and moving them in and out of other formats."""

from ghirbal.vectors.encoding import Posts
from ghirbal.vectors.importing import import_vectors
from ghirbal.vectors.training import train_paper_variants, train_vectors
from ghirbal.vectors.vectors import Neighbour, Vectors
from ghirbal.vectors.vocabulary import Vocabulary
from ghirbal.vectors.word2vec_files import export_vectors

__all__ = [
    "Neighbour",
    "Posts",
    "Vectors",
    "Vocabulary",
    "export_vectors",
    "import_vectors",
    "train_paper_variants",
    "train_vectors",
]
