"""kiln_load_npy and kiln_save_npy against NumPy. Run it with python or pytest; kiln_c.py says what it needs."""

import functools
import io
import itertools
import math
import pickle
import tempfile
from collections.abc import Iterator
from typing import Any

import kiln_c
import numpy as np
from numpy.typing import NDArray

SHAPES = [(), (1,), (7,), (1, 7), (7, 1), (3, 5), (1, 1, 1, 1), (2, 3, 4), (3, 1, 5, 1), (2, 3, 4, 5), (1001, 2)]
EMPTY_SHAPES = [(0,), (0, 3), (3, 0), (2, 3, 0, 4), (0, 1000000000, 1000, 10)]


def random_bits(dtype: np.dtype[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """NaNs with payloads and subnormals are among them."""
    limit = 2 if dtype.kind == "b" else 256
    bits = np.random.default_rng(1).integers(limit, size=math.prod(shape) * dtype.itemsize, dtype=np.uint8)
    return bits.view(dtype).reshape(shape)


def specimens() -> Iterator[NDArray[Any]]:
    for dtype, shape in itertools.product(kiln_c.DTYPES, SHAPES + EMPTY_SHAPES):
        yield random_bits(dtype, shape)
    # Several of the pieces in which Kiln moves elements.
    yield random_bits(np.dtype("c16"), (301, 7, 71))


def forms_of(values: NDArray[Any]) -> Iterator[tuple[str, str, NDArray[Any]]]:
    for order, byte_order in itertools.product("FC", "<>"):
        form = values.astype(byte_order + values.dtype.str[1:])
        yield order, byte_order, form.copy("F") if order == "F" else form.copy("C")


def saved_by_numpy(values: NDArray[Any], version: tuple[int, int] | None = None) -> bytes:
    file = io.BytesIO()
    np.lib.format.write_array(file, values, version)
    return file.getvalue()


def saved_by_kiln(values: NDArray[Any], order: str, ndims: int, byte_order: str) -> bytes:
    array = kiln_c.Array.from_numpy(values)
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/a.npy"
        kiln_c.call("kiln_save_npy", path.encode(), array.handle, "FC".index(order), ndims, "<>".index(byte_order))
        with open(path, "rb") as file:
            return file.read()


def loaded_by_kiln(contents: bytes) -> NDArray[Any]:
    with tempfile.NamedTemporaryFile() as file:
        file.write(contents)
        file.flush()
        return kiln_c.Array("kiln_load_npy", file.name.encode()).to_numpy()


def assert_same_bits(actual: NDArray[Any], expected: NDArray[Any]) -> None:
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes(), (expected.dtype, expected.shape)


def test_kiln_reads_what_numpy_writes() -> None:
    for values in specimens():
        for (_, _, form), major in itertools.product(forms_of(values), (1, 2, 3)):
            assert_same_bits(loaded_by_kiln(saved_by_numpy(form, (major, 0))), kiln_c.with_four_axes(values))


def test_kiln_writes_the_bytes_that_numpy_does() -> None:
    for values in specimens():
        for order, byte_order, form in forms_of(values):
            contents = saved_by_kiln(values, order, values.ndim, byte_order)
            assert contents == saved_by_numpy(form), (form.dtype, form.shape, order)
            assert_same_bits(np.load(io.BytesIO(contents)), form)


def test_trailing_ones_are_left_out_by_default() -> None:
    for shape, saved in {(): (1,), (7, 1): (7,), (1, 7, 1): (1, 7), (3, 1, 5, 1): (3, 1, 5), (0, 1): (0,)}.items():
        assert np.load(io.BytesIO(saved_by_kiln(np.zeros(shape), "F", -1, "<"))).shape == saved


def test_types_are_spelt_as_numpy_reads_them() -> None:
    for dtype in kiln_c.DTYPES:
        letter = {"l": "q", "L": "Q"}.get(dtype.char, dtype.char)  # The size of a long depends on the writer.
        for descr in (dtype.name, letter, f">{letter}", dtype.str[1:], f"={dtype.str[1:]}", f"|{dtype.str[1:]}"):
            file = io.BytesIO()
            np.lib.format.write_array_header_1_0(file, {"descr": descr, "fortran_order": False, "shape": (5,)})
            contents = file.getvalue() + random_bits(dtype, (5,)).tobytes()
            assert_same_bits(loaded_by_kiln(contents).ravel(), np.load(io.BytesIO(contents)).astype(dtype))


def test_other_arrays_are_refused_by_name() -> None:
    for cause, values in {
        "structured": np.zeros(2, [(f"fi\u20acld{i}", "f4") for i in range(5000)]),
        "Python objects": np.array([{}, 1]),
        "holds strings": np.array(["a", "bc"]),
        "byte strings": np.array([b"a"]),
        "raw bytes": np.zeros(2, "V2"),
        "dates": np.zeros(2, "datetime64[ns]"),
        "time intervals": np.zeros(2, "timedelta64[s]"),
        "holds long doubles": np.zeros(2, np.longdouble),
        "complex long doubles": np.zeros(2, np.clongdouble),
        "5 dimensions": np.zeros((1, 2, 1, 2, 2)),
    }.items():
        kiln_c.assert_fails(kiln_c.AF_ERR_NOT_SUPPORTED, cause, loaded_by_kiln, saved_by_numpy(values, (3, 0)))


def test_other_files_are_refused_by_name() -> None:
    archive = io.BytesIO()
    np.savez(archive, a=np.zeros(3))
    kiln_c.assert_fails(kiln_c.AF_ERR_ARG, ".npz", loaded_by_kiln, archive.getvalue())
    kiln_c.assert_fails(kiln_c.AF_ERR_ARG, "pickle", loaded_by_kiln, pickle.dumps(np.zeros(3)))


def test_unknown_options_are_refused() -> None:
    array = kiln_c.Array.from_numpy(np.zeros(3))
    with tempfile.TemporaryDirectory() as folder:
        save = functools.partial(kiln_c.call, "kiln_save_npy", f"{folder}/a.npy".encode(), array.handle)
        kiln_c.assert_fails(kiln_c.AF_ERR_ARG, ": order is 2", save, 2, -1, 0)
        kiln_c.assert_fails(kiln_c.AF_ERR_ARG, "byte_order is -1", save, 0, -1, -1)


if __name__ == "__main__":
    kiln_c.run_tests(globals())
