// kiln/std.h
#include <kiln/std.h>

#include "api/cpp/call.hpp"
#include "ops/host.hpp"
#include "ops/summary.hpp"

using namespace kiln::api;

namespace kiln::detail {
namespace {

ops::HostType hostTypeOf(Element element) { return {typeOf(element.type), element.size}; }

}  // namespace

af::array fromHost(const char* function, Element element, const void* values, std::size_t count,
                   const af::dim4& dims) {
    return computed(function, [&] {
        return ops::fromContainer(hostTypeOf(element), values, count, dimsOf(AF_MAX_DIMS, dims.get()));
    });
}

std::size_t countOf(const char* function, Element element, const af::array& in) {
    checked(function, [&] { ops::checkHostType(contentsOf(in).dense("in"), hostTypeOf(element)); });
    return in.elements();
}

void toHost(const char* function, Element element, const af::array& in, void* values, std::size_t count) {
    checked(function,
            [&] { ops::toContainer(contentsOf(in).dense("in"), hostTypeOf(element), values, count); });
}

std::ostream& print(std::ostream& out, const af::array& in) {
    const std::string text = checked("operator<<", [&] {
        const Handle& handle = contentsOf(in);
        return handle.isSparse() ? ops::summary(handle.sparse("in"), out)
                                 : ops::summary(handle.values(), out);
    });
    out.width(0);
    return out << text;
}

}  // namespace kiln::detail
