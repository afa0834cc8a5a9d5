"""Kiln's C interface through ctypes, for the tests that judge it by a Python library.

KILN_LIBRARY is the path of libkiln.so. Arrays go to the default backend.
"""

import ctypes
import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

library = ctypes.CDLL(os.environ["KILN_LIBRARY"])

# By af_dtype.
DTYPES = [np.dtype(code) for code in "f4 c8 f8 c16 b1 i4 u4 u1 i8 u8 i2 u2 f2 i1".split()]
AF_ERR_ARG = 202
AF_ERR_NOT_SUPPORTED = 301


class KilnError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


def call(function: str, *arguments: object) -> None:
    """Calls a function that returns an af_err, and raises its error."""
    code = library[function](*arguments)
    if code != 0:
        text = ctypes.c_char_p()
        library.af_get_last_error(ctypes.byref(text), None)
        message = (text.value or b"").decode()
        library.af_free_host(text)
        raise KilnError(code, message)


def assert_fails(code: int, cause: str, function: Callable[..., object], *arguments: object) -> None:
    try:
        function(*arguments)
    except KilnError as error:
        assert error.code == code and cause in str(error), error
    else:
        raise AssertionError(f"there was no error, but should be: {cause}")


def with_four_axes(values: NDArray[Any]) -> NDArray[Any]:
    return values.reshape(values.shape + (1,) * (4 - values.ndim))


class Array:
    """Owns the af_array that a function gives in its first argument."""

    def __init__(self, function: str, *arguments: object) -> None:
        self.handle = ctypes.c_void_p()
        call(function, ctypes.byref(self.handle), *arguments)

    def __del__(self) -> None:
        call("af_release_array", self.handle)

    @staticmethod
    def from_numpy(values: NDArray[Any]) -> "Array":
        """A copy. The values must be in the host's byte order."""
        dims = (ctypes.c_longlong * 4)(*with_four_axes(values).shape)
        return Array("af_create_array", values.tobytes(order="F"), 4, dims, DTYPES.index(values.dtype))

    def to_numpy(self) -> NDArray[Any]:
        """A copy, with four axes."""
        dtype = ctypes.c_int()
        call("af_get_type", ctypes.byref(dtype), self.handle)
        dims = [ctypes.c_longlong() for _ in range(4)]
        call("af_get_dims", *map(ctypes.byref, dims), self.handle)
        values = np.empty([extent.value for extent in dims], DTYPES[dtype.value], order="F")
        call("af_get_data_ptr", ctypes.c_void_p(values.ctypes.data), self.handle)
        return values


def run_tests(names: Mapping[str, Any]) -> None:
    """Runs a module's tests without pytest. Give it `globals()`."""
    for name, test in names.items():
        if name.startswith("test_"):
            test()
            print("passed", name)
