"""Two copies of the same code, each with a table of its own, whose place in memory could favour one of them."""

import numpy as np

FIRST = np.arange(1 << 14, dtype=np.float32)
SECOND = FIRST.copy()


def inputs(N: int) -> np.ndarray:
    return np.random.rand(N).astype(np.float32)


def first(x: np.ndarray) -> np.ndarray:
    return np.sqrt(x * FIRST[: len(x)] + 1)


def second(x: np.ndarray) -> np.ndarray:
    return np.sqrt(x * SECOND[: len(x)] + 1)
