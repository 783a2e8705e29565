"""Times gpulu against PyTorch and JAX, on a GPU: solve_ex and inv_ex, and a forward and a backward
pass together. It prints a row for each case, with times in ms.
"""

import argparse
import importlib
import statistics
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any, TypeAlias

from compare import CASES, median_ms

import gpulu

# Orders and counts, between the round ones too.
SMALL_CASES = [
    *((n, 1) for n in (4, 9, 17, 33, 65, 130, 300)),
    *((n, count) for count in (7, 1000) for n in (4, 17, 33, 65)),
]
TYPES = {"d": "float64", "z": "complex128"}
SECONDS = 0.1

# The function's name, the type's letter, the order and the count; and the peer's time and ours.
Row: TypeAlias = tuple[str, str, int, int, float, float]


def shapes(name: str, n: int, count: int) -> list[tuple[int, ...]]:
    stack = (count,) if count > 1 else ()
    return [(*stack, n, n)] if name.startswith("inv") else [(*stack, n, n), (*stack, n, 1)]


def race(
    functions: Sequence[Callable[..., Any]], arguments: Sequence[Any], wait: Callable[[], None]
) -> tuple[float, float]:
    """The peer's and ours, which must give the same results. They take turns, as hosts drift."""
    for theirs, ours in zip(*(function(*arguments) for function in functions), strict=True):
        if not float(abs(ours - theirs).max()) <= 1e-4 * float(abs(theirs).max()):
            raise SystemExit(f"the results differ for shape {tuple(arguments[0].shape)}")
    turns = [[median_ms(f, arguments, wait, SECONDS / 3) for f in functions] for _ in range(3)]
    peer_ms, our_ms = map(statistics.median, zip(*turns, strict=True))
    return peer_ms, our_ms


def in_torch(names: Sequence[str], cases: Sequence[tuple[int, int]]) -> Iterator[Row]:
    """With a backward pass, except for the _ex forms."""
    torch = importlib.import_module("torch")
    torch.manual_seed(0)

    def both_passes(function: Callable[..., Any], slope: Any, *inputs: Any) -> Any:
        result = function(*inputs)
        return result.detach(), *torch.autograd.grad(result, inputs, slope)

    for name, letter, (n, count) in product(names, TYPES, cases):
        random = partial(torch.randn, dtype=getattr(torch, TYPES[letter]), device="cuda")
        arguments = [random(shape) for shape in shapes(name, n, count)]
        functions = [getattr(linalg, name) for linalg in (torch.linalg, gpulu)]
        if not name.endswith("_ex"):
            slope = random(arguments[-1].shape)
            functions = [partial(both_passes, function, slope) for function in functions]
            arguments = [tensor.requires_grad_() for tensor in arguments]
        yield name, letter, n, count, *race(functions, arguments, torch.cuda.synchronize)


def in_jax() -> Iterator[Row]:
    jax = importlib.import_module("jax")
    jax.config.update("jax_enable_x64", True)

    def both_passes(function: Callable[..., Any]) -> Callable[..., Any]:
        @jax.jit  # type: ignore[untyped-decorator]
        def compiled(slope: Any, *inputs: Any) -> Any:
            result, pull_back = jax.vjp(function, *inputs)
            return result, *pull_back(slope)

        return lambda *arguments: jax.block_until_ready(compiled(*arguments))

    for name, letter, (n, count) in product(("inv", "solve"), TYPES, CASES):
        given = shapes(name, n, count)
        arguments = [
            jax.random.normal(jax.random.key(k), shape, TYPES[letter])
            for k, shape in enumerate([given[-1], *given])
        ]
        functions = [both_passes(getattr(linalg, name)) for linalg in (jax.numpy.linalg, gpulu)]
        yield name, letter, n, count, *race(functions, arguments, lambda: None)


PARTS: dict[str, tuple[str, Callable[[], Iterator[Row]]]] = {
    "ex": ("PyTorch", partial(in_torch, ("inv_ex", "solve_ex"), SMALL_CASES + CASES)),
    "torch": ("PyTorch", partial(in_torch, ("inv", "solve"), CASES)),
    "jax": ("JAX", in_jax),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS, help="each needs a process of its own")
    peer, rows = PARTS[parser.parse_args().part]
    print("| call | type | order | count | peer | its time | gpulu's | speed-up |")
    print("| --- " * 8 + "|")
    ratios = []
    for name, letter, n, count, peer_ms, our_ms in rows():
        ratios.append(peer_ms / our_ms)
        cells = name, letter, n, count, peer, f"{peer_ms:.4g}", f"{our_ms:.4g}", f"{ratios[-1]:.2f}"
        print("|", " | ".join(map(str, cells)), "|", flush=True)
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.2f}, minimum {min(ratios):.2f}.")


if __name__ == "__main__":
    main()
