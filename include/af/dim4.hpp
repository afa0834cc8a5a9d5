// The shape of an array.
#pragma once

#include <af/defines.h>
#include <af/seq.h>

#ifdef __cplusplus
#include <istream>
#include <ostream>
#include <vector>

namespace af {

/// Four extents, fastest axis first.
class AFAPI dim4 {
public:
    dim_t dims[4];

    /// All zero.
    dim4();

    dim4(dim_t first, dim_t second = 1, dim_t third = 1, dim_t fourth = 1);
    /// Extents beyond the first `ndims` are 1.
    dim4(unsigned ndims, const dim_t* extents);

    dim4(const dim4& other);
    dim4(dim4&& other) noexcept = default;
    dim4& operator=(dim4 other) noexcept;

    /// The product of the extents.
    dim_t elements();
    dim_t elements() const;
    /// Axes up to the last that is longer than 1: 1 for one element, 0 for none.
    dim_t ndims();
    dim_t ndims() const;

    bool operator==(const dim4& other) const;
    bool operator!=(const dim4& other) const;
    /// Axis by axis.
    dim4& operator+=(const dim4& other);
    dim4& operator-=(const dim4& other);
    dim4& operator*=(const dim4& other);

    dim_t& operator[](unsigned dim);
    const dim_t& operator[](unsigned dim) const;
    dim_t* get() { return dims; }
    const dim_t* get() const { return dims; }
};

/// Axis by axis.
AFAPI dim4 operator+(const dim4& first, const dim4& second);
AFAPI dim4 operator-(const dim4& first, const dim4& second);
AFAPI dim4 operator*(const dim4& first, const dim4& second);

inline std::ostream& operator<<(std::ostream& out, const dim4& dims) {
    return out << dims[0] << ' ' << dims[1] << ' ' << dims[2] << ' ' << dims[3];
}
inline std::istream& operator>>(std::istream& in, dim4& dims) {
    return in >> dims[0] >> dims[1] >> dims[2] >> dims[3];
}

/// Whether it stands for the whole axis.
AFAPI bool isSpan(const af_seq& seq);
/// The number of values from `begin` to `end`; the largest size_t for a step of 0.
AFAPI size_t seqElements(const af_seq& seq);
/// How many elements `seq` picks from an axis of length `parentDim`.
AFAPI dim_t calcDim(const af_seq& seq, const dim_t& parentDim);

}  // namespace af
#endif
