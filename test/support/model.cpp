#include "support/model.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::test::model {
namespace {

/// Each element of the result comes from the place in `in` to which `move` changes its coordinates.
Host gather(const Host& in, const af::dim4& dims, const std::function<void(Coordinates&)>& move) {
    Host out(in.type(), dims);
    for (dim_t i = 0, count = out.elements(); i < count; ++i) {
        Coordinates at = out.coordinatesOf(i);
        move(at);
        out.copy(i, in, in.indexOf(at));
    }
    return out;
}

af::dim4 withExtent(af::dim4 dims, int axis, dim_t extent) {
    dims[axis] = extent;
    return dims;
}

void moveInto(const Region& region, Coordinates& at) {
    for (int axis = 0; axis < 4; ++axis) at[axis] = region[axis].first + at[axis] * region[axis].step;
}

dim_t strideOf(const Host& host, int axis) {
    Coordinates unit{};
    unit[axis] = 1;
    return host.indexOf(unit);
}

/// Calls `visit` with the coordinates at which each line along `axis` starts.
void forEachLine(const Host& in, int axis, const std::function<void(const Coordinates&)>& visit) {
    const Host starts(u8, withExtent(in.dims(), axis, 1));
    for (dim_t i = 0, count = starts.elements(); i < count; ++i) visit(starts.coordinatesOf(i));
}

af::dtype resultType(Reduction reduction, af::dtype type) {
    if (reduction == Reduction::min || reduction == Reduction::max) return type;
    if (reduction == Reduction::count) return u32;
    if (reduction == Reduction::allTrue || reduction == Reduction::anyTrue) return b8;
    if (type == b8) return reduction == Reduction::product ? b8 : u32;
    if (type == s8 || type == s16) return s32;
    if (type == u8 || type == u16) return u32;
    return type == f16 ? f32 : type;
}

/// A reduction of the values that it has been given so far.
class Running {
public:
    Running(Reduction reduction, af::dtype type) : reduction_(reduction), type_(type) {
        if (reduction == Reduction::product || reduction == Reduction::allTrue) value_ = 1;
        if (reduction == Reduction::min) value_ = rank_ = INFINITY;
        if (reduction == Reduction::max) value_ = rank_ = -INFINITY;
    }

    void add(Number next) {
        const long double truth = next == Number(0) ? 0 : 1;
        switch (reduction_) {
            case Reduction::sum: value_ = combine(type_ == b8 ? truth : next, std::plus()); break;
            case Reduction::product: value_ = combine(type_ == b8 ? truth : next, std::multiplies()); break;
            case Reduction::min: takeIf(rankOf(next) <= rank_, next); break;
            case Reduction::max: takeIf(rankOf(next) > rank_, next); break;
            case Reduction::count: value_ += truth; break;
            case Reduction::allTrue: value_ = std::min(value_.real(), truth); break;
            case Reduction::anyTrue: value_ = std::max(value_.real(), truth); break;
        }
        ++seen_;
    }

    Number value() const { return value_; }
    Number position() const { return static_cast<long double>(position_); }

private:
    template <class Operation>
    Number combine(Number next, Operation operation) const {
        if (isComplex(type_)) return operation(value_, next);
        if (isFloating(type_)) return operation(value_.real(), next.real());
        return static_cast<long double>(operation(bitsOf(value_), bitsOf(next)));
    }

    /// NaN if either part is, which fails every comparison and so is skipped.
    long double rankOf(Number value) const {
        return isComplex(type_) ? value.real() * value.real() + value.imag() * value.imag() : value.real();
    }

    void takeIf(bool isBetter, Number next) {
        if (!isBetter) return;
        value_ = next;
        rank_ = rankOf(next);
        position_ = seen_;
    }

    Reduction reduction_;
    af::dtype type_;
    Number value_ = 0;
    long double rank_ = 0;
    dim_t position_ = 0;
    dim_t seen_ = 0;
};

/// Reduces the parts of each line that end at `ends`.
Host reduceParts(Reduction reduction, const Host& in, int axis, const std::vector<dim_t>& ends,
                 af::dtype type, Number (Running::*result)() const = &Running::value) {
    Host out(type, withExtent(in.dims(), axis, std::ssize(ends)));
    const dim_t stride = strideOf(in, axis);
    forEachLine(in, axis, [&](const Coordinates& start) {
        const dim_t first = in.indexOf(start);
        dim_t along = 0;
        for (dim_t part = 0; part < std::ssize(ends); ++part) {
            Running running(reduction, in.type());
            for (; along < ends[part]; ++along) running.add(in[first + along * stride]);
            out.set(out.indexOf(start) + part * stride, (running.*result)());
        }
    });
    return out;
}

}  // namespace

Host reshape(const Host& in, const af::dim4& dims) {
    Host out(in.type(), dims);
    std::ranges::copy(in.bytes(), static_cast<std::byte*>(out.data()));
    return out;
}

Host tile(const Host& in, const af::dim4& repeats) {
    af::dim4 dims = in.dims();
    for (int axis = 0; axis < 4; ++axis) dims[axis] *= repeats[axis];
    return gather(in, dims, [&](Coordinates& at) {
        for (int axis = 0; axis < 4; ++axis) at[axis] %= in.dims()[axis];
    });
}

Host reorder(const Host& in, const std::array<unsigned, 4>& order) {
    af::dim4 dims;
    for (int axis = 0; axis < 4; ++axis) dims[axis] = in.dims()[order[axis]];
    return gather(in, dims, [&](Coordinates& at) {
        const Coordinates inResult = at;
        for (int axis = 0; axis < 4; ++axis) at[order[axis]] = inResult[axis];
    });
}

Host transpose(const Host& in) { return reorder(in, {1, 0, 2, 3}); }

Host flip(const Host& in, int axis) {
    return gather(in, in.dims(), [&](Coordinates& at) { at[axis] = in.dims()[axis] - 1 - at[axis]; });
}

Host shift(const Host& in, const std::array<int, 4>& distances) {
    return gather(in, in.dims(), [&](Coordinates& at) {
        for (int axis = 0; axis < 4; ++axis) {
            const dim_t extent = in.dims()[axis];
            at[axis] = (at[axis] - distances[axis] % extent + extent) % extent;
        }
    });
}

Host join(int axis, const Host& first, const Host& second) {
    const dim_t seam = first.dims()[axis];
    Host out(first.type(), withExtent(first.dims(), axis, seam + second.dims()[axis]));
    for (dim_t i = 0, count = out.elements(); i < count; ++i) {
        Coordinates at = out.coordinatesOf(i);
        const Host& part = at[axis] < seam ? first : second;
        if (at[axis] >= seam) at[axis] -= seam;
        out.copy(i, part, part.indexOf(at));
    }
    return out;
}

af::seq Pick::seq() const {
    return {static_cast<double>(first), static_cast<double>(first + (count - 1) * step),
            static_cast<double>(count == 1 ? 1 : step)};
}

af::dim4 dimsOf(const Region& region) {
    return {region[0].count, region[1].count, region[2].count, region[3].count};
}

Host slice(const Host& in, const Region& region) {
    return gather(in, dimsOf(region), [&](Coordinates& at) { moveInto(region, at); });
}

Host assign(Host target, const Region& region, const Host& value) {
    for (dim_t i = 0, count = value.elements(); i < count; ++i) {
        Coordinates at = value.coordinatesOf(i);
        moveInto(region, at);
        target.copy(target.indexOf(at), value, i);
    }
    return target;
}

Host map(af::dtype type, const Host& in, const std::function<Number(Number)>& function) {
    return Host::generate(type, in.dims(), [&](dim_t i) { return function(in[i]); });
}

Host map(af::dtype type, const Host& lhs, const Host& rhs,
         const std::function<Number(Number, Number)>& function) {
    af::dim4 dims;
    for (int axis = 0; axis < 4; ++axis) dims[axis] = std::max(lhs.dims()[axis], rhs.dims()[axis]);
    const auto stretch = [&](const Host& in) {
        af::dim4 repeats;
        for (int axis = 0; axis < 4; ++axis) repeats[axis] = dims[axis] / in.dims()[axis];
        return in.dims() == dims ? in : tile(in, repeats);
    };
    const Host left = stretch(lhs);
    const Host right = stretch(rhs);
    return Host::generate(type, dims, [&](dim_t i) { return function(left[i], right[i]); });
}

Host convert(af::dtype type, const Host& in) {
    return map(type, in, [](Number value) { return value; });
}

std::uint64_t bitsOf(Number integer) {
    const auto magnitude = static_cast<std::uint64_t>(std::abs(integer.real()));
    return integer.real() < 0 ? 0 - magnitude : magnitude;
}

const char* nameOf(Reduction reduction) {
    return std::array{"sum", "product", "min", "max", "count", "allTrue", "anyTrue"}.at(
        static_cast<std::size_t>(reduction));
}

Host reduce(Reduction reduction, const Host& in, int axis) {
    return reduceParts(reduction, in, axis, {in.dims()[axis]}, resultType(reduction, in.type()));
}

Host reduceAll(Reduction reduction, const Host& in) {
    return reduce(reduction, reshape(in, af::dim4(in.elements())), 0);
}

Host positions(Reduction reduction, const Host& in, int axis) {
    return reduceParts(reduction, in, axis, {in.dims()[axis]}, u32, &Running::position);
}

Host accumulate(const Host& in, int axis) {
    Host out(resultType(Reduction::sum, in.type()), in.dims());
    const dim_t stride = strideOf(in, axis);
    const dim_t length = in.dims()[axis];
    forEachLine(in, axis, [&](const Coordinates& start) {
        Running running(Reduction::sum, in.type());
        for (dim_t along = 0, i = in.indexOf(start); along < length; ++along, i += stride) {
            running.add(in[i]);
            out.set(i, running.value());
        }
    });
    return out;
}

Host mean(const Host& in, int axis) {
    const af::dtype type = isFloating(in.type()) ? in.type() : sizeOf(in.type()) == 8 ? f64 : f32;
    Host out(type, withExtent(in.dims(), axis, 1));
    const dim_t stride = strideOf(in, axis);
    const dim_t length = in.dims()[axis];
    forEachLine(in, axis, [&](const Coordinates& start) {
        Number total = 0;
        for (dim_t along = 0, i = in.indexOf(start); along < length; ++along, i += stride) total += in[i];
        out.set(out.indexOf(start), total / static_cast<long double>(length));
    });
    return out;
}

Groups reduceByKey(Reduction reduction, const Host& keys, const Host& values, int axis) {
    std::vector<dim_t> ends;
    for (dim_t end = 1, count = keys.elements(); end <= count; ++end) {
        if (end == count || keys[end] != keys[end - 1]) ends.push_back(end);
    }
    return {
        Host::generate(keys.type(), af::dim4(std::ssize(ends)), [&](dim_t i) { return keys[ends[i] - 1]; }),
        reduceParts(reduction, values, axis, ends, resultType(reduction, values.type()))};
}

}  // namespace kiln::test::model
