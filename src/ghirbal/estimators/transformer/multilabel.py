"""A network with a sigmoid for each output, read as two classes and some categories."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ghirbal.data import label_key
from ghirbal.data.meanings import HARMFUL, HARMLESS, is_spam, meaning

PROBLEM = "multi_label_classification"


@dataclass(frozen=True)
class Sigmoids:
    """An output called `harmful` decides the class. Without one, the highest of the outputs that name a harm does."""

    names: list[str]

    @cached_property
    def _overall(self) -> list[int]:
        return [at for at, name in enumerate(self.names) if label_key(name) == HARMFUL][:1]

    @cached_property
    def _categories(self) -> list[int]:
        left_out = self._overall or [at for at, name in enumerate(self.names) if meaning(name) is False]
        return [at for at in range(len(self.names)) if at not in left_out] or list(range(len(self.names)))

    @cached_property
    def _harms(self) -> list[int]:
        """An unknown name is no harm: some toxicity models also have outputs such as `muslim` and `female`."""
        return self._overall or [at for at, name in enumerate(self.names) if meaning(name) and not is_spam(name)]

    @property
    def classes(self) -> list[str]:
        return [HARMFUL, HARMLESS] if self._harms else ["some", "none"]

    @property
    def categories(self) -> list[str]:
        return [self.names[at] for at in self._categories]

    def spread(self, outputs: Any) -> Any:
        """The logits of the classes, then of the categories. It takes a NumPy array or a tensor."""
        deciding = outputs[:, self._harms or self._categories]
        margins = deciding[list(range(len(outputs))), deciding.argmax(1)]
        logits = outputs[:, [0, 0, *self._categories]]
        logits[:, 0], logits[:, 1] = margins / 2, -margins / 2
        return logits
