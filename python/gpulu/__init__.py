"""Dense LU factorization, solve and inverse on NVIDIA GPUs, for NumPy, CuPy, PyTorch and JAX."""

from numpy.linalg import LinAlgError

from ._banded import solve_banded
from ._context import release_memory
from ._determinants import SlogdetResult
from ._library import drop_in_path, version
from ._linalg import InvExResult, SolveExResult, det, inv, inv_ex, slogdet, solve, solve_ex
from ._lu import LU
from ._options import options
from ._refined import GesvxResult, LinAlgWarning, SolveRefinedResult, gesvx, solve_refined
from ._scipy import lu_factor, lu_solve

__version__ = version()

__all__ = [
    "LU",
    "GesvxResult",
    "InvExResult",
    "LinAlgError",
    "LinAlgWarning",
    "SlogdetResult",
    "SolveExResult",
    "SolveRefinedResult",
    "det",
    "drop_in_path",
    "gesvx",
    "inv",
    "inv_ex",
    "lu_factor",
    "lu_solve",
    "options",
    "release_memory",
    "slogdet",
    "solve",
    "solve_banded",
    "solve_ex",
    "solve_refined",
]
