"""The thread paper's own files: MATLAB cell arrays with a vector for each thread."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simsocial import tables
from simsocial.errors import InputError
from simsocial.threads.assembly import Reading
from simsocial.threads.forest import Forest

_PARENTS, _TIMES, _AUTHORS = "cpost", "ctimes", "cuser"


def read_matlab(paths: Sequence[Path]) -> Forest:
    """Parent vectors counted from 1, with times and authors if every file has them."""
    files = [_vectors(path) for path in paths]
    joined = {
        name: np.concatenate([file[name] for file in files])
        for name in files[0]
        if all(name in file for file in files)
    }
    present = np.flatnonzero(joined["sizes"])
    details: dict[str, Any] = {"ids": present + 1, "times": joined.get(_TIMES)}
    if _AUTHORS in joined:
        authors, names = pd.factorize(joined[_AUTHORS])
        details |= {"authors": authors.astype(np.int32), "author_ids": names.astype(np.int64)}
    reading = Reading(len(present), len(joined[_PARENTS]), len(joined["sizes"]) - len(present))
    return Forest(joined["sizes"][present], joined[_PARENTS], reading=reading, **details)


def _vectors(path: Path) -> dict[str, NDArray[Any]]:
    """One file's sizes, and each of its cell arrays end to end."""
    cells = _cells(path)
    sizes = np.array([np.size(cell) for cell in cells[_PARENTS]], np.int64)
    vectors: dict[str, NDArray[Any]] = {"sizes": sizes}
    for name in {_PARENTS, _TIMES, _AUTHORS} & cells.keys():
        if not np.array_equal([np.size(cell) for cell in cells[name]], sizes):
            raise InputError(f"{path}: `{name}` must hold one value for each comment of `cpost`.")
        try:
            # The cells are as narrow as uint8, and would overflow in any arithmetic.
            vectors[name] = np.concatenate([[], *map(np.ravel, cells[name])], dtype=np.float64)
        except TypeError:
            raise InputError(
                f"{path}: each cell of `{name}` must be a vector of numbers."
            ) from None
    try:
        vectors[_PARENTS] = Forest.checked(sizes, vectors[_PARENTS] - 1).parents
    except InputError as error:
        raise InputError(
            f"{path}: {error} Those numbers are 1 less than the file's, whose story must be 1."
        ) from None
    return vectors


def _cells(path: Path) -> dict[str, NDArray[Any]]:
    from scipy.io import loadmat

    content = tables.contents(path)
    try:
        variables = loadmat(content)
    except Exception as error:  # scipy raises a dozen kinds, by where the damage lies
        raise InputError(
            f"{path} cannot be read as a MATLAB file ({error}). "
            "Fetch it again if it was cut short, or save it with `save -v7`."
        ) from None
    cells = {
        name: value.ravel()
        for name, value in variables.items()
        if isinstance(value, np.ndarray) and value.dtype == object
    }
    if len(cells) == 1:
        return {_PARENTS: cells.popitem()[1]}
    if _PARENTS not in cells:
        raise InputError(
            f"{path} has no cell array `cpost` of parent vectors. "
            f"Its cell arrays are: {', '.join(cells) or 'none'}."
        )
    return cells
