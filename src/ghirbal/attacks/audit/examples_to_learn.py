"""Adversarial examples without the bookkeeping of an audit, for training on."""

from collections.abc import Sequence
from typing import NamedTuple

from ghirbal.attacks.attack import Attack
from ghirbal.attacks.audit.goals import goals_by_class
from ghirbal.attacks.audit.runner import Runner, Task
from ghirbal.attacks.catalog import chosen_attacks
from ghirbal.disguises.edits import Draft
from ghirbal.models import Model, Scorer
from ghirbal.progress import progress


class Found(NamedTuple):
    """`text` fooled the model, or else came nearest to it. If nothing was tried, it is the post itself."""

    text: str
    outcome: str
    edits: int = 0
    queries: int = 0


def find_examples(
    model: Model,
    texts: Sequence[str],
    targets: Sequence[int],
    attack: str | Attack = "adaptive",
    edits: int | None = None,
    queries: int | None = None,
    seed: int = 0,
) -> list[Found]:
    """One result for each text. `targets` are the true classes, as positions in `model.classes_`.

    Unlike an audit, this also attacks a harmful post that the model gives the wrong harmful label.
    """
    (chosen,) = chosen_attacks(attack, {"edits": edits, "queries": queries})
    goals, probabilities = goals_by_class(model, model.policy_.harmful), model.predict_proba(texts)
    tasks = [Task(row, text, goals[targets[row]], probabilities[row]) for row, text in enumerate(texts)]
    tasks = [task for task in tasks if not task.goal.met(task.probabilities)]
    found = [Found(text, "already_wrong") for text in texts]
    with progress("Finding adversarial examples", len(tasks)) as advance:
        for job in Runner(Scorer(model), chosen.prepared(model), seed=seed).run(tasks):
            closest = job.post.closest[1] if job.post.closest else Draft(job.task.text)
            draft = job.success[0] if job.success else closest
            found[job.task.id] = Found(draft.text, str(job.outcome), len(draft.edits), job.queries)
            advance(1)
    return found
