#include "ops/summary.hpp"

#include <algorithm>
#include <sstream>
#include <vector>

#include "core/graph.hpp"
#include "ops/print.hpp"
#include "ops/rearrange.hpp"
#include "ops/search.hpp"

namespace kiln::ops {
namespace {

// NumPy's defaults.
constexpr Index mostInFull = 1000;
constexpr Index edge = 3;

constexpr const char* ellipsis = "...";

/// The part of an array that is shown: all of it, or the two ends of each long axis.
class Excerpt {
public:
    explicit Excerpt(const Dims& whole) : whole_(whole), dims_(whole) {
        if (whole.elements() <= mostInFull) return;
        for (Index& extent : dims_.extents) extent = std::min(extent, 2 * edge);
    }

    const Dims& dims() const { return dims_; }
    bool followsGap(int axis, Index at) const { return at == edge && isCut(axis); }
    Index coordinateInWhole(int axis, Index at) const {
        return at < edge ? at : at + whole_[axis] - dims_[axis];
    }

    /// By one affine map, which fuses with whatever is pending. Below a gather, a range would be stored.
    Array of(const Array& in) const {
        if (dims_ == whole_) return in;
        core::Space space;
        core::IndexMap map;
        const auto append = [&](Index extent, Index stride) {
            map.strides[space.rank] = stride;
            space.append(extent);
        };
        for (int axis = 0; axis < maxDims; ++axis) {
            const Index stride = whole_.denseStrides()[axis];
            append(isCut(axis) ? edge : whole_[axis], stride);
            append(isCut(axis) ? 2 : 1, (whole_[axis] - edge) * stride);
        }
        return core::graph::rearrange(in, dims_, space, map);
    }

private:
    bool isCut(int axis) const { return dims_[axis] != whole_[axis]; }

    Dims whole_;
    Dims dims_;
};

using Cells = std::vector<std::string>;

Cells cellsOf(const Array& in, const std::ios& format) {
    std::vector<std::byte> elements(in.bytes());
    in.copyToHost(elements.data());
    std::ostringstream text;
    text.flags(format.flags());
    text.precision(format.precision());
    text.imbue(format.getloc());
    Cells cells;
    for (std::size_t at = 0; at < elements.size(); at += sizeOf(in.type())) {
        text.str({});
        if (in.type() == Type::b8) {
            text << (elements[at] != std::byte{});
        } else {
            writeElement(text, Scalar(in.type(), &elements[at]));
        }
        cells.push_back(text.str());
    }
    return cells;
}

std::size_t widthOf(const Cells& cells, std::size_t least) {
    for (const std::string& cell : cells) least = std::max(least, cell.size());
    return least;
}

std::size_t leastWidth(const std::ios& format) { return std::max<std::streamsize>(format.width(), 0); }

std::string padded(const std::string& cell, std::size_t width) {
    return std::string(width - std::min(width, cell.size()), ' ') + cell;
}

/// A newline comes before each row.
std::string matrixOf(const std::string* cells, const Excerpt& shown, std::size_t width) {
    const Dims& dims = shown.dims();
    std::string text;
    for (Index row = 0; row < dims[0]; ++row) {
        if (shown.followsGap(0, row)) text += '\n' + padded(ellipsis, width);
        for (Index column = 0; column < dims[1]; ++column) {
            if (shown.followsGap(1, column)) text += core::concat(' ', ellipsis);
            text += (column == 0 ? '\n' : ' ') + padded(cells[row + column * dims[0]], width);
        }
    }
    return text;
}

/// The row or the column of each entry that is shown. Only those are looked up among the offsets.
std::vector<int> shownCoordinates(const Sparse& in, int axis, const Excerpt& shown) {
    const Array& indices = axis == 0 ? in.rows : in.columns;
    std::vector<int> found(shown.dims().elements());
    if (in.format == (axis == 0 ? Format::csr : Format::csc)) {
        const Array entries = shown.of(core::graph::positions(*in.device(), in.values.dims()));
        searchSorted(slices(indices, 0, 1, in.dims[axis]), entries, Side::right).copyToHost(found.data());
    } else {
        shown.of(indices).copyToHost(found.data());
    }
    return found;
}

}  // namespace

std::string summary(const Array& in, const std::ios& format) {
    std::string text = core::concat(in.dims(), ' ', in.type());
    if (in.isEmpty()) return text;
    const Excerpt shown(in.dims());
    const Dims& dims = shown.dims();
    const Cells cells = cellsOf(shown.of(in), format);
    const std::size_t width = widthOf(cells, leastWidth(format));
    if (dims.rank() <= 2) return text + matrixOf(cells.data(), shown, width);

    for (Index w = 0; w < dims[3]; ++w) {
        for (Index z = 0; z < dims[2]; ++z) {
            if (shown.followsGap(2, z) || (z == 0 && shown.followsGap(3, w)))
                text += core::concat("\n\n", ellipsis);
            text += core::concat("\n\n(span, span, ", shown.coordinateInWhole(2, z));
            if (dims[3] > 1) text += core::concat(", ", shown.coordinateInWhole(3, w));
            text += ')' + matrixOf(&cells[(z + w * dims[2]) * dims[0] * dims[1]], shown, width);
        }
    }
    return text;
}

std::string summary(const Sparse& in, const std::ios& format) {
    const Index entries = in.values.elements();
    std::string text = core::concat(in.dims, ' ', in.type(), ", ", nameOf(in.format), " with ", entries,
                                    entries == 1 ? " entry" : " entries");
    if (entries == 0) return text;
    const Excerpt shown(in.values.dims());
    const std::vector<int> rows = shownCoordinates(in, 0, shown);
    const std::vector<int> columns = shownCoordinates(in, 1, shown);
    Cells places;
    for (std::size_t i = 0; i < rows.size(); ++i)
        places.push_back(core::concat('(', rows[i], ", ", columns[i], ')'));
    const Cells values = cellsOf(shown.of(in.values), format);
    const std::size_t placeWidth = widthOf(places, 0);
    const std::size_t valueWidth = widthOf(values, leastWidth(format));
    for (Index i = 0; i < shown.dims()[0]; ++i) {
        if (shown.followsGap(0, i)) text += core::concat('\n', ellipsis);
        text += '\n' + padded(places[i], placeWidth) + ' ' + padded(values[i], valueWidth);
    }
    return text;
}

}  // namespace kiln::ops
