// The pixels of a column fall into runs, which are the nodes of a graph. Its components are found by hooking
// and pointer jumping, after Shiloach and Vishkin, in a number of rounds that is logarithmic in the runs.
#include "ops/image/components.hpp"

#include "core/graph.hpp"
#include "core/sinks.hpp"
#include "ops/image/pixels.hpp"
#include "ops/image/window.hpp"
#include "ops/operators.hpp"
#include "ops/reduce.hpp"
#include "ops/scan.hpp"

namespace kiln::ops {
namespace {

namespace graph = core::graph;
using core::Combiner;

Array differ(const Array& lhs, const Array& rhs) { return binary(Op::notEqual, lhs, rhs); }

Array lookUp(const Array& column, const Array& positions) {
    return graph::gather(column, positions.dims(), {positions});
}

/// Numbered from 0, in the order of memory.
struct Runs {
    explicit Runs(const Array& in) : mask(isNonzero(in).contiguous()) {
        checkPositionsFit(in.elements(), "in");
        const Array starts = (mask & !neighbour(mask, {-1}, Border::zero)).contiguous();
        heads = where(starts);
        if (!heads.isEmpty()) begun = reshape(scan(Reduction::sum, flat(starts), 0), in.dims());
    }

    Array numbers() const { return graph::positions(*mask.device(), heads.dims()); }
    /// The latest run that has begun at each pixel: its own, if it has one.
    Array ofPixels() const { return binary(Op::max, begun, filledLike(begun, 1)) - 1; }
    /// Gives each pixel the value of its run, or else 0.
    Array paint(const Array& values) const {
        return replaced(lookUp(values.contiguous(), ofPixels()), !mask, 0);
    }

    Array mask;
    /// The position of each one's first pixel.
    Array heads;
    /// At each pixel, how many have begun.
    Array begun;
};

/// For each run, the runs that touch its head from the columns on either side, or else itself. Of two runs
/// that touch, one touches the other's head, so these are all the edges.
Array neighboursOf(const Runs& runs, Connectivity connectivity) {
    const Dims& dims = runs.mask.dims();
    const Array row = runs.heads % dims[0];
    const Array column = runs.heads / dims[0] % dims[1];
    const Array left = runs.heads - cast(column > 0, Type::u32) * dims[0];
    const Array right = runs.heads + cast(column < dims[1] - 1, Type::u32) * dims[0];
    const auto runAt = [&, mask = flat(runs.mask)](const Array& pixel) {
        Array touches = lookUp(mask, pixel);
        if (connectivity == Connectivity::eight) touches = touches | lookUp(mask, pixel - (row > 0));
        return select(touches, lookUp(flat(runs.begun), pixel) - 1, runs.numbers());
    };
    const std::array sides{runAt(left), runAt(right)};
    core::evaluate(sides);
    return select(coordinates(*row.device(), Dims(1, 2), 1) > 0, sides[1], sides[0]);
}

/// Those that join two different nodes, each in one word, so that one compaction serves.
struct Edges {
    Edges(const Array& from, const Array& to)
        : words(core::compact(differ(from, to), cast(binary(Op::max, from, to), Type::u64) * highHalf +
                                                    binary(Op::min, from, to))) {}

    Array greater() const { return cast(binary(Op::shiftRight, words, filledLike(words, 32)), Type::s64); }
    Array lesser() const { return cast(words, Type::u32); }

    static constexpr Index highHalf = Index{1} << 32U;
    Array words;
};

/// Points each node of a forest at its root.
Array flattened(Array parents) {
    constexpr int hopsInAKernel = 4;
    do {
        Array ancestors = parents;
        for (int hop = 1; hop < hopsInAKernel; ++hop) ancestors = lookUp(parents, ancestors);
        parents = ancestors.contiguous();
    } while (holdsAny(differ(lookUp(parents, parents), parents)));
    return parents;
}

/// For each run, the first run of its component.
Array rootsOf(const Runs& runs, Connectivity connectivity) {
    Array roots = runs.numbers().copy();
    // Each root hooks onto its least neighbour. One that neither does so nor gains a child has a lesser
    // neighbour in the next round, so two rounds halve the trees.
    for (Edges edges(roots, neighboursOf(runs, connectivity)); !edges.words.isEmpty();
         edges = Edges(lookUp(roots, edges.greater()), lookUp(roots, edges.lesser()))) {
        core::scatter(roots, {{}, edges.greater()}, edges.lesser(), Combiner::Min);
        roots = flattened(std::move(roots));
    }
    return roots;
}

void checkLabelsFit(const Array& labels, Type type) {
    constexpr Index exactInFourBytes = Index{1} << 24U;
    if (sizeOf(type) >= 4 && labels.elements() <= exactInFourBytes) return;
    const Array wide = cast(labels, Type::f64);
    if (!holdsAny(differ(cast(cast(labels, type), Type::f64), wide))) return;
    fail(Status::type, "ty is ", type, ", which cannot number ",
         reduceToScalar(Reduction::max, labels).as<scalar::u64>(), " regions; u32 can");
}

}  // namespace

Array regions(const Array& in, Connectivity connectivity, Type type) {
    checkReal(in, "in");
    if (isComplex(type)) fail(Status::type, "ty is ", type, ", but must be real");
    if (in.isEmpty()) return Array::empty(type, in.dims());
    const Runs runs(in);
    if (runs.heads.isEmpty()) return filledLike(cast(in, type), 0);

    const Array roots = rootsOf(runs, connectivity);
    const Array planes = runs.heads / (in.dims()[0] * in.dims()[1]);
    const Array labels = core::scan(Combiner::Sum, cast(!differ(roots, runs.numbers()), Type::u32), 0,
                                    differsFromPrevious(planes, 0));
    checkLabelsFit(labels, type);
    return runs.paint(cast(lookUp(labels, roots), type));
}

Array floodFill(const Array& mask, const Array& seeds, Connectivity connectivity) {
    const Runs runs(mask);
    if (runs.heads.isEmpty()) return runs.mask;
    const Array seeded = core::compact(runs.mask & isNonzero(seeds), runs.ofPixels());
    if (seeded.isEmpty()) return filledLike(mask, 0);

    const Array roots = rootsOf(runs, connectivity);
    Array isReached = constantLike(roots, Scalar(scalar::b8{0}));
    core::scatter(isReached, {{}, cast(lookUp(roots, seeded), Type::s64)},
                  constantLike(seeded, Scalar(scalar::b8{1})));
    return runs.paint(lookUp(isReached, roots));
}

}  // namespace kiln::ops
