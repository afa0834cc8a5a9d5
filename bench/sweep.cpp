// Single operations that bandwidth bounds, over sizes, types, layouts and shapes.
#include <algorithm>
#include <utility>

#include "suite.hpp"

namespace kiln::bench {
namespace {

using af::dim4;

constexpr double batchSeconds = 1e-3;

struct Type {
    const char* name;
    af::dtype type;
};

constexpr Type types[] = {{"u8", u8}, {"s16", s16}, {"f32", f32}, {"f64", f64}, {"c64", c64}};

struct Layout {
    const char* name;
    bool hasOddExtents = false;
    /// The operands are views that leave out the first row of what is stored.
    bool isOffset = false;

    /// What becomes of extents that are powers of two. The size hardly changes, so that the pool can reuse
    /// its blocks.
    dim4 adapt(dim4 shape) const {
        if (isOffset) --shape[0];
        if (!hasOddExtents) return shape;
        for (dim_t axis = 0; axis < shape.ndims(); ++axis) shape[axis] += axis % 2 == 0 ? -1 : 1;
        return shape;
    }

    af::array operand(dim4 shape, const std::function<af::array(const dim4&)>& fill) const {
        if (!isOffset) return stored(fill(shape));
        ++shape[0];
        return stored(fill(shape))(af::seq(1, af::end), af::span, af::span, af::span);
    }
};

constexpr Layout powersOfTwo{.name = "pow2"};
constexpr Layout odd{.name = "odd", .hasOddExtents = true};
constexpr Layout offset{.name = "offset", .isOffset = true};

/// Makes the operands of a point, and counts their bytes.
struct Operands {
    af::dtype type;
    Layout layout;
    dim4 shape;
    double bytes = 0;

    af::array values() {
        return counted(layout.operand(shape, [&](const dim4& whole) { return af::randu(whole, type); }));
    }

    af::array keys(int axis, int runLength) {
        const auto runs = [&](const dim4& whole) { return af::range(whole, 0, s32) / runLength; };
        return counted(layout.operand(dim4(shape[axis]), runs));
    }

    af::array counted(af::array operand) {
        bytes += bytesOf({operand});
        return operand;
    }
};

using Work = std::function<Results()>;

struct Operation {
    std::string name;
    std::function<Work(Operands&)> prepare;
};

Operation add() {
    return {"add", [](Operands& in) { return [x = in.values(), y = in.values()] { return only(x + y); }; }};
}

Operation transpose() {
    return {"transpose", [](Operands& in) { return [x = in.values()] { return only(x.T().copy()); }; }};
}

/// A vector's name has no axis.
std::string along(const std::string& name, std::optional<int> axis) {
    return axis ? name + "_dim" + std::to_string(*axis) : name;
}

std::vector<Operation> reductionsAndScans(std::optional<int> axis) {
    const auto operation = [&](const char* name, af::array (*function)(const af::array&, int)) {
        return Operation{along(name, axis), [=](Operands& in) {
                             return [=, x = in.values()] { return only(function(x, axis.value_or(0))); };
                         }};
    };
    return {operation("sum", af::sum), operation("max", af::max), operation("accum", af::accum)};
}

Operation sumByKey(int runLength, std::optional<int> axis = {}) {
    return {along("by_key_" + std::to_string(runLength), axis),
            [runLength, dim = axis.value_or(0)](Operands& in) {
                return [dim, keys = in.keys(dim, runLength), values = in.values()] {
                    Results out(2);
                    af::sumByKey(out[0], out[1], keys, values, dim);
                    return out;
                };
            }};
}

Measurement measurePoint(const Operation& operation, Operands operands) {
    const Work work = operation.prepare(operands);
    double outputBytes = 0;
    for (const af::array& result : work()) outputBytes += bytesOf({stored(result)});
    Measurement measured = measure({}, batchesOf(evaluating(work), batchSeconds));
    measured.bytes = operands.bytes + outputBytes;
    return measured;
}

/// Lists the points of one type, with 2^exponent elements.
class Points {
public:
    Points(std::vector<Case>& cases, Type type, int exponent)
        : cases_(cases), type_(type), exponent_(exponent) {}

    void listVectorsAndSquares() {
        for (const Layout& layout : {powersOfTwo, odd, offset}) {
            list({add(), sumByKey(3), sumByKey(1000)}, layout, cube(1, layout));
            list(reductionsAndScans({}), layout, cube(1, layout));
            for (const int axis : {0, 1}) list(reductionsAndScans(axis), layout, cube(2, layout));
        }
        // In the other layouts, a matrix is added as the vector of its elements is.
        list({add()}, offset, cube(2, offset));
    }

    void listOtherShapes() {
        list({sumByKey(100, 0), sumByKey(100, 1)}, powersOfTwo, cube(2, powersOfTwo));
        const dim_t elements = dim_t{1} << exponent_;
        listSkinny(powersOfTwo, 64, elements / 64);
        listSkinny(odd, 3, (elements / 3) | 1);
        for (const Layout& layout : {powersOfTwo, odd, offset}) {
            list({transpose()}, layout, cube(2, layout));
            for (const int axis : {1, 2, 3}) list(reductionsAndScans(axis), layout, cube(4, layout));
        }
    }

private:
    dim4 cube(int axes, const Layout& layout) const {
        dim4 shape(1);
        std::fill_n(shape.get(), axes, dim_t{1} << (exponent_ / axes));
        return layout.adapt(shape);
    }

    void listSkinny(const Layout& layout, dim_t few, dim_t many) {
        for (const dim4& shape : {dim4(few, many), dim4(many, few)}) {
            for (const int axis : {0, 1}) list(reductionsAndScans(axis), layout, shape);
        }
    }

    void list(const std::vector<Operation>& operations, const Layout& layout, const dim4& shape) {
        const Operands operands{type_.type, layout, shape};
        for (const Operation& operation : operations) {
            cases_.push_back({withShape(operation.name + '/' + type_.name + '/' + layout.name, shape),
                              [=] { return measurePoint(operation, operands); }});
        }
    }

    std::vector<Case>& cases_;
    Type type_;
    int exponent_;
};

}  // namespace

std::vector<Case> sweepCases(const Platform& platform) {
    const auto exponents =
        platform.isCpu() ? std::vector{10, 14, 18, 22, 26} : std::vector{10, 14, 18, 22, 26, 28, 30};
    const int otherShapesExponent = platform.isCpu() ? 24 : 28;
    // Points of one size and type follow each other, since the driver is slow to give and take gigabytes.
    std::vector<Case> cases;
    for (const int exponent : exponents) {
        for (const Type& type : types) Points(cases, type, exponent).listVectorsAndSquares();
    }
    for (const Type& type : types) Points(cases, type, otherShapesExponent).listOtherShapes();
    return cases;
}

}  // namespace kiln::bench
