"""DLPack with NumPy, and with PyTorch on a GPU where there are both."""

import ctypes
import gc
import importlib.util
import os
import weakref

import numpy as np
from kiln_c import DTYPES, Array, assert_fails, call, library, run_tests, with_four_axes

AF_ERR_SIZE = 203
CPU, CUDA = 1, 2

python = ctypes.pythonapi
python.PyCapsule_New.restype = ctypes.py_object
python.PyCapsule_GetPointer.restype = ctypes.c_void_p


def from_dlpack(tensor, versioned=True, stream=None, constant=False):
    """`stream` is the producer's, as a number. It is not asked to wait for any other."""
    options = {"max_version": (1, 1)} if versioned else {}
    if stream is not None:
        options["stream"] = -1
    capsule = ctypes.py_object(tensor.__dlpack__(**options))
    pointer = python.PyCapsule_GetPointer(capsule, b"dltensor_versioned" if versioned else b"dltensor")
    function = "kiln_from_dlpack_versioned" if versioned else "kiln_from_dlpack"
    array = Array(function, ctypes.c_void_p(pointer), ctypes.c_void_p(stream), constant)
    python.PyCapsule_SetName(capsule, b"used_dltensor_versioned" if versioned else b"used_dltensor")
    return array


class Exported:
    def __init__(self, array, ndims=-1, device=CPU, versioned=True):
        self.array, self.ndims, self.device, self.versioned = array, ndims, device, versioned

    def __dlpack_device__(self):
        return self.device, 0

    def __dlpack__(self, stream=None, **_):
        pointer = ctypes.c_void_p()
        function = "kiln_to_dlpack_versioned" if self.versioned else "kiln_to_dlpack"
        call(function, ctypes.byref(pointer), self.array.handle, ctypes.c_void_p(stream), self.ndims)
        return python.PyCapsule_New(pointer, b"dltensor_versioned" if self.versioned else b"dltensor", None)


def views_of(values):
    return [values, np.asfortranarray(values), values[1:, ::2, ::-1], values.transpose(1, 0, 2), values[0, 1, 2, ...]]


def test_every_type_and_view_goes_through_at_its_address():
    for dtype in DTYPES:
        for values in views_of((np.arange(60).reshape(3, 4, 5) % 7).astype(dtype)):
            for versioned in (False, True):
                array = from_dlpack(values, versioned)
                np.testing.assert_array_equal(array.to_numpy(), with_four_axes(values), strict=True)
                back = np.from_dlpack(Exported(array, values.ndim, versioned=versioned))
                np.testing.assert_array_equal(back, values, strict=True)
                assert (back.ctypes.data, back.strides) == (values.ctypes.data, values.strides)


def test_numpy_reads_kilns_own_memory_after_the_array_has_gone():
    values = np.arange(6.0).reshape(2, 3)
    imported = from_dlpack(values)
    doubled = np.from_dlpack(Exported(Array("af_add", imported.handle, imported.handle, False)))
    Array("af_mul", imported.handle, imported.handle, False).to_numpy()
    np.testing.assert_array_equal(doubled, 2 * values)
    assert doubled.flags.f_contiguous and doubled.flags.writeable


def test_numpys_memory_lives_as_long_as_kiln_needs_it():
    values = np.ones(10)
    alive = weakref.ref(values)
    array = from_dlpack(values, constant=True)
    pending = Array("af_add", array.handle, array.handle, False)
    del values, array
    gc.collect()
    assert alive() is not None
    assert pending.to_numpy().sum() == 20
    assert alive() is None


def test_read_only_memory_stays_so():
    values = np.zeros(3)
    values.flags.writeable = False
    array = from_dlpack(values)
    assert not np.from_dlpack(Exported(array)).flags.writeable
    call("af_write_array", array.handle, np.ones(3).tobytes(), ctypes.c_size_t(24), 1)
    assert array.to_numpy().sum() == 3 and values.sum() == 0


def test_a_refused_tensor_is_freed_by_its_capsule():
    values = np.zeros((2,) * 5)
    alive = weakref.ref(values)
    assert_fails(AF_ERR_SIZE, "5 dimensions", from_dlpack, values)
    del values
    gc.collect()
    assert alive() is None


def has_pytorch_on_a_gpu():
    backends = ctypes.c_int()
    library.af_get_available_backends(ctypes.byref(backends))
    return backends.value & CUDA and importlib.util.find_spec("torch") is not None


if os.environ.get("KILN_REQUIRE_GPU") == "1" or has_pytorch_on_a_gpu():
    import torch

    def test_a_pytorch_tensor_goes_through_at_its_address():
        names = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64 complex64 complex128"
        for name in [*names.split(), "float8_e4m3fn", "float8_e5m2"]:
            whole = (torch.arange(60, device="cuda").reshape(3, 4, 5) % 7).to(getattr(torch, name))
            for tensor in (whole, whole.permute(2, 1, 0), whole[1:, ::2]):
                array = from_dlpack(tensor, stream=0)
                back = torch.from_dlpack(Exported(array, device=CUDA))
                assert (back.data_ptr(), back.stride()) == (tensor.data_ptr(), tensor.stride())
                assert (back.dtype, back.shape) == (tensor.dtype, tensor.shape)
                widened = Array("af_cast", array.handle, DTYPES.index(np.dtype("c16")))
                assert torch.equal(torch.from_dlpack(Exported(widened, device=CUDA)), tensor.to(torch.complex128))

    def test_pytorchs_streams_are_in_order_with_kilns():
        producer, consumer = torch.cuda.Stream(), torch.cuda.Stream()
        for value in range(1, 5):
            with torch.cuda.stream(producer):
                tensor = torch.zeros(512, 256, device="cuda")
                torch.cuda._sleep(100_000_000)
                tensor += value
                array = from_dlpack(tensor, stream=producer.cuda_stream)
            product = Array("af_matmul", array.handle, array.handle, 0, 1)
            with torch.cuda.stream(consumer):
                result = torch.from_dlpack(Exported(product, device=CUDA))
                assert result.shape == (512, 512) and bool((result == 256 * value * value).all())


if __name__ == "__main__":
    run_tests(globals())
