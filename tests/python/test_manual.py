"""Runs the examples of docs/python.md that are whole programs."""

import re
from pathlib import Path

import pytest

from problems import run_python

MANUAL = Path(__file__).parents[2] / "docs" / "python.md"


@pytest.mark.only("torch-cpu", "torch-cuda", "jax-cpu", "jax-cuda")
def test_differentiable_example(arrays):
    pattern = rf"```python\n(import gpulu, {arrays.package}\b.*?)```"
    (example,) = re.findall(pattern, MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    assert "\nassert " in example
    if arrays.package == "jax":
        run_python(example, JAX_PLATFORMS="cuda" if arrays.on_gpu else "cpu")
    else:
        device = "cuda" if arrays.on_gpu else "cpu"
        run_python(f"import torch; torch.set_default_device('{device}')\n{example}")
