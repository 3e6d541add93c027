"""The maximal correlation coefficient of a co-occurrence matrix.

With shares P and margins p, the matrix P / sqrt(p p') is symmetric and has the eigenvalue 1 on
sqrt(p). The coefficient is the size of the next eigenvalue. So we take the first one out, and find
the largest of the square of what is left by Lanczos' method, in a dozen or two products. A full
decomposition would cost more than all the other features together.
"""

import math

import numpy as np
from numpy.typing import NDArray

from lepidic.features.kernels import helper, kernel

GUARD = 2.0**-52  # pyradiomics adds it to p p', which tells for rare levels of a large region
RESIDUAL = 1e-8  # relative; it bounds the eigenvalue's error, which is mostly near its square
STEPS_PER_CHECK = 4


def maximal_correlations(
    matrices: NDArray[np.float64], margins: NDArray[np.float64]
) -> list[float]:
    """One for each symmetric matrix of counts, given its row sums. Overwrites `matrices`."""
    size = margins.shape[1]
    if size == 1:
        return [1.0] * len(matrices)
    basis = np.empty((size + 1, size))
    basis[0] = np.sin(np.arange(1, size + 1) ** 2)  # any start with no pattern will do
    found = np.empty(len(matrices))
    _solve(matrices, margins, basis, np.empty((3, size)), found)
    return found.tolist()


@helper
def _dot(a: NDArray[np.float64], b: NDArray[np.float64]) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@helper
def _multiply(
    matrix: NDArray[np.float64], vector: NDArray[np.float64], product: NDArray[np.float64]
) -> None:
    for i in range(len(matrix)):
        total = 0.0
        for j in range(len(vector)):
            total += matrix[i, j] * vector[j]
        product[i] = total


@helper
def _top_eigenvalue(diagonal: NDArray[np.float64], beside: NDArray[np.float64]) -> float:
    """Of a tridiagonal T, by bisection: x is above it if all the pivots of x - T are positive."""
    low, high = diagonal[0], 1.0
    while high - low > 1e-12 * high + 1e-24:
        middle = (low + high) / 2
        pivot = middle - diagonal[0]
        for k in range(1, len(diagonal)):
            if pivot <= 0:
                break
            pivot = middle - diagonal[k] - beside[k - 1] * beside[k - 1] / pivot
        low, high = (low, middle) if pivot > 0 else (middle, high)
    return low


@helper
def _residual(diagonal: NDArray[np.float64], beside: NDArray[np.float64], value: float) -> float:
    """Lanczos' bound on the error, from the eigenvector. It is built from its small end up."""
    later, entry, squares = 0.0, 1.0, 1.0
    for k in range(len(diagonal) - 1, 0, -1):
        later, entry = entry, ((value - diagonal[k]) * entry - beside[k] * later) / beside[k - 1]
        squares += entry * entry
    return beside[len(diagonal) - 1] / math.sqrt(squares)


@kernel("float64[:, :, ::1], float64[:, ::1], float64[:, ::1], float64[:, ::1], float64[::1]")
def _solve(
    matrices: NDArray[np.float64],
    margins: NDArray[np.float64],
    basis: NDArray[np.float64],
    scratch: NDArray[np.float64],
    found: NDArray[np.float64],
) -> None:
    size = margins.shape[1]
    diagonal, beside, halfway = scratch[0], scratch[1], scratch[2]
    for m in range(len(matrices)):
        matrix, margin = matrices[m], margins[m]
        total = 0.0
        for count in margin:
            total += count
        for i in range(size):
            for j in range(size):
                both = margin[i] * margin[j]
                excess = matrix[i, j] - both / total
                matrix[i, j] = excess / math.sqrt(both + GUARD * total * total)

        length, value = math.sqrt(_dot(basis[0], basis[0])), 0.0
        for k in range(size):
            current, following = basis[k], basis[k + 1]
            for i in range(size):
                current[i] /= length
            _multiply(matrix, current, halfway)
            _multiply(matrix, halfway, following)
            diagonal[k] = _dot(current, following)
            for earlier in range(k, -1, -1):  # against all, or rounding brings them back
                overlap = _dot(basis[earlier], following)
                for i in range(size):
                    following[i] -= overlap * basis[earlier, i]
            beside[k] = length = math.sqrt(_dot(following, following))

            exhausted = k + 1 == size or length <= RESIDUAL * diagonal[0]
            if exhausted or (k > STEPS_PER_CHECK and (k + 1) % STEPS_PER_CHECK == 0):
                value = _top_eigenvalue(diagonal[: k + 1], beside)
                if exhausted or _residual(diagonal[: k + 1], beside, value) <= RESIDUAL * value:
                    break
        found[m] = math.sqrt(value)
