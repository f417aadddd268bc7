"""Teaching a model what others say of unlabelled posts."""

from collections.abc import Sequence

import numpy as np

from ghirbal.errors import InputError
from ghirbal.estimators.examples import Training
from ghirbal.estimators.scores import Scores
from ghirbal.models import Model
from ghirbal.models.labels import match_labels
from ghirbal.progress import track
from ghirbal.text.packed import chunks, pack

# A post that only teachers have scored counts this much beside a labelled one.
_WEIGHT = 0.5


def with_teaching(training: Training, student: Model, teachers: Sequence[Model], corpus: Sequence[str]) -> Training:
    """Add the corpus, with the teachers' mean probabilities as its targets."""
    labelled = set(training.texts)
    posts = [text for text in dict.fromkeys(corpus) if text.strip() and text not in labelled]
    if not posts:
        raise InputError("A teacher needs unlabelled posts to score. Give a file of them with --corpus.")
    answers = np.ma.masked_invalid([answers_of(teacher, student, posts) for teacher in teachers])
    return training.plus_scored(posts, answers.mean(axis=0).filled(np.nan), _WEIGHT)


def answers_of(teacher: Model, student: Model, posts: Sequence[str]) -> Scores:
    """In the student's columns. A category that the teacher lacks is unknown."""
    theirs, ours = list(map(str, teacher.classes_)), list(map(str, student.classes_))
    columns = match_labels(theirs, ours, numbered=teacher.numbered_)
    if sorted(columns) != list(range(len(theirs))):
        raise InputError(f"The teacher's classes are {', '.join(theirs)}, but the data's are {', '.join(ours)}.")
    parts = []
    for chunk in track(list(chunks(posts)), "Asking the teacher"):
        found, unknown = teacher.assess(pack(chunk)), np.full(len(chunk), np.nan)
        named = dict(zip(teacher.categories_, found.categories.T, strict=True))
        parts.append(
            np.column_stack(
                [found.probabilities[:, columns], *(named.get(name, unknown) for name in student.categories_)]
            )
        )
    return np.concatenate(parts)
