"""`ensemble`: a weighted mean of any models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ghirbal.errors import InputError
from ghirbal.estimators.scores import Scores
from ghirbal.estimators.settings import plain
from ghirbal.models.ensembles.mixing import starting_weights
from ghirbal.models.ensembles.mixture import Mixture
from ghirbal.models.registry import TRAINABLE


@dataclass(eq=False, kw_only=True)
class Ensemble(Mixture):
    kind = "ensemble"
    members: Sequence[Any] = ("linear", "cnn-bilstm")
    # Where fitting starts; equal if left out.
    weights: Sequence[float] | None = None
    encoder: str | None = None

    def _recipes(self) -> Sequence[Any]:
        members = [name.strip() for name in self.members.split(",")] if isinstance(self.members, str) else self.members
        if not isinstance(members, list | tuple) or not members:
            raise InputError(f"members is {members!r:.80}. Give a list of models, such as members=linear,cnn-bilstm.")
        return members

    def _starting_weights(self, members: int) -> Scores:
        return starting_weights(self.weights, members)

    def saved_settings(self) -> dict[str, Any]:
        """A member that was an object or a path is saved inside the ensemble, and listed by its kind."""
        members = [
            recipe if isinstance(recipe, Mapping) or (isinstance(recipe, str) and recipe in TRAINABLE) else member.kind
            for recipe, member in zip(self._recipes(), self.members_, strict=True)
        ]
        return super().saved_settings() | plain({"members": members})
