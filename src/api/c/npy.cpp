// kiln/npy.h
#include <kiln/npy.h>

#include "api/c/call.hpp"
#include "ops/npy.hpp"

using namespace kiln;
using namespace kiln::api;

namespace {

ops::npy::Order orderOf(int order) {
    if (order != KILN_ORDER_FORTRAN && order != KILN_ORDER_C)
        fail(Status::argument, "order is ", order, ", but must be KILN_ORDER_FORTRAN or KILN_ORDER_C");
    return order == KILN_ORDER_C ? ops::npy::Order::c : ops::npy::Order::fortran;
}

std::endian byteOrderOf(int order) {
    if (order != KILN_LITTLE_ENDIAN && order != KILN_BIG_ENDIAN)
        fail(Status::argument, "byte_order is ", order,
             ", but must be KILN_LITTLE_ENDIAN or KILN_BIG_ENDIAN");
    return order == KILN_BIG_ENDIAN ? std::endian::big : std::endian::little;
}

}  // namespace

af_err kiln_load_npy(af_array* out, const char* path) { return PRODUCE(out, ops::npy::load(REQUIRED(path))); }

af_err kiln_save_npy(const char* path, af_array in, kiln_order order, int ndims, kiln_byte_order byte_order) {
    return GUARD(ops::npy::save(REQUIRED(path), ARRAY(in), orderOf(order), ndims, byteOrderOf(byte_order)));
}
