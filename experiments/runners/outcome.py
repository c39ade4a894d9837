"""What a runner hands back."""

import hashlib
import io
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import ArrayLike

from seglab.reports import stored


@dataclass
class Outcome:
    metrics: dict[str, float]
    per_image: dict[str, Any]
    """Columns. `image` names a row, and `output` is a digest of the method's answer for it."""
    curves: dict[str, Mapping[str, Any]] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    pictures: dict[str, bytes] = field(default_factory=dict)

    def files(self) -> dict[str, bytes]:
        curves = json.dumps(self.curves, default=lambda array: array.tolist())
        tables = {stored.PER_IMAGE: parquet(self.per_image), stored.CURVES: curves.encode()}
        return tables | self.pictures


def parquet(columns: Mapping[str, Any]) -> bytes:
    buffer = io.BytesIO()
    pq.write_table(pa.table(dict(columns)), buffer)
    return buffer.getvalue()


def array_digest(*arrays: ArrayLike) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:16]


def seconds_metrics(seconds: Mapping[str, float]) -> dict[str, float]:
    """`seconds` for the whole method, and `seconds_NAME` for each stage."""
    return {("seconds" if name == "all" else f"seconds_{name}"): s for name, s in seconds.items()}
