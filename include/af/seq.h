// Evenly spaced positions along an axis.
#pragma once

#include <af/defines.h>

/// Both ends are inclusive, and negative ones count from the end of the axis.
typedef struct af_seq {
    double begin;
    double end;
    double step;
} af_seq;

/// The whole axis.
static const af_seq af_span = {1, 1, 0};

KILN_BEGIN_C

AFAPI af_seq af_make_seq(double begin, double end, double step);

KILN_END_C

#ifdef __cplusplus
#include <type_traits>

namespace af {

/// Evenly spaced numbers, with both ends included: an index, or the rounds of a `gfor`.
class AFAPI seq {
public:
    af_seq s;
    /// The number of values; 0 for the span.
    size_t size;
    /// It is the sequence of a `gfor`.
    bool m_gfor;

    /// 0 to length - 1. A negative length is the last position, so `seq(end)` is the whole axis.
    seq(double length = 0);
    /// Throws if both ends have one sign and the step points away from `end`.
    seq(double begin, double end, double step = 1);

    seq(seq other, bool is_gfor);
    seq(const af_seq& sequence);
    ~seq();  // NOLINT(performance-trivially-destructible): exported, as in ArrayFire
    seq& operator=(const af_seq& sequence);

    // Arithmetic on each value. These are templates, so that any number matches them better than it does the
    // operators of `array`.
    seq operator-() const { return with(-s.begin, -s.end, -s.step); }

#define KILN_SEQ_OPERATOR \
    template <typename T> \
    friend typename std::enable_if<std::is_arithmetic<T>::value, seq>::type
    KILN_SEQ_OPERATOR operator+(const seq& y, T x) { return y.with(y.s.begin + x, y.s.end + x, y.s.step); }
    KILN_SEQ_OPERATOR operator-(const seq& y, T x) { return y.with(y.s.begin - x, y.s.end - x, y.s.step); }
    KILN_SEQ_OPERATOR operator*(const seq& y, T x) {
        return y.with(y.s.begin * x, y.s.end * x, y.s.step * x);
    }
    KILN_SEQ_OPERATOR operator+(T x, const seq& y) { return y + x; }
    KILN_SEQ_OPERATOR operator-(T x, const seq& y) { return -y + x; }
    KILN_SEQ_OPERATOR operator*(T x, const seq& y) { return y * x; }
#undef KILN_SEQ_OPERATOR

    // Conversion.
    /// The values, as an f32 column; in a `gfor`, along axis 3.
    operator array() const;

private:
    /// An expression of a `gfor`'s sequence still has a value for each round.
    seq with(double first, double last, double step) const { return seq(seq(first, last, step), m_gfor); }
};

/// The last position of any axis.
extern AFAPI int end;
/// The whole axis.
extern AFAPI seq span;

}  // namespace af
#endif
