#include "backend/cuda/jit/alignment.hpp"

#include <bit>

namespace kiln::cuda {
namespace {

using core::Access;
using core::Index;
using core::Kernel;

int piecesOf(const Access& access, int width) {
    if (access.map.strides[0] != 1) return 1;
    return std::min(vectorBytes, width * bytesOf(access.type)) / alignmentOf(access, 0, width);
}

}  // namespace

std::uint8_t alignmentOf(const Access& access, int axis, Index length) {
    Index elements = access.map.offset | length;
    for (int other = 0; other < core::maxAxes; ++other)
        elements |= other != axis ? access.map.strides[other] : 0;
    const int size = bytesOf(access.type);
    const std::uint64_t bits = reinterpret_cast<std::uintptr_t>(access.data) |
                               static_cast<std::uint64_t>(elements) * size | vectorBytes;
    return static_cast<std::uint8_t>(std::max(size, 1 << std::countr_zero(bits)));
}

int piecesOfLoads(const Kernel& kernel, int width) {
    int most = 1;
    for (const core::Instruction& instruction : kernel.program) {
        if (instruction.action == core::Action::gather) most = std::max(most, width);
        if (instruction.action == core::Action::load)
            most = std::max(most, piecesOf(kernel.accesses[instruction.slot], width));
    }
    return most;
}

int piecesOfStores(const Kernel& kernel, int width) {
    if (const auto* scan = std::get_if<core::Scan>(&kernel.sink))
        return piecesOf(kernel.accesses[scan->accumulator.target], width);
    int most = 1;
    const auto count = [&](const core::Store::Outputs& outputs) {
        for (const core::Store::Output& output : outputs)
            most = std::max(most, piecesOf(kernel.accesses[output.target], width));
    };
    if (const auto* store = std::get_if<core::Store>(&kernel.sink)) count(store->outputs);
    const auto* scan = std::get_if<core::ScanWith>(&kernel.sink);
    if (scan != nullptr && scan->writes == core::ScanWith::Writes::everyPoint) count(scan->members);
    return most;
}

}  // namespace kiln::cuda
