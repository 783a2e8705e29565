"""The operators: functions on one stack of squares, which every array library runs or traces.

Each is one call of lib/python/operators.c.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ._arrays import Shape, real_type
from ._options import Settings

# The parts that an array can play, numbered as in lib/python/operators.h.
A, B, LU, PIVOTS, X, INFO, VALUE, LOG_ABS = ROLES = range(8)
ROLE_NAMES = ("a", "b", "lu", "pivots", "x", "info", "value", "log_abs")
GESV, INVERSE, DETERMINANT, GETRS, GETRI = range(5)


@dataclass(frozen=True, eq=False)
class Operator:
    name: str
    routine: int
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    raises: bool = False  # for a singular member

    @property
    def results(self) -> tuple[int, ...]:
        """The outputs that have derivatives. They come first."""
        return tuple(role for role in self.outputs if role in (X, VALUE, LOG_ABS))

    def reads(self, role: int) -> bool:
        """An operator that is given a's factors takes a itself only for its derivatives."""
        return role != A or LU not in self.inputs


SOLVE = Operator("solve", GESV, (A, B), (X, INFO, LU, PIVOTS), raises=True)
SOLVE_EX = Operator("solve_ex", GESV, (A, B), (X, INFO, LU, PIVOTS))
INV = Operator("inv", INVERSE, (A,), (X, INFO), raises=True)
INV_EX = Operator("inv_ex", INVERSE, (A,), (X, INFO))
DET = Operator("det", DETERMINANT, (A,), (VALUE, INFO, LU, PIVOTS))
SLOGDET = Operator("slogdet", DETERMINANT, (A,), (VALUE, LOG_ABS, INFO, LU, PIVOTS))
# With these two, derivatives reuse the factors.
SOLVE_FACTORED = Operator("solve_factored", GETRS, (A, B, LU, PIVOTS), (X,))
INV_FACTORED = Operator("inv_factored", GETRI, (A, LU, PIVOTS), (X,))
OPERATORS = (SOLVE, SOLVE_EX, INV, INV_EX, DET, SLOGDET, SOLVE_FACTORED, INV_FACTORED)

# The keywords that a traced program can hold.
TRACED_OPTIONS = ("pivoting", "fast_math")


@dataclass(slots=True)
class Call:
    """How an operator is to be applied. PyTorch would take a tuple apart."""

    dtype: str
    settings: Settings
    keywords: Mapping[str, Any]  # the options that the call itself was given
    trans: int = 0
    name: str = "a"  # for messages

    def traced_options(self, tracer: str) -> list[bool | None]:
        """The values of TRACED_OPTIONS. Raises if the call has others."""
        for name, value in self.keywords.items():
            if name not in TRACED_OPTIONS and value is not getattr(Settings, name):
                raise ValueError(
                    f"{name} = {value!r} cannot be given under {tracer}; "
                    "only pivoting and fast_math can"
                )
        return [bool(self.keywords[o]) if o in self.keywords else None for o in TRACED_OPTIONS]


def output_form(role: int, a: Shape, x: Shape, dtype: str) -> tuple[Shape, str]:
    """Its shape and type. x is the shape of the solution or the inverse."""
    if role == X:
        return x, dtype
    if role == LU:
        return a, dtype
    if role == PIVOTS:
        return a[:-1], "int32"
    return a[:-2], "int32" if role == INFO else dtype if role == VALUE else real_type(dtype)
