"""The error for a tensor. It has a module of its own, which pickle can import."""

import numpy as np
import torch


class TensorLinAlgError(np.linalg.LinAlgError, torch.linalg.LinAlgError):  # type: ignore[misc]
    """Both `except numpy.linalg.LinAlgError` and `except torch.linalg.LinAlgError` catch it."""
