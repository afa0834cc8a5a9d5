#include "core/axes.hpp"

#include <boost/container/static_vector.hpp>
#include <limits>
#include <utility>

namespace kiln::core {
namespace {

using Axes = boost::container::static_vector<int, maxAxes>;

template <class... Sinks>
bool holds(const Kernel& kernel) {
    return (std::holds_alternative<Sinks>(kernel.sink) || ...);
}

/// The load that touches the most memory.
const Access* heaviestLoad(const Kernel& kernel) {
    const Access* heaviest = nullptr;
    Index most = 0;
    for (const Instruction& instruction : kernel.program) {
        if (instruction.action != Action::load) continue;
        const Access& access = kernel.accesses[instruction.slot];
        auto bytes = static_cast<Index>(sizeOf(access.type));
        for (int axis = 0; axis < maxAxes; ++axis) {
            if (access.map.strides[axis] != 0) bytes *= kernel.space.extents[axis];
        }
        if (bytes > most) heaviest = &access;
        most = std::max(most, bytes);
    }
    return heaviest;
}

/// Rebuilds a kernel's space from groups of its axes. Axes merge only within a group.
class Rebuilder {
public:
    explicit Rebuilder(Kernel& kernel) : kernel_(kernel), shifted_(kernel.shiftedAxes()) {}

    AxisRange addGroup(const Axes& axes) {
        const int begin = space_.rank;
        for (const int axis : axes) {
            if (space_.rank > begin && continuesLastAxis(axis)) {
                space_.extents[space_.rank - 1] *= kernel_.space.extents[axis];
            } else {
                add(axis, kernel_.space.extents[axis]);
            }
        }
        if (axes.empty()) add(none, 1);
        return {begin, space_.rank};
    }

    void finish() {
        for (Access& access : kernel_.accesses) {
            PerAxis strides = access.map.strides;
            std::fill_n(strides.begin(), kernel_.loops.begin, 0);
            for (int axis = 0; axis < space_.rank; ++axis) {
                if (sources_[axis] != none) strides[axis] = access.map.strides[sources_[axis]];
            }
            access.map.strides = strides;
        }
        for (Instruction& instruction : kernel_.program) {
            if (!instruction.isShifted()) continue;
            const Shifts shifts = std::exchange(instruction.shifts, {});
            for (int axis = 0; axis < space_.rank; ++axis) {
                if (sources_[axis] != none) instruction.shifts[axis] = shifts[sources_[axis]];
            }
        }
        kernel_.space.rank = space_.rank;
        std::copy_n(space_.extents.begin(), kernel_.loops.begin, kernel_.space.extents.begin());
    }

private:
    void add(int source, Index extent) {
        sources_.push_back(source);
        space_.append(extent);
    }

    bool continuesLastAxis(int axis) const {
        if (shifted_[axis] || shifted_[sources_.back()]) return false;
        return std::ranges::all_of(kernel_.accesses, [&](const Access& access) {
            const PerAxis& strides = access.map.strides;
            return strides[axis] == strides[sources_.back()] * space_.extents[space_.rank - 1];
        });
    }

    Kernel& kernel_;
    AxisSet shifted_;
    Space space_;
    Axes sources_;
};

/// Brings next to axis 0 an axis along which a transposed load is contiguous.
void pairTransposedAxes(Kernel& kernel) {
    if (kernel.transposes(1)) return;
    for (int axis = 2; axis < kernel.space.rank; ++axis) {
        if (!kernel.transposes(axis)) continue;
        std::swap(kernel.space.extents[1], kernel.space.extents[axis]);
        for (Access& access : kernel.accesses) std::swap(access.map.strides[1], access.map.strides[axis]);
        for (Instruction& instruction : kernel.program)
            std::swap(instruction.shifts[1], instruction.shifts[axis]);
        return;
    }
}

/// Follows the heaviest load. Returns whether the combined axes come first.
bool orderForReading(const Kernel& kernel, Axes& combined, Axes& kept) {
    const Access* load = heaviestLoad(kernel);
    const auto nearness = [&](int axis) {
        const Index stride = load != nullptr ? std::abs(load->map.strides[axis]) : 0;
        return std::pair(stride != 0 ? stride : std::numeric_limits<Index>::max(), axis);
    };
    std::ranges::sort(combined, {}, nearness);
    if (combined.empty() || kept.empty()) return !combined.empty();
    if (holds<StoreRows>(kernel) && kernel.space.extents[combined.front()] > longestStridedRow) return true;

    // The other kept axes stay in the order of the output.
    const auto nearest = std::ranges::min_element(kept, {}, nearness);
    if (nearness(combined.front()) < nearness(*nearest)) return true;
    std::rotate(kept.begin(), nearest, nearest + 1);
    return false;
}

}  // namespace

void arrangeAxes(Kernel& kernel, AxisSet combined) {
    Axes combinedAxes;
    Axes keptAxes;
    for (int axis = 0; axis < kernel.space.rank; ++axis)
        (combined[axis] ? combinedAxes : keptAxes).push_back(axis);

    Rebuilder rebuilder(kernel);
    if (holds<Store, Scatter>(kernel)) {
        rebuilder.addGroup(keptAxes);
    } else if (holds<ReduceByKey, Compact>(kernel)) {
        kernel.combined = rebuilder.addGroup(combinedAxes);
    } else if (orderForReading(kernel, combinedAxes, keptAxes)) {
        kernel.combined = rebuilder.addGroup(combinedAxes);
        rebuilder.addGroup(keptAxes);
    } else {
        rebuilder.addGroup(keptAxes);
        kernel.combined = rebuilder.addGroup(combinedAxes);
    }
    rebuilder.finish();
    if (holds<Store>(kernel)) pairTransposedAxes(kernel);
}

}  // namespace kiln::core
