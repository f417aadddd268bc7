"""Training on some posts and labelling others, once for each model and once for each member of an ensemble."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ghirbal.data import Dataset
from ghirbal.estimators.examples import Training
from ghirbal.estimators.scores import Targets
from ghirbal.experiments.store import Arrays, Store, key_of, stamped
from ghirbal.models import Model, create, match_labels
from ghirbal.models.ensembles.mixing import Opinion, weighted_mean
from ghirbal.models.ensembles.mixture import Mixture


@dataclass(frozen=True)
class TrainTest:
    """Models are trained as by `fit`, with no adversarial training."""

    train: Dataset
    test: Dataset
    store: Store

    @cached_property
    def targets(self) -> Targets:
        return match_labels(np.unique(self.train.labels), self.test.labels)

    @cached_property
    def _data(self) -> str:
        return key_of(self.train.texts, self.train.labels, self.test.texts)

    def is_done(self, name: str, settings: Mapping[str, Any]) -> bool:
        return self.store.get(self._key(create(name, **settings))) is not None

    def chosen(self, name: str, settings: Mapping[str, Any]) -> Targets:
        """The class that such a model gives each test post."""
        model = create(name, **settings)
        return self.store.recall(self._key(model), partial(self._run, model))["chosen"]

    def keep(self, name: str, settings: Mapping[str, Any], chosen: Targets) -> None:
        """Store what `chosen` gave elsewhere."""
        self.store.recall(self._key(create(name, **settings)), lambda: {"chosen": chosen})

    def _key(self, model: Model, *more: Any) -> str:
        return key_of(self._data, model.kind, stamped(model.get_params()), *more)

    def _run(self, model: Model) -> Arrays:
        with self.store.checkpoints() as folder:
            return self._train(model.set_params(checkpoints=folder) if "checkpoints" in model.get_params() else model)

    def _train(self, model: Model) -> Arrays:
        training = model.start(self.train.texts, self.train.labels)
        mixture = model.estimator
        if not isinstance(mixture, Mixture):
            return {"chosen": model.learn(training).policy_.choose(model.predict_proba(self.test.texts))}
        prepared = replace(training, texts=model.profile_(training.texts))
        answers = [self._answers(model, mixture, member, prepared) for member in reversed(mixture.members_)][::-1]
        opinions = [Opinion(answer["rows"], answer["held_out"]) for answer in answers]
        model.settle(mixture.weigh(opinions, training.labels), training)
        mean = weighted_mean(mixture.weights_, [answer["test"] for answer in answers])
        return {"chosen": model.policy_.choose(mean)}

    def _answers(self, model: Model, mixture: Mixture, member: Model, training: Training) -> Arrays:
        def work() -> Arrays:
            rows, held_out = mixture.opinion(member, training, model.task)
            test = mixture.ask(member, model.profile_(self.test.texts), model.task)
            return {"rows": rows, "held_out": held_out, "test": test}

        # A member that came trained is not told apart by its settings.
        key = self._key(member, "member", model.profile, model.seed, model.harmful)
        return self.store.recall(key, work) if member in mixture.learners() else work()
