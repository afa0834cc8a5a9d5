#include "ops/print.hpp"

#include <complex>
#include <iomanip>
#include <sstream>
#include <utility>
#include <vector>

namespace kiln::ops {
namespace {

/// Enough to show the smallest f64 exactly.
constexpr int maxPrecision = 1074;

}  // namespace

void writeElement(std::ostream& out, const Scalar& element) {
    if (core::isComplex(element.type())) {
        const auto value = element.as<scalar::c64>();
        out << std::complex<double>(value.re, value.im);
    } else if (core::isFloating(element.type())) {
        out << element.as<scalar::f64>();
    } else if (element.type() == Type::u64) {
        out << element.as<scalar::u64>();
    } else {
        out << element.as<scalar::s64>();
    }
}

const char* nameOf(Format format) {
    return format == Format::csr ? "CSR" : format == Format::csc ? "CSC" : "COO";
}

std::string toString(std::string_view title, const Array& in, int precision, Line line) {
    if (precision < 0 || precision > maxPrecision) {
        fail(Status::argument, "precision is ", precision, "; it must be 0 to ", maxPrecision);
    }
    Dims dims = in.dims();
    std::ostringstream out;
    out.exceptions(std::ios::badbit);  // or running out of memory would cut the text short in silence
    out.imbue(std::locale::classic());
    out << title << "\n[" << dims[0] << ' ' << dims[1] << ' ' << dims[2] << ' ' << dims[3] << "]\n";
    if (in.isEmpty()) return out.str() + "<empty>\n";

    std::vector<std::byte> elements(in.bytes());
    in.copyToHost(elements.data());
    core::Strides strides = dims.denseStrides();
    if (line == Line::row) {
        std::swap(dims[0], dims[1]);
        std::swap(strides[0], strides[1]);
    }

    const core::Strides printed = dims.denseStrides();
    out << std::fixed << std::setprecision(precision);
    for (Index i = 0; i < dims.elements(); ++i) {
        Index position = 0;
        for (int axis = 0; axis < maxDims; ++axis) position += i / printed[axis] % dims[axis] * strides[axis];
        writeElement(out << std::setw(precision + 6),
                     Scalar(in.type(), &elements[position * sizeOf(in.type())]));
        out << ' ';
        // Each axis that ends here ends a line.
        for (int axis = 0; axis < dims.rank() && (i + 1) % (printed[axis] * dims[axis]) == 0; ++axis)
            out << '\n';
    }
    return std::move(out).str();
}

std::string toString(std::string_view title, const Sparse& in, int precision, Line line) {
    const auto part = [&](const char* name, const Array& array) {
        return toString(core::concat(title, ": ", name), array, precision, line);
    };
    return core::concat(title, "\nStorage Format : AF_STORAGE_", nameOf(in.format), "\n[", in.dims[0], ' ',
                        in.dims[1], " 1 1]\n", part("Values", in.values), part("RowIdx", in.rows),
                        part("ColIdx", in.columns));
}

}  // namespace kiln::ops
