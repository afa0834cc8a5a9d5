#include "core/type.hpp"

namespace kiln::core {

Scalar Scalar::as(Type type) const {
    return dispatch(type, [&]<class To>(To) { return Scalar(as<To>()); });
}

}  // namespace kiln::core
