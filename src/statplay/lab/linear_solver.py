"""Direct solver for a component that is too large, or converges too slowly, for iteration.

This module must stay interpreted: mypyc imports eagerly, and SciPy takes longer to import than
most duels take to solve.
"""

from librt.vecs import vec
from mypy_extensions import i64
lazy import numpy as np
lazy from scipy import sparse  # type: ignore[import-untyped]
lazy from scipy.sparse.linalg import splu  # type: ignore[import-untyped]


class LuSolver:
    """The LU factors of the transpose of I - Q, for the transition matrix Q in CSR format."""

    def __init__(self, first_edge: vec[i64], target: vec[i64], probability: vec[float]) -> None:
        size = len(first_edge) - 1
        columns = (np.array(probability), np.array(target), np.array(first_edge))
        transitions = sparse.csc_array(columns, shape=(size, size))
        self.factors = splu(sparse.eye_array(size, format="csc") - transitions)

    def compute_visits(self, inflow: vec[float]) -> vec[float]:
        return vec[float](self.factors.solve(np.array(inflow)).clip(0).tolist())
