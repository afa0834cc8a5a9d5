#include "backend/cuda/runner.hpp"

#include <deque>
#include <thread>

#include "backend/cuda/jit/launch_plan.hpp"
#include "backend/cuda/jit/program_bytes.hpp"
#include "backend/cuda/jit/short_lines.hpp"
#include "backend/cuda/jit/source.hpp"
#include "backend/cuda/profiler.hpp"
#include "backend/cuda/status.hpp"
#include "core/describe.hpp"

namespace kiln::cuda {
namespace {

/// Bounds the memory that NVRTC takes at once.
constexpr unsigned mostCompilers = 8;

}  // namespace

std::shared_ptr<const Runner::Compiled> Runner::compileWithUpcoming(const core::Kernel& first,
                                                                    core::Services& services) {
    struct Missing {
        Structure structure;
        Pattern pattern;
        std::string name;
    };
    std::deque<Missing> missing;
    std::vector<std::string> sources;
    const auto consider = [&](const core::Kernel& kernel) {
        const Variant variant = chooseVariant(kernel);
        const Structure structure = structureOf(kernel, variant);
        if (!missing.empty() &&
            (cache_.find(structure) || std::ranges::count(missing, structure, &Missing::structure) > 0))
            return;
        missing.push_back({structure, variant.pattern, core::describe(kernel)});
        sources.push_back(generateSource(kernel, variant));
    };
    consider(first);
    const std::size_t most = std::min(std::thread::hardware_concurrency(), mostCompilers);
    for (const core::Kernel& kernel : services.upcomingKernels()) {
        if (sources.size() < most) consider(withShortLinesFolded(kernel).value_or(kernel));
    }

    const std::vector<Module> modules = loader_.load(sources);
    std::shared_ptr<const Compiled> compiled;
    for (std::size_t i = modules.size(); i-- > 0;) {
        const auto& [structure, pattern, name] = missing[i];
        compiled = std::make_shared<const Compiled>(
            Compiled{Function(modules[i], entryOf(pattern), services),
                     Function(modules[i], finishEntryOf(pattern), services), name});
        cache_.add(structure, compiled);
    }
    return compiled;
}

std::shared_ptr<const void> Runner::run(const core::Kernel& kernel, cudaStream_t stream,
                                        core::Services& services) {
    if (const std::optional<core::Kernel> folded = withShortLinesFolded(kernel))
        return run(*folded, stream, services);
    const Variant variant = chooseVariant(kernel);
    const LaunchPlan plan = planLaunch(kernel, variant, multiprocessors_);
    std::optional compiled = cache_.find(structureOf(kernel, variant));
    if (!compiled) compiled = compileWithUpcoming(kernel, services);
    const Compiled& functions = **compiled;
    const ProfilerRange range(functions.name.c_str());
    const core::Workspace workspace = services.workspace(plan.workspaceBytes);
    const core::Workspace parked = services.workspace(plan.parkedBytes);
    if (plan.clearsWorkspace)
        check(cudaMemsetAsync(workspace.get(), 0, plan.workspaceBytes, stream), "cudaMemsetAsync");

    ProgramBytes program(kernel, variant);
    const auto queue = [&](const Function& function, const Launch& launch) {
        const auto launchWith = [&](auto geometry) {
            void* arguments[] = {program.data(), &geometry};
            function.launch(dim3(launch.blocks, launch.splits), dim3(blockThreads), stream, arguments);
        };
        variant.needs64Bits
            ? launchWith(geometryOf<scalar::u64>(kernel, launch, workspace.get(), parked.get()))
            : launchWith(geometryOf<scalar::u32>(kernel, launch, workspace.get(), parked.get()));
    };
    queue(functions.main, plan.main);
    if (plan.finish) queue(functions.finish, *plan.finish);
    return *std::move(compiled);
}

}  // namespace kiln::cuda
