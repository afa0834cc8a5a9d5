#include "core/explain.hpp"

#include <iomanip>
#include <map>

#include "core/describe.hpp"
#include "core/rehearsal.hpp"

namespace kiln::core {
namespace {

std::string spellBytes(double bytes) {
    constexpr std::array units{"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
    std::size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
    return concat(std::setprecision(3), bytes, ' ', bytes == 1 && unit == 0 ? "byte" : units[unit]);
}

std::string spellExtents(const Space& space, AxisRange axes) {
    std::string text;
    for (int axis = axes.begin; axis < axes.end; ++axis) {
        if (space.extents[axis] > 1) text += concat(text.empty() ? "" : "x", space.extents[axis]);
    }
    return text.empty() ? "1" : text;
}

std::string spellWork(const Kernel& kernel) {
    const auto extents = [&](AxisRange axes) { return spellExtents(kernel.space, axes); };
    std::string text = kernel.combined.size() == 0
                           ? concat("points: ", extents(kernel.kept()))
                           : concat("lines: ", extents(kernel.kept()), ", of ", extents(kernel.combined));
    if (kernel.loops.size() > 0) text += concat("; loops: ", extents(kernel.loops));
    return text;
}

double bytesOf(const Kernel& kernel, const Access& access, bool atEachPoint) {
    auto bytes = static_cast<double>(sizeOf(access.type));
    for (int axis = 0; axis < maxAxes; ++axis) {
        if (access.map.strides[axis] != 0 || (atEachPoint && axis < kernel.space.rank))
            bytes *= static_cast<double>(kernel.space.extents[axis]);
    }
    return bytes;
}

/// Follows each result from the kernel that stores it to those that read it.
class Report {
public:
    void add(const Kernel& kernel) {
        ++kernels_;
        std::map<int, double> readFrom;
        SmallVector<bool, 16> isLoaded(kernel.accesses.size());
        for (const Instruction& instruction : kernel.program) {
            if (instruction.action != Action::load && instruction.action != Action::gather) continue;
            // Neighbours come from the cache.
            if (instruction.action == Action::load && std::exchange(isLoaded[instruction.slot], true))
                continue;
            const Access& access = kernel.accesses[instruction.slot];
            readFrom[writerOf(access.data)] += bytesOf(kernel, access, instruction.action == Action::gather);
        }
        const auto isRead = kernel.accessesRead();
        double stored = 0;
        for (std::size_t slot = 0; slot < isRead.size(); ++slot) {
            const Access& access = kernel.accesses[slot];
            if (isRead[slot] || access.data == nullptr) continue;
            stored += bytesOf(kernel, access, false);
            writers_[access.data] = kernels_;
        }
        stored_ += stored;

        text_ += concat("kernel ", kernels_, ": ", describe(kernel), "\n    ", spellWork(kernel));
        for (const auto& [writer, bytes] : readFrom)
            text_ += concat("; reads ", spellBytes(bytes), writer > 0 ? concat(" from kernel ", writer) : "");
        text_ += concat("; stores ", spellBytes(stored), '\n');
    }

    std::string text() const {
        if (kernels_ == 0) return "no kernel: the values are stored\n";
        return concat(text_, kernels_, kernels_ == 1 ? " kernel stores " : " kernels store ",
                      spellBytes(stored_), '\n');
    }

private:
    /// 0 for an array that is stored already: a rehearsal's results lie above all those.
    int writerOf(const void* address) const {
        const auto above = writers_.upper_bound(address);
        return above == writers_.begin() ? 0 : std::prev(above)->second;
    }

    std::map<const void*, int> writers_;
    int kernels_ = 0;
    double stored_ = 0;
    std::string text_;
};

}  // namespace

std::string explain(const Array& array) {
    Report report;
    if (array.isEmpty()) return report.text();
    const std::array steps{Nodes{array.node()}};
    for (const Kernel& kernel : rehearse(*array.device(), steps)) report.add(kernel);
    return report.text();
}

}  // namespace kiln::core
