"""The thread paper's own files: MATLAB cell arrays with a vector for each thread."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simsocial import tables
from simsocial.errors import InputError
from simsocial.threads.forest import Forest
from simsocial.threads.reading.assembly import Reading

_PARENTS, _TIMES, _AUTHORS = "cpost", "ctimes", "cuser"
_NAMES = "cauthors"  # in place of `cuser`: each thread's cell holds a cell of text for each comment


def read_matlab(paths: Sequence[Path]) -> Forest:
    """Parent vectors counted from 1, with times and authors if every file has them."""
    files = [_vectors(path) for path in paths]
    if len({file[_AUTHORS].dtype for file in files if _AUTHORS in file}) > 1:
        raise InputError(
            f"Some of these files number their authors (`{_AUTHORS}`) and others name them "
            f"(`{_NAMES}`), so they cannot be matched. Read each kind apart."
        )
    joined = {
        name: np.concatenate([file[name] for file in files])
        for name in files[0]
        if all(name in file for file in files)
    }
    present = np.flatnonzero(joined["sizes"])
    details: dict[str, Any] = {"ids": present + 1, "times": joined.get(_TIMES)}
    if _AUTHORS in joined:
        authors, names = pd.factorize(joined[_AUTHORS])
        ids = names if names.dtype == object else names.astype(np.int64)
        details |= {"authors": authors.astype(np.int32), "author_ids": ids}
    reading = Reading(len(present), len(joined[_PARENTS]), len(joined["sizes"]) - len(present))
    return Forest(joined["sizes"][present], joined[_PARENTS], reading=reading, **details)


def _vectors(path: Path) -> dict[str, NDArray[Any]]:
    """One file's sizes, and each of its cell arrays end to end."""
    cells = _cells(path)
    sizes = np.array([np.size(cell) for cell in cells[_PARENTS]], np.int64)
    vectors: dict[str, NDArray[Any]] = {"sizes": sizes}
    authors = _AUTHORS if _AUTHORS in cells else _NAMES
    for name in {_PARENTS, _TIMES, authors} & cells.keys():
        if not np.array_equal([np.size(cell) for cell in cells[name]], sizes):
            raise InputError(f"{path}: `{name}` must hold one value for each comment of `cpost`.")
        if name == _NAMES:
            vectors[_AUTHORS] = _names(path, cells[name])
            continue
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


def _names(path: Path, threads: NDArray[Any]) -> NDArray[np.object_]:
    """Every comment's author, or None where the cell is empty."""
    cells = [np.ravel(cell) for thread in threads for cell in np.ravel(thread)]
    if any(cell.size > 1 or cell.dtype.kind not in "Uuif" for cell in cells):
        raise InputError(f"{path}: `{_NAMES}` must hold one name for each comment of `cpost`.")
    names = (normalize("NFC", str(cell[0])).strip() if cell.size else "" for cell in cells)
    return np.array([name or None for name in names], object)


def _cells(path: Path) -> dict[str, NDArray[Any]]:
    from scipy.io import loadmat

    content = tables.File(path).contents()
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
