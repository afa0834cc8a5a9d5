// A result cannot show a call of an operator that is dropped afterwards. So this puts a probe into the
// generated kernel, which sees every call, and launches that as the backend would.
#include <map>
#include <numeric>

#include "backend/cuda/jit/launch_plan.hpp"
#include "backend/cuda/jit/program_bytes.hpp"
#include "backend/cuda/jit/source.hpp"
#include "cuda/gpu_test.hpp"
#include "oracle/observer.hpp"

namespace kiln::test {
namespace {

using af::array;

/// The kernel that joins stretches [first, last] of a matrix's lines. Elements are numbered `gap` apart, from
/// 1 on.
core::Kernel joiningKernel(int axis, bool reduces, unsigned gap) {
    core::Kernel found;
    observeKernels(
        [&] {
            const array numbers = gap * af::range(af::dim4(3, 3), axis, u32) + 1U;
            const TupleOperator join = [](const Tuple& a, const Tuple& b) { return Tuple{a[0], b[1]}; };
            reduces ? reduce({numbers, numbers}, join, axis) : scan({numbers, numbers}, join, axis);
        },
        [&](const core::Kernel& kernel) { found = kernel; });
    return found;
}

class CudaOperatorProbe : public GpuTest {
protected:
    struct Calls {
        bool happened;
        unsigned onStrangers;
    };

    /// Gives the kernel each of these extents in turn, the longest last. All its results go to one place.
    Calls probe(core::Kernel kernel, const std::vector<std::array<dim_t, 2>>& shapes) {
        array memory = Host(u32, {4 + std::max<dim_t>(shapes.back()[0], 5)}).upload();
        auto* counts = memory.device<unsigned>();
        const core::Store::Outputs& members = std::get<core::ScanWith>(kernel.sink).members;
        for (const core::Store::Output& member : members) kernel.accesses[member.target].data = counts + 4;
        for (const auto& extents : shapes) {
            std::ranges::copy(extents, kernel.space.extents.begin());
            for (const core::Store::Output& member : members)
                kernel.accesses[member.target].map.strides[1] = 0;
            launch(kernel, members[0].target);
        }
        memory.unlock();
        return {memory(0).scalar<unsigned>() != 0, memory(1).scalar<unsigned>()};
    }

    void expectOnlyNeighbours(const std::vector<dim_t>& lengths) {
        for (const int axis : {0, 1}) {
            std::vector<std::array<dim_t, 2>> shapes;
            shapes.reserve(lengths.size());
            for (const dim_t length : lengths)
                shapes.push_back(axis == 0 ? std::array{length, 1LL} : std::array{5LL, length});
            for (const bool reduces : {false, true}) {
                const Calls calls = probe(joiningKernel(axis, reduces, 1), shapes);
                EXPECT_TRUE(calls.happened && calls.onStrangers == 0)
                    << calls.onStrangers << " along " << axis;
            }
        }
    }

private:
    const CudaKernel& probed(const core::Kernel& kernel, const cuda::Variant& variant, core::Slot target) {
        const cuda::Structure structure = cuda::structureOf(kernel, variant);
        if (const auto known = kernels_.find(structure); known != kernels_.end()) return known->second;
        std::string source = cuda::generateSource(kernel, variant);
        const std::string opening = "const Values& right) const {";
        source.insert(source.find(opening) + opening.size(),
                      core::concat("base", target, "[-4] = 1;", "if (left.member1 + 1 != right.member0) ",
                                   "atomicAdd(base", target, " - 3, 1U);"));
        const CudaKernel compiled(source, "kiln::cuda::" + cuda::entryOf(variant.pattern),
                                  {"-default-device"});
        return kernels_.emplace(structure, compiled).first->second;
    }

    void launch(const core::Kernel& kernel, core::Slot target) {
        const cuda::Variant variant = cuda::chooseVariant(kernel);
        const cuda::LaunchPlan plan = cuda::planLaunch(kernel, variant, 132);
        array workspace = af::constant(0, static_cast<dim_t>(plan.workspaceBytes) + 1, u8);
        void* records = workspace.device<void>();
        cuda::ProgramBytes program(kernel, variant);
        for (const std::optional<cuda::Launch>& each : {std::optional(plan.main), plan.finish}) {
            if (!each) continue;
            const auto geometry = cuda::geometryOf<scalar::u32>(kernel, *each, records, nullptr);
            probed(kernel, variant, target)
                .launch({{each->blocks, each->splits}, cuda::blockThreads},
                        {{KILN_ARGUMENT_OTHER, program.data(), (program.size() + 7) / 8 * 8},
                         {KILN_ARGUMENT_OTHER, &geometry, sizeof geometry}});
        }
        workspace.unlock();
    }

    std::map<cuda::Structure, CudaKernel> kernels_;
};

TEST_F(CudaOperatorProbe, SeesOnlyNeighboursAtEveryLength) {
    // A tile has at most 4096 points.
    std::vector<dim_t> lengths(3 * 4096 + 40);
    std::iota(lengths.begin(), lengths.end(), 1);
    lengths.insert(lengths.end(), {33 * 4096 + 5, 1024 * 4096 - 9});
    expectOnlyNeighbours(lengths);
}

TEST_F(CudaOperatorProbe, SeesOnlyNeighboursAtTheEdges) {
    expectOnlyNeighbours({2, 31, 33, 255, 257, 4097, 2 * 4096 - 1, 2 * 4096 + 1});
    EXPECT_GT(probe(joiningKernel(0, false, 2), {{2, 1}}).onStrangers, 0U);
}

}  // namespace
}  // namespace kiln::test
