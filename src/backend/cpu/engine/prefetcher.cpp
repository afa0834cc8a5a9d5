#include "backend/cpu/engine/prefetcher.hpp"

#include "backend/cpu/engine/scratch.hpp"

namespace kiln::cpu {
namespace {

using core::none;

/// Of a stencil's loads, only the foremost reaches memory that the cache does not hold yet.
void addStream(Plan& plan, const core::Access& access) {
    constexpr Index cachedBytes = 1 << 19;
    for (core::Access& known : plan.streams) {
        const auto lead = static_cast<Index>(numberOf(access.data) - numberOf(known.data));
        if (known.type != access.type || known.map != access.map || std::abs(lead) > cachedBytes) continue;
        if (lead > 0) known = access;
        return;
    }
    plan.streams.push_back(access);
}

/// What a load reads away from the edges.
core::Access accessOf(const core::Instruction& load, const core::Kernel& kernel) {
    core::Access access = kernel.accesses[load.slot];
    core::PerAxis shifts{};
    std::ranges::copy(load.shifts, shifts.begin());
    access.data = addressOf(access, access.map(shifts));
    return access;
}

}  // namespace

// Steps share rooms. That stays safe strip by strip as long as equal rooms hold values of equal size, which a
// loop's sums, or the blocks of uniform values in a small tile, might not.
void planPrefetching(Plan& plan) {
    constexpr Index largestBlock = blockLength * sizeof(scalar::c64);
    const Index points = plan.tiling.box().points();
    if (!streams(plan.kernel) || points <= largestBlock) return;
    const Index steps = std::ranges::count_if(plan.eachTile, &Plan::Step::isElementWise);
    // A store of one step is a plain loop, which the processor prefetches for.
    if (steps < (std::holds_alternative<core::Store>(plan.kernel.sink) ? 2 : 1)) return;

    for (const Plan::Step& step : plan.eachTile) {
        const core::Instruction& load = step.instruction;
        if (load.action == core::Action::load && plan.tiling.isDense(plan.kernel.accesses[load.slot].map))
            addStream(plan, accessOf(load, plan.kernel));
        if (step.target != none) addStream(plan, plan.kernel.accesses[step.target]);
    }
    Index bytes = 0;
    for (const core::Access& stream : plan.streams) bytes += static_cast<Index>(sizeOf(stream.type));
    if (bytes == 0) return;

    // A longer burst of requests would stall the core, and a shorter strip would not repay its call.
    constexpr Index burstBytes = 1024;
    constexpr Index leastStrip = 128;
    const auto strip = static_cast<Index>(std::bit_floor<std::uint64_t>(burstBytes * steps / bytes));
    plan.stripPoints = static_cast<int>(std::clamp(strip, leastStrip, points));
    // A turn serves one stream, so the last turn of each may be short.
    const Index turns = points / plan.stripPoints * steps - std::ssize(plan.streams) + 1;
    plan.bytesToFetch = core::roundUp(points * bytes / std::max<Index>(turns, 1), Scratch::cacheLine);
}

}  // namespace kiln::cpu
