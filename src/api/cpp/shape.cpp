// af::dim4 and af::seq
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "api/cpp/call.hpp"

using namespace kiln;
using namespace kiln::api;

namespace af {
namespace {

/// Clamps, and takes NaN for 0.
size_t toCount(double count) { return scalar::convert<scalar::u64>(count); }

}  // namespace

dim4::dim4() : dims{} {}
dim4::dim4(dim_t first, dim_t second, dim_t third, dim_t fourth) : dims{first, second, third, fourth} {}
dim4::dim4(const dim4& other) = default;

dim4::dim4(unsigned ndims, const dim_t* extents) : dim4(1) {
    if (ndims > 0)
        std::copy_n(CHECKED(required(extents, "extents")), std::min<unsigned>(ndims, AF_MAX_DIMS), dims);
}

dim4& dim4::operator=(dim4 other) noexcept {
    std::ranges::copy(other.dims, dims);
    return *this;
}

dim_t dim4::elements() { return std::as_const(*this).elements(); }
dim_t dim4::ndims() { return std::as_const(*this).ndims(); }

dim_t dim4::elements() const {
    unsigned long long product = 1;  // wraps, for the shapes that no array can have
    for (const dim_t extent : dims) product *= extent;
    return static_cast<dim_t>(product);
}

dim_t dim4::ndims() const {
    if (std::ranges::count(dims, 0) > 0) return 0;
    return dims[3] != 1 ? 4 : dims[2] != 1 ? 3 : dims[1] != 1 ? 2 : 1;
}

bool dim4::operator==(const dim4& other) const { return std::ranges::equal(dims, other.dims); }
bool dim4::operator!=(const dim4& other) const { return !(*this == other); }
dim_t& dim4::operator[](unsigned dim) { return const_cast<dim_t&>(std::as_const(*this)[dim]); }
const dim_t& dim4::operator[](unsigned dim) const {
    return dims[dim < AF_MAX_DIMS ? dim : CHECKED(ops::checkAxis(dim))];
}

#define ARITHMETIC(op)                                                                     \
    dim4& dim4::operator op##=(const dim4& other) {                                        \
        for (int axis = 0; axis < AF_MAX_DIMS; ++axis) dims[axis] op## = other.dims[axis]; \
        return *this;                                                                      \
    }                                                                                      \
    dim4 operator op(const dim4& first, const dim4& second) { return dim4(first) op## = second; }
ARITHMETIC(+)
ARITHMETIC(-)
ARITHMETIC(*)

bool isSpan(const af_seq& seq) { return seq.begin == 1 && seq.end == 1 && seq.step == 0; }

size_t seqElements(const af_seq& seq) {
    return seq.step == 0 ? std::numeric_limits<size_t>::max() : toCount((seq.end - seq.begin) / seq.step + 1);
}

dim_t calcDim(const af_seq& seq, const dim_t& parentDim) {
    if (isSpan(seq)) return parentDim;
    const auto length = static_cast<double>(parentDim);
    const auto resolve = [&](double position) {
        if (position >= -length && position < length) return position < 0 ? position + length : position;
        fail(Status::size, "seq reaches ", position, ", outside a parentDim of ", parentDim);
    };
    return static_cast<dim_t>(
        CHECKED(seqElements({resolve(seq.begin), resolve(seq.end), seq.step == 0 ? 1 : seq.step})));
}

seq::seq(const af_seq& sequence)
    : s(sequence), size(s.step == 0 ? 0 : toCount(std::abs((s.end - s.begin) / s.step) + 1)), m_gfor(false) {}
seq::seq(double length) : seq(af_seq{0, length < 0 ? length : length - 1, 1}) {}
// NOLINTNEXTLINE(performance-unnecessary-value-param): the interface's signature
seq::seq(seq other, bool is_gfor) : s(other.s), size(other.size), m_gfor(is_gfor) {}
seq::~seq() = default;

seq::seq(double begin, double last, double step) : seq(af_seq{begin, last, step}) {
    // With ends of two signs, the direction depends on the length of the axis.
    const bool pointsAway = (begin < 0) == (last < 0) && (last < begin) != (step < 0);
    if (pointsAway || (step == 0 && begin != last)) {
        CHECKED(fail(Status::argument, "a step of ", step, " does not lead from ", begin, " to ", last));
    }
}

seq& seq::operator=(const af_seq& sequence) {
    s = sequence;
    size = seq(sequence).size;
    return *this;
}

seq::operator array() const {
    const dim_t count = checked("seq", [&] {
        if (s.step == 0) fail(Status::argument, "a sequence with a step of 0, such as span, has no values");
        return scalar::convert<dim_t>((s.end - s.begin + s.step) / s.step);
    });
    const int axis = m_gfor ? AF_MAX_DIMS - 1 : 0;
    dim4 dims(1);
    dims[axis] = std::max<dim_t>(count, 0);
    return s.begin + s.step * range(dims, axis);
}

}  // namespace af
