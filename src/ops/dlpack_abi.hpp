// The layout of DLPack 1.1's structures. The header that Debian and Ubuntu have is older than its versioned
// tensors, booleans and fp8.
#pragma once

#include <cstdint>

namespace kiln::ops::dlpack {

enum class DeviceType : std::int32_t { cpu = 1, cuda = 2, cudaHost = 3, cudaManaged = 13 };

enum class Code : std::uint8_t {
    signedInteger = 0,
    unsignedInteger = 1,
    floating = 2,
    bfloat = 4,
    complex = 5,
    boolean = 6,
    float8e4m3fn = 10,
    float8e5m2 = 12,
};

struct DataType {
    Code code;
    std::uint8_t bits;
    std::uint16_t lanes;

    bool operator==(const DataType&) const = default;
};

struct Tensor {
    void* data;
    DeviceType deviceType;
    std::int32_t deviceId;
    std::int32_t ndim;
    DataType dtype;
    std::int64_t* shape;
    /// In elements. Null means dense, with the last axis fastest.
    std::int64_t* strides;
    std::uint64_t byteOffset;
};

/// DLManagedTensor
struct Plain {
    Tensor tensor;
    void* context;
    void (*deleter)(Plain*);
};

/// DLManagedTensorVersioned
struct Versioned {
    static constexpr std::uint64_t readOnly = 1;
    static constexpr std::uint64_t copied = 2;

    std::uint32_t major = 1;
    std::uint32_t minor = 1;
    void* context;
    void (*deleter)(Versioned*);
    std::uint64_t flags;
    Tensor tensor;
};

}  // namespace kiln::ops::dlpack
