"""Random draws in which network i gets the same numbers whatever the size of its ensemble."""

from statistics import NormalDist
from typing import Any

import numpy as np

from ruminet.fast.compiling import helper
from ruminet.fast.lanes import LANES, floats
from ruminet.fast.seeded import bits, keys, shuffle, stream

__all__ = ["QUANTILES", "SPARE", "keys", "normals", "shuffle", "stream"]

helper(bits)
helper(shuffle)

# Noise is one of 4,096 equally likely quantiles of the normal distribution, scaled to SD 1.
# Looking one up is several times faster than computing it, and the tasks are mostly noise.
QUANTILES = np.array([NormalDist().inv_cdf((rank + 0.5) / 4096) for rank in range(4096)])
QUANTILES /= QUANTILES.std()
SPARE = 4  # `normals` works in fives, so leave this many places beyond those that are needed


@helper
def normals(noise: Any, states: Any) -> None:
    """Fill an array of lane numbers with standard normal noise, from one state for each lane."""
    values = floats(noise)
    for five in range(len(noise) // 5):
        for index in range(LANES):
            drawn = bits(states, index)
            for k in range(5):
                rank = drawn >> np.uint64(12 * k) & np.uint64(4095)
                values[np.uint64(5 * five + k), index] = QUANTILES[rank]
