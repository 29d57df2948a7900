"""The principal components of term counts, in which synonyms and spellings fall together (Section 3.1)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, Stored, one_blas_thread, unit
from saywhy.matrices import idf
from saywhy.methods.terms.profiles import tf_idf
from saywhy.methods.terms.settings import SETTINGS

_DENSE = 300  # Up to this many rows or columns, an exact SVD is the quicker.


def principal_components(matrix: csr_array, most: int) -> tuple[Array, Array, Array]:
    """The mean row, the leading components as rows, and the share of the variance that each explains."""
    from sklearn.decomposition import PCA

    matrix = matrix[np.flatnonzero(np.diff(matrix.indptr))]
    matrix = matrix[:: matrix.shape[0] // SETTINGS.pca_rows + 1]
    if not matrix.nnz or not (matrix[1:] != matrix[:-1]).nnz:
        return np.zeros(matrix.shape[1], np.float32), np.zeros((0, matrix.shape[1]), np.float32), np.zeros(0)
    small = min(matrix.shape) <= max(_DENSE, most)
    pca = PCA(min(most, *matrix.shape), svd_solver="full" if small else "arpack", random_state=0)
    with one_blas_thread():
        pca.fit(matrix.toarray() if small else matrix)
    real = pca.explained_variance_ratio_ > 1e-6
    return pca.mean_, pca.components_[real], pca.explained_variance_ratio_[real]


@dataclass(frozen=True)
class TermSpace(Stored):
    idf: Array
    axes: Array  # terms × components
    origin: Array  # The mean row, along the axes.

    @classmethod
    def of(cls, counts: csr_array, components: int) -> Self:
        weights = idf(counts)
        mean, axes, _ = principal_components(tf_idf(counts, weights), components)
        return cls(weights, np.ascontiguousarray(axes.T), axes @ mean)

    def directions(self, counts: csr_array) -> Array:
        """Each row as a unit vector, so that products are cosines; 0 for a row with no terms."""
        points = tf_idf(counts, self.idf) @ self.axes - self.origin
        points[np.diff(counts.indptr) == 0] = 0
        return unit(points)
