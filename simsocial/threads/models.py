"""The named models as problems to fit: which weights are free, and where the search starts."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pydantic
from numpy.typing import NDArray

from simsocial.errors import InputError
from simsocial.scenario import trees
from simsocial.scenario.mistakes import suggest
from simsocial.threads.weights import Additive, Maturing, Power, Weights

_EXPONENT = (-trees.MAX_EXPONENT, trees.MAX_EXPONENT)
_BY_DEPTH = (trees.MIN_DEPTH_EFFECT, trees.MAX_EXPONENT)
_WEIGHT = (0, trees.MAX_WEIGHT)


@dataclasses.dataclass(frozen=True)
class Free:
    """A parameter that a fit is free to choose, and the family's weights that it sets."""

    name: str
    sets: tuple[str, ...]
    bounds: tuple[float, float]
    start: float


@dataclasses.dataclass(frozen=True)
class Model:
    """A family of weights with some held at their defaults or tied together."""

    name: str
    family: type[Weights]
    free: tuple[Free, ...]

    @property
    def names(self) -> list[str]:
        return [free.name for free in self.free]

    @property
    def needs_authors(self) -> bool:
        return "kappa" in self.names

    @property
    def basis(self) -> NDArray[np.float64]:
        """The derivative of the family's weights (rows) by the free parameters (columns)."""
        fields = self.family._fields
        return np.array([[field in free.sets for free in self.free] for field in fields], float)

    @property
    def bounds(self) -> NDArray[np.float64]:
        """The lowest and the highest value of each free parameter."""
        return np.array([free.bounds for free in self.free], float)

    def contains(self, other: "Model") -> bool:
        """Whether it frees the same weights as another model does, and more."""
        own, theirs = ({free.sets for free in model.free} for model in (self, other))
        return self.family is other.family and own > theirs

    def weights(self, point: NDArray[np.float64]) -> Weights:
        """The family's weights at some values of the free parameters."""
        pairs = zip(self.free, point.tolist(), strict=True)
        return self.family(**{field: value for free, value in pairs for field in free.sets})

    def point(self, weights: Weights) -> NDArray[np.float64]:
        """The free parameters' values in `weights`."""
        return np.array([getattr(weights, free.sets[0]) for free in self.free])

    def starts(self, flat: bool) -> list[NDArray[np.float64]]:
        """Where to start. With novelty the likelihood may have several maxima, along tau.

        If the threads are `flat`, with no reply to a comment, the story's weight has no finite best
        value, and the maturing models would take a thousand passes to find that out.
        """
        usual = self.weights(np.array([free.start for free in self.free]))
        if isinstance(usual, Power):
            return [self.point(usual)]
        if isinstance(usual, Maturing) and flat:
            return [self.point(usual._replace(alpha=1e-6, beta=trees.MAX_WEIGHT, tau=1e-6))]
        taus = (0.8, 0.95) if isinstance(usual, Maturing) else (0.8, 0.3, 0.98)
        return [self.point(usual._replace(tau=tau)) for tau in taus]


_ALPHA = Free("alpha", ("alpha_root", "alpha_comment"), _EXPONENT, 0.5)
_ALPHA_ROOT = Free("alpha_root", ("alpha_root",), _EXPONENT, 0.75)
_ALPHA_COMMENT = Free("alpha_comment", ("alpha_comment",), _EXPONENT, 0)
# A fit of the paper's model searches alpha_root ln β, and reports β.
_BIAS = Free("beta", ("root_bonus",), (-10 * math.log(1e10), 10 * math.log(1e10)), 1)
_POPULARITY = Free("alpha", ("alpha",), _WEIGHT, 0.1)
_ROOT = Free("beta", ("beta",), _WEIGHT, 2)
_TAU = Free("tau", ("tau",), (1e-6, 1), 0.8)
_KAPPA = Free("kappa", ("kappa",), _WEIGHT, 0.5)
_SHAPES = tuple(Free(name, (name,), _EXPONENT, 0) for name in ("delta", "epsilon", "gamma"))
_MATURING = (
    _POPULARITY,
    _ROOT,
    _TAU,
    Free("rho", ("rho",), _WEIGHT, 0.5),
    Free("eta", ("eta",), _EXPONENT, 0.5),
    *(dataclasses.replace(free, bounds=_BY_DEPTH) for free in _SHAPES),
)

MODELS = {
    model.name: model
    for model in (
        Model("biased", Power, (_ALPHA_ROOT, _ALPHA_COMMENT, _BIAS)),
        Model("unbiased", Power, (_ALPHA,)),
        Model("two_exponents", Power, (_ALPHA_ROOT, _ALPHA_COMMENT)),
        Model("one_exponent", Power, (_ALPHA, _BIAS)),
        Model("t_model", Additive, (_POPULARITY, _TAU)),
        Model("novelty", Additive, (_POPULARITY, _ROOT, _TAU)),
        Model("reciprocity", Additive, (_POPULARITY, _ROOT, _TAU, _KAPPA)),
        Model("deepening", Additive, (_POPULARITY, _ROOT, _TAU, *_SHAPES)),
        Model("maturing", Maturing, _MATURING),
        Model(
            "maturing_reciprocity", Maturing, (*_MATURING, dataclasses.replace(_KAPPA, start=50))
        ),
    )
}

TreeLike = str | Mapping[str, Any] | trees.TreeModel
_TREE: pydantic.TypeAdapter[trees.TreeModel] = pydantic.TypeAdapter(trees.Tree)


def model_named(name: str) -> Model:
    if name.endswith(("galton_watson", "stopping_t_model")):
        raise InputError(
            f"{name!r} draws its threads' sizes too, so it is fitted as a baseline: "
            "use --baselines, or `threads.fit_baseline`."
        )
    if name not in MODELS:
        raise InputError(f"There is no thread model {name!r}. {suggest(name, MODELS, 'models')}")
    return MODELS[name]


def as_tree(tree: TreeLike) -> trees.TreeModel:
    """Whatever a scenario's `comments.tree` may hold, checked."""
    try:
        return _TREE.validate_python(tree)
    except pydantic.ValidationError as error:
        faults = [
            ": ".join([*map(str, fault["loc"][1:]), fault["msg"].removeprefix("Value error, ")])
            for fault in error.errors()
        ]
        raise InputError(f"The thread model cannot be used. {'; '.join(faults)}") from None
