#include "backend/cuda/runner.hpp"

#include <mutex>

#include "backend/cuda/jit/fields.hpp"
#include "backend/cuda/jit/launch_plan.hpp"
#include "backend/cuda/jit/source.hpp"
#include "backend/cuda/status.hpp"

namespace kiln::cuda {
namespace {

/// The bytes of a generated program, laid out as the compiler lays out its members.
class ProgramBytes {
public:
    ProgramBytes(const core::Kernel& kernel, const Variant& variant) {
        std::size_t size = 0;
        forEachField(kernel, variant, [&](const Field& field) {
            size = (size + field.size - 1) & ~(field.size - 1);
            if (size + field.size > sizeof bytes_)
                core::fail(core::Status::internal, "a kernel has too many arguments");
            std::memcpy(bytes_ + size, field.value, field.size);
            size += field.size;
        });
    }

    void* data() { return bytes_; }

private:
    alignas(16) std::byte bytes_[4096];
};

}  // namespace

Runner::Compiled Runner::compiled(const core::Kernel& kernel, const Variant& variant) {
    const Structure structure = structureOf(kernel, variant);
    {
        const std::shared_lock lock(mutex_);
        if (const auto found = cache_.find(structure); found != cache_.end()) return found->second;
    }
    const Module module = loader_.load(generateSource(kernel, variant));
    const Compiled functions{module.function(entryOf(variant.pattern).c_str()),
                             variant.pattern == Pattern::reduce ? module.function(finishEntry) : Function()};
    const std::scoped_lock lock(mutex_);
    return cache_.try_emplace(structure, functions).first->second;
}

void Runner::run(const core::Kernel& kernel) {
    const Variant variant = chooseVariant(kernel);
    const LaunchPlan plan = planLaunch(kernel, variant, multiprocessors_);
    const Compiled functions = compiled(kernel, variant);
    const core::Workspace workspace = services_.workspace(plan.workspaceBytes);
    if (plan.clearsWorkspace)
        check(cudaMemsetAsync(workspace.get(), 0, plan.workspaceBytes, stream_), "cudaMemsetAsync");

    ProgramBytes program(kernel, variant);
    const auto queue = [&](const Function& function, const Launch& launch) {
        const auto launchWith = [&](auto geometry) {
            void* arguments[] = {program.data(), &geometry};
            function.launch(dim3(launch.blocks, launch.splits), dim3(launch.threads), stream_, arguments);
        };
        variant.needs64Bits ? launchWith(geometryOf<scalar::u64>(kernel, launch, workspace.get()))
                            : launchWith(geometryOf<scalar::u32>(kernel, launch, workspace.get()));
    };
    queue(functions.main, plan.main);
    if (plan.finish) queue(functions.finish, *plan.finish);
}

}  // namespace kiln::cuda
