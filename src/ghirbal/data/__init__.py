"""Files of posts: reading, writing and splitting them."""

from ghirbal.data.datasets.dataset import Dataset, Flaws
from ghirbal.data.datasets.public import download, public_sets
from ghirbal.data.datasets.reading import DataSource, bundled, read, sample
from ghirbal.data.datasets.repeats import near_repeat_groups
from ghirbal.data.datasets.splits import check_trainable, fold_numbers, split, trainable, training_and_test
from ghirbal.data.datasets.streaming import Batch, PostStream, open_posts, stream_texts
from ghirbal.data.formats.writing import write_table
from ghirbal.data.labels import label_key

__all__ = [
    "Batch",
    "DataSource",
    "Dataset",
    "Flaws",
    "PostStream",
    "bundled",
    "check_trainable",
    "download",
    "fold_numbers",
    "label_key",
    "near_repeat_groups",
    "open_posts",
    "public_sets",
    "read",
    "sample",
    "split",
    "stream_texts",
    "trainable",
    "training_and_test",
    "write_table",
]
