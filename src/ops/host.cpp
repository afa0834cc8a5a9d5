#include "ops/host.hpp"

#include <utility>

#include "ops/create.hpp"

namespace kiln::ops {
namespace {

/// A program may specialise af::dtype_traits, and get it wrong.
void checkSize(HostType host) {
    if (host.size != sizeOf(host.type))
        fail(Status::type, "T has ", host.size, " bytes, but stands for ", host.type, ", which has ",
             sizeOf(host.type));
}

void checkCount(const char* argument, const Dims& dims, std::size_t count) {
    if (std::cmp_not_equal(dims.elements(), count)) {
        fail(Status::size, argument, " is ", dims, ", which is ", dims.elements(),
             " elements, but values has ", count);
    }
}

}  // namespace

Array fromContainer(HostType host, const void* elements, std::size_t count, const Dims& dims) {
    checkSize(host);
    checkCount("dims", dims, count);
    return fromHost(host.type, dims, elements);
}

void checkHostType(const Array& in, HostType host) {
    checkSize(host);
    if (in.type() != host.type)
        fail(Status::type, "in is ", in.type(), ", but T stands for ", host.type, "; as(", host.type,
             ") converts it");
}

void toContainer(const Array& in, HostType host, void* elements, std::size_t count) {
    checkHostType(in, host);
    checkCount("in", in.dims(), count);
    in.copyToHost(elements);
    if (in.type() == Type::b8) makeZeroOrOne({static_cast<std::byte*>(elements), count});
}

void makeZeroOrOne(std::span<std::byte> booleans) {
    for (std::byte& boolean : booleans) boolean = std::byte{boolean != std::byte{}};
}

}  // namespace kiln::ops
