"""The differentiable functions, each as a function of a and b for any library's linalg."""

import numpy as np

from problems import regular, values


def _slogdet(linalg, a, b):
    sign, log_abs = linalg.slogdet(a)
    return sign * (2 + 1j if "complex" in str(a.dtype) else 2) + log_abs


def _first_of(name, *, takes_b):
    """JAX has no _ex forms."""

    def function(linalg, a, b):
        arguments = (a, b) if takes_b else (a,)
        if hasattr(linalg, f"{name}_ex"):
            return getattr(linalg, f"{name}_ex")(*arguments)[0]
        return getattr(linalg, name)(*arguments)

    return function


FUNCTIONS = {
    "solve": lambda linalg, a, b: linalg.solve(a, b),
    "solve_ex": _first_of("solve", takes_b=True),
    "inv": lambda linalg, a, b: linalg.inv(a),
    "inv_ex": _first_of("inv", takes_b=False),
    "det": lambda linalg, a, b: linalg.det(a),
    "slogdet": _slogdet,
}

# Singular matrices with no rounding error in their factors.
SINGULARS = [
    [[0.0]],
    [[1.0, 2], [2, 4]],
    [[0.0, 1], [0, 0]],
    [[1.0, 2, 3], [2, 4, 6], [1, 0, 1]],
    [[1.0, 1, 1], [1, 1, 1], [1, 1, 1]],
    [[1e40, 0, 0], [0, 1e-40, 0], [0, 0, 0]],
]


def cofactors(a):
    """The determinant's derivative, by its definition."""

    def cofactor(i, j):
        return (-1) ** (i + j) * np.linalg.det(np.delete(np.delete(a, i, 0), j, 1))

    return np.array([[cofactor(i, j) for j in range(len(a))] for i in range(len(a))])


def system(rng, stack, n, sides, dtype):
    """A matrix with a determinant near 1, and right-hand sides of the shape `sides`."""
    return (regular(rng, stack, n, dtype) / (3 * n**0.5)).astype(dtype), values(rng, sides, dtype)
