"""llama.cpp's own quantiser, for the K kinds. The gguf package can read those, but not write them."""

import ctypes
from collections.abc import Callable
from functools import cache

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Kind
from numpy.typing import NDArray

K_KINDS = (Kind.Q4_K, Kind.Q6_K)


def can_write_k(row_length: int) -> bool:
    return row_length % gguf.QK_K == 0 and _quantize_chunk() is not None


def quantise(rows: NDArray[np.float32], kind: Kind) -> NDArray[np.generic]:
    if kind not in K_KINDS or not (quantize_chunk := _quantize_chunk()):
        return gguf.quantize(rows, kind)
    rows = np.ascontiguousarray(rows)
    packed = np.empty(gguf.quant_shape_to_byte_shape(rows.shape, kind), np.uint8)
    quantize_chunk(kind, rows.ctypes.data, packed.ctypes.data, 0, *rows.shape, None)
    return packed


@cache
def _quantize_chunk() -> Callable[..., int] | None:
    """None in a build that doesn't export it."""
    import xllamacpp

    function = getattr(ctypes.CDLL(xllamacpp.xllamacpp.__file__), "ggml_quantize_chunk", None)
    if function:
        pointer, number = ctypes.c_void_p, ctypes.c_int64
        function.argtypes = [ctypes.c_int, pointer, pointer, number, number, number, pointer]
    return function
