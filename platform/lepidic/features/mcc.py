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
from lepidic.features.matrices import TYPES
from lepidic.features.texture import MAX_GREY_LEVELS

GUARD = 2.0**-52  # pyradiomics adds it to divisors, which tells for rare levels of a large region
NEGLIGIBLE = 1e-9  # relative; a guard that changes a cell by less is not worth its square root
RESIDUAL = 1e-6  # relative; it bounds the eigenvalue's error, which is mostly near its square
ROWS = 4  # multiplied at once, to share the loads of the vector; matrices are padded to suit
START = np.sin(np.arange(1, MAX_GREY_LEVELS + 2 * ROWS) ** 2)  # any with no pattern will do


@helper
def _multiply(matrix: NDArray[np.float64], vectors: NDArray[np.float64], of: int, to: int) -> None:
    for i in range(0, len(matrix), ROWS):
        row = np.uint64(i)
        first = second = third = fourth = 0.0
        for j in range(len(matrix)):
            first += matrix[row, j] * vectors[of, j]
            second += matrix[row + np.uint64(1), j] * vectors[of, j]
            third += matrix[row + np.uint64(2), j] * vectors[of, j]
            fourth += matrix[row + np.uint64(3), j] * vectors[of, j]
        vectors[to, i], vectors[to, i + 1] = first, second
        vectors[to, i + 2], vectors[to, i + 3] = third, fourth


@helper
def _dot(vectors: NDArray[np.float64], size: int, one: int, other: int) -> float:
    total = 0.0
    for i in range(size):
        total += vectors[one, i] * vectors[other, i]
    return total


@helper
def _top_eigenvalue(diagonal: NDArray[np.float64], beside: NDArray[np.float64], size: int) -> float:
    """Of a tridiagonal T, by Laguerre's method from above, on the pivots of x - T."""
    x = 0.0
    for k in range(size):
        bound = diagonal[k] + beside[k] + beside[k + 1]
        x = bound if bound > x else x
    while True:
        # Of the logarithms of a pivot and of their product: the slope, and minus its slope.
        inverse = slope = bend = slopes = bends = 0.0
        for k in range(size):
            carried = beside[k] * beside[k] * inverse
            pivot = x - diagonal[k] - carried
            if not pivot > 0:
                return x
            inverse = 1 / pivot
            bend = carried * (bend + slope * slope) * inverse
            slope = (1 + carried * slope) * inverse
            bend += slope * slope
            slopes += slope
            bends += bend
        step = size / (slopes + math.sqrt(abs((size - 1) * (size * bends - slopes * slopes))))
        x -= step
        if not step > 1e-10 * x:
            return x


@helper
def _residual(
    diagonal: NDArray[np.float64], beside: NDArray[np.float64], size: int, value: float
) -> float:
    """Lanczos' bound on the error, from the eigenvector. It is built from its small end up."""
    later, entry, squares = 0.0, 1.0, 1.0
    for k in range(size - 1, 0, -1):
        later, entry = entry, ((value - diagonal[k]) * entry - beside[k + 1] * later) / beside[k]
        squares += entry * entry
    return beside[size] / math.sqrt(squares)


@helper
def _largest_of_square(
    matrix: NDArray[np.float64],
    vectors: NDArray[np.float64],
    diagonal: NDArray[np.float64],
    beside: NDArray[np.float64],
) -> float:
    """Rounding lets old directions come back, but that only repeats a value once it is found."""
    size = len(matrix)
    earlier, current, following, halfway = 0, 1, 2, 3
    for i in range(size):
        vectors[earlier, i], vectors[current, i] = 0, START[i]
    length, value = math.sqrt(_dot(vectors, size, current, current)), 0.0
    for k in range(1, len(beside)):
        scale = 1 / length
        for i in range(size):
            vectors[current, i] *= scale
        _multiply(matrix, vectors, current, halfway)
        _multiply(matrix, vectors, halfway, following)
        diagonal[k - 1] = along = _dot(vectors, size, halfway, halfway)
        for i in range(size):
            vectors[following, i] -= along * vectors[current, i] + length * vectors[earlier, i]
        beside[k] = length = math.sqrt(_dot(vectors, size, following, following))
        earlier, current, following = current, following, earlier

        exhausted = length <= RESIDUAL * diagonal[0]
        if exhausted or (k > 4 and k % 2 == 0):
            value = _top_eigenvalue(diagonal, beside, k)
            if exhausted or _residual(diagonal, beside, k, value) <= RESIDUAL * value:
                break
    return value


@kernel(f"{TYPES}, int64[::1], float64[::1]")
def maximal_correlations(
    bounds: NDArray[np.int64],
    highs: NDArray[np.uint16],
    lows: NDArray[np.uint32],
    counts: NDArray[np.float64],
    starts: NDArray[np.int64],
    margins: NDArray[np.float64],
) -> NDArray[np.float64]:
    """One for each folded matrix, whose sums by level are at its start in `margins`."""
    room = ROWS
    for m in range(len(bounds) - 1):
        top = highs[bounds[m + 1] - 1]
        room = top + ROWS if top + ROWS > room else room
    found, space = np.zeros(len(bounds) - 1), np.empty(room * room)
    index, roots, vectors = np.empty(room, np.uint32), np.empty(room), np.empty((4, room))
    inverses = np.empty(room)
    diagonal, beside = np.zeros(4 * room), np.zeros(4 * room)

    for m in range(len(found)):
        margin = margins[starts[m] : starts[m] + highs[bounds[m + 1] - 1] + 1]
        total, levels = 0.0, 0
        for level in range(len(margin)):
            index[level], roots[levels] = levels, margin[level]
            total += margin[level]
            levels += margin[level] > 0
        if levels == 1:
            continue
        size = (levels + ROWS - 1) // ROWS * ROWS
        for i in range(size):
            roots[i] = math.sqrt(roots[i] / total) if i < levels else 0.0
            inverses[i] = 1 / roots[i]
        share = 1 / total
        matrix = space[: size * size].reshape((size, size))
        for i in range(size):
            root = roots[i]
            for j in range(size):
                matrix[i, j] = -root * roots[j]
        for cell in range(np.uint64(bounds[m]), np.uint64(bounds[m + 1])):
            row, column = index[highs[cell]], index[lows[cell]]
            scale = inverses[row] * inverses[column]
            if GUARD * scale * scale > NEGLIGIBLE:
                scale /= math.sqrt(1 + GUARD * scale * scale)
            entry = counts[cell] * share * scale
            matrix[row, column] += entry
            matrix[column, row] += entry
        found[m] = math.sqrt(abs(_largest_of_square(matrix, vectors, diagonal, beside)))
    return found
