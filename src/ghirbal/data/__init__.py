"""Files of posts: reading, writing and splitting them."""

from ghirbal.data.dataset import Dataset, Flaws
from ghirbal.data.extending import write_extended, write_texts
from ghirbal.data.labels import label_key
from ghirbal.data.public import download, public_sets
from ghirbal.data.reading import Source, bundled, read, sample
from ghirbal.data.repeats import near_repeat_groups
from ghirbal.data.splits import check_trainable, fold_numbers, split, trainable, training_and_test
from ghirbal.data.streaming import Batch, Posts, open_posts, stream_texts
from ghirbal.data.writing import write_table

__all__ = [
    "Batch",
    "Dataset",
    "Flaws",
    "Posts",
    "Source",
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
    "write_extended",
    "write_table",
    "write_texts",
]
