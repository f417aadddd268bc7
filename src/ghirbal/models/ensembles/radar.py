"""`radar`: RADAR#'s ensemble of `cnn-bilstm` and one or more transformers, joined by `linear`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ghirbal.errors import InputError
from ghirbal.estimators.base import Task
from ghirbal.estimators.scores import Scores
from ghirbal.models.ensembles.mixture import Mixture
from ghirbal.models.registry import create

_MEMBERS = {"cnn": "cnn-bilstm", "transformer": "transformer"}


@dataclass(eq=False, kw_only=True)
class Radar(Mixture):
    kind = "radar"
    # One encoder, or several as a list or with commas between them.
    encoder: str | Sequence[str] = "camelbert"
    # Where fitting starts. Neither network reads character n-grams, and on a few thousand posts no mixture of the two
    # ranks as well as `linear`. At 0 it is left out, as in the paper.
    linear_weight: float = 0.5
    # A share of the networks' weight. The transformers share the rest.
    cnn_weight: float = 0.4
    cnn: Mapping[str, Any] = field(default_factory=dict)
    transformer: Mapping[str, Any] = field(default_factory=dict)

    def takes(self, name: str) -> bool:
        """A member's setting is named `cnn.NAME` or `transformer.NAME`."""
        return name.partition(".")[0] in _MEMBERS or super().takes(name)

    def set(self, name: str, value: Any) -> None:
        member, _, own = name.partition(".")
        if own:
            create(_MEMBERS[member], **{own: value})
            value = {**getattr(self, member), own: value}
        elif member in _MEMBERS and not isinstance(value, Mapping):
            raise InputError(f"{member} holds that member's settings. Give one as {member}.NAME=VALUE.")
        super().set(member, value)

    def _encoders(self) -> list[str]:
        names = str(self.encoder).split(",") if isinstance(self.encoder, str | PathLike) else self.encoder
        if not isinstance(names, list | tuple) or not names:
            raise InputError(f"encoder is {names!r:.80}. Give the name of an encoder, or a list of them.")
        return [str(name).strip() for name in names]

    def _recipes(self) -> Sequence[Any]:
        transformers = [{"model": "transformer", **self.transformer, "encoder": name} for name in self._encoders()]
        return [{"model": "cnn-bilstm", **self.cnn}, *transformers, *(["linear"] if self.linear_weight else [])]

    def _starting_weights(self, members: int) -> Scores:
        for name in ("cnn_weight", "linear_weight"):
            if not (isinstance(weight := getattr(self, name), Real) and 0 <= float(weight) <= 1):
                raise InputError(f"{name} must be a number from 0 to 1, not {weight!r}.")
        linear = [self.linear_weight] if self._has_linear() else []
        transformers = members - 1 - len(linear)
        networks = np.append(self.cnn_weight, np.full(transformers, (1 - self.cnn_weight) / transformers))
        return np.append(networks * (1 - sum(linear)), linear)

    def _has_linear(self) -> bool:
        """Hardening keeps the members that a model has."""
        return self.members_[-1].kind == "linear" if self.members_ else bool(self.linear_weight)

    def load(self, folder: Path, state: dict[str, Any], task: Task) -> None:
        super().load(folder, state, task)
        # Older models have no such setting, and no such member.
        self.linear_weight *= self._has_linear()
