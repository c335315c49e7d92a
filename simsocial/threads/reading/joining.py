"""One forest from those of files of several kinds."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from simsocial.errors import InputError
from simsocial.threads.forest import Forest
from simsocial.threads.reading.assembly import Reading
from simsocial.words import listing


def join(forests: Mapping[str, Forest]) -> Forest:
    """The threads of some forests, each under the name of its kind, one after another."""
    if len(forests) == 1:
        return next(iter(forests.values()))
    readings = {kind: forest.reading or Reading() for kind, forest in forests.items()}
    counts: dict[str, Any] = {
        field.name: sum(getattr(reading, field.name) for reading in readings.values())
        for field in dataclasses.fields(Reading)
        if field.name != "remarks"
    }
    remarks = [f"Read {listing([*forests])} as one forum."]
    remarks += [f"In {kind}: {' '.join(r.remarks)}" for kind, r in readings.items() if r.remarks]
    reading = Reading(**counts, remarks=tuple(remarks))
    if not (frames := {kind: _rows(forest) for kind, forest in forests.items() if len(forest)}):
        return dataclasses.replace(Forest.from_parents([]), reading=reading)

    rows = pd.concat(frames, names=["kind", None]).reset_index("kind")
    if (twice := rows.duplicated(["story", "source_comment"], keep=False)).any():
        story = rows["story"][twice].iloc[0]
        kinds = rows["kind"][twice & (rows["story"] == story)].unique().tolist()
        raise InputError(
            f"Thread {story!r:.80} is in {listing(kinds)}, and would count twice. "
            "Read each kind apart, or remove one copy."
        )
    details: dict[str, Any] = {"comment_ids": pa.array(rows["source_comment"], pa.string())}
    if "user" in rows:
        authors, names = pd.factorize(rows["user"])
        details |= {"authors": authors.astype(np.int32), "author_ids": np.asarray(names, object)}
    if all("time" in frame for frame in frames.values()):
        details["times"] = rows["time"].to_numpy()
    firsts = rows[rows["comment"] == 1]
    if "group" in rows:
        details["groups"] = firsts["group"].fillna("(none)").to_numpy(object)
    return Forest(
        np.concatenate([forest.sizes for forest in forests.values()]),
        rows["parent"].to_numpy(np.int32, copy=True),
        ids=firsts["story"].to_numpy(object),
        reading=reading,
        **details,
    )


def _rows(forest: Forest) -> pd.DataFrame:
    rows = forest.to_frame()
    if "source_comment" not in rows:
        rows["source_comment"] = rows["comment"]
    return rows.astype(
        {key: "string" for key in ("story", "source_comment", "user") if key in rows}
    )
