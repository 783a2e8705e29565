"""One run tests one kind of array, which --arrays names. It exits 77 if it has no such arrays.

With GPULU_REQUIRE_GPU=1, whatever would be skipped for want of a GPU or its arrays fails instead.
"""

import importlib.util
import os
from functools import cache

import numpy as np
import pytest

import gpulu
from kinds import KINDS, PLAIN_KINDS

REQUIRES_GPU = os.environ.get("GPULU_REQUIRE_GPU") == "1"


def pytest_addoption(parser):
    parser.addoption("--arrays", choices=KINDS, default="numpy")
    parser.addoption(
        "--skip-if-not-installed",
        action="store_true",
        help="skip if the array library is not installed, even with GPULU_REQUIRE_GPU=1",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "only(*kinds): the test is about these kinds of array")
    config.addinivalue_line("markers", "fills_gpu: the test needs the GPU to itself")


@cache
def why_no_gpu(kind):
    """None if both gpulu and that kind's library can use GPU 0."""
    try:
        gpulu.inv(np.eye(1), device=0)
        kind().put(np.eye(1))
    except Exception as error:
        return f"there is no GPU to use: {error}"
    return None


def give_up(reason, is_failure):
    if is_failure:
        pytest.exit(f"FAILED: GPULU_REQUIRE_GPU=1, but {reason}", 1)
    pytest.exit(f"skipped: {reason}", 77)


def pytest_sessionstart(session):
    option = session.config.option
    kind = KINDS[option.arrays]
    if not importlib.util.find_spec(kind.package):
        is_required = REQUIRES_GPU and not option.skip_if_not_installed
        give_up(f"{kind.package} is not installed", is_required)
    if (kind.on_gpu or REQUIRES_GPU) and (reason := why_no_gpu(kind)):
        give_up(reason, REQUIRES_GPU)


def pytest_collection_modifyitems(config, items):
    """A test that does not use the arrays fixture is about NumPy's."""

    def kinds_of(item):
        if marker := item.get_closest_marker("only"):
            return marker.args
        return PLAIN_KINDS if "arrays" in item.fixturenames else ["numpy"]

    items[:] = [item for item in items if config.option.arrays in kinds_of(item)]


@pytest.fixture
def arrays(request):
    return KINDS[request.config.option.arrays]()


@pytest.fixture
def gpu():
    """For a test that needs a GPU though its arrays are on the host."""
    if reason := why_no_gpu(KINDS["numpy"]):
        (pytest.fail if REQUIRES_GPU else pytest.skip)(reason)


def pytest_generate_tests(metafunc):
    if "backend" in metafunc.fixturenames:
        on_gpu = KINDS[metafunc.config.option.arrays].on_gpu
        metafunc.parametrize("backend", ["gpu"] if on_gpu else ["cpu", "gpu"], indirect=True)


@pytest.fixture
def backend(request):
    """Runs the test on each backend that takes the arrays. By default small ones avoid the GPU."""
    if request.param == "gpu":
        request.getfixturevalue("gpu")
    with gpulu.options(device=0 if request.param == "gpu" else "cpu"):
        yield request.param


@pytest.fixture
def rng():
    return np.random.default_rng(19)
