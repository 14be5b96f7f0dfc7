"""Least squares for the additive effects of crossed factors, in memory that grows only with the ratings."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from annotation.stats.estimate import Floats, Ints
from annotation.stats.systems.ratings import count, indicator

TOLERANCE = 1e-9
MOST_STEPS = 2000
CELLS_PER_CHUNK = 4_000_000


class Effects:
    """Solves Henderson's equations (Z'Z + Λ) b = Z'y. A penalty of 0 makes a factor fixed; a positive one, random.

    The first factor is eliminated exactly, so it should be the one with the most levels.
    """

    def __init__(self, factors: Sequence[Ints], penalties: Sequence[float]) -> None:
        self.sizes = [count(factor) for factor in factors]
        self.design = sparse.hstack([indicator(factor) for factor in factors], format="csr")
        normal = (self.design.T @ self.design + sparse.diags_array(np.repeat(penalties, self.sizes))).tocsr()
        first = self.sizes[0]
        self._diagonal = normal.diagonal()[:, None]
        self._coupling, self._others = normal[:first, first:], normal[first:, first:]

    def fit(self, columns: Floats) -> Floats:
        """The effects of all levels, factor after factor, for each column."""
        return self.solve(self.design.T @ columns)

    def residuals(self, columns: Floats) -> Floats:
        return columns - self.design @ self.fit(columns)

    def solve(self, sums: Floats) -> Floats:
        """Conjugate gradients with a diagonal preconditioner (Hestenes and Stiefel, 1952), on all columns at once."""
        first_sums, other_sums = np.split(sums, self.sizes[:1])
        first_diagonal, other_diagonal = np.split(self._diagonal, self.sizes[:1])
        transposed = self._coupling.T
        gap = other_sums - transposed @ (first_sums / first_diagonal)
        solution, direction = np.zeros_like(gap), gap / other_diagonal
        distance = (gap * direction).sum(axis=0)
        close_enough = TOLERANCE**2 * (sums**2 / self._diagonal).sum(axis=0)
        for _step in range(MOST_STEPS):
            unsolved = distance > close_enough
            if not unsolved.any():
                break
            image = self._others @ direction - transposed @ (self._coupling @ direction / first_diagonal)
            curvature = (direction * image).sum(axis=0)
            stride = distance / np.where(unsolved & (curvature > 0), curvature, np.inf)
            solution += stride * direction
            gap -= stride * image
            previous, distance = distance, (gap**2 / other_diagonal).sum(axis=0)
            direction = gap / other_diagonal + direction * distance / np.where(unsolved, previous, np.inf)
        return np.vstack([(first_sums - self._coupling @ solution) / first_diagonal, solution])


def chunks(total: int, cells_each: int) -> Iterator[slice]:
    """Slices of `total` rows or columns, few enough at a time to bound memory."""
    step = max(1, CELLS_PER_CHUNK // cells_each)
    return (slice(start, start + step) for start in range(0, total, step))
