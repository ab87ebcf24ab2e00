"""Runs the command line on Numba's CUDA simulator, with the warp shuffles that it lacks.

A block is cut down to one warp, so that one barrier can stand in for lock-step lanes.
"""

import os
import threading

os.environ["NUMBA_ENABLE_CUDASIM"] = "1"

from numba.cuda.simulator.kernelapi import FakeCUDAModule

from spamglove.cli.main import run
from spamglove.glove import gpu

barrier, values = threading.Barrier(gpu.LANES, timeout=60), {}


def shuffle(cuda, mask, value, source):
    values[cuda.threadIdx.x] = value
    barrier.wait()
    taken = values[source]
    barrier.wait()
    return taken


FakeCUDAModule.shfl_sync = shuffle
FakeCUDAModule.shfl_xor_sync = lambda cuda, mask, value, bits: shuffle(
    cuda, mask, value, cuda.threadIdx.x ^ bits
)
gpu.WARPS_A_BLOCK = 1
run()
