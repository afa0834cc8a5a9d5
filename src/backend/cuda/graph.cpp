#include "backend/cuda/graph.hpp"

#include <limits>
#include <set>

#include "backend/cuda/driver.hpp"
#include "backend/cuda/status.hpp"

namespace kiln::cuda {
namespace {

using OwnedGraph = Owned<cudaGraph_t, cudaGraphDestroy>;

/// Apart from the legacy default stream, any use of which would otherwise spoil a capture.
Owned<cudaStream_t, cudaStreamDestroy> openLoneStream() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
    return Owned<cudaStream_t, cudaStreamDestroy>(stream);
}

}  // namespace

/// Where a graph's commands are captured: a stream that no other thread uses, and libraries whose plans,
/// kernels and workspaces last as long as the graph.
class Graph::Stage final : public core::Executor, private core::Services {
public:
    Stage(const Context& queue, Runner& runner)
        : queue_(queue),
          runner_(runner),
          library_(makeLibrary({queue.gpu, stream_.get(), *this, queue.loader, queue.mathMode, true})) {
        library_->keepFftPlans(std::numeric_limits<std::size_t>::max());
    }

    ~Stage() override { cudaStreamSynchronize(stream_.get()); }

    /// Starts the libraries and makes the plans, which a capture does not allow.
    void warmUp(const std::vector<core::Command>& commands) {
        waitForQueue();
        for (const core::Command& command : commands) {
            command.run(*this);
            check(cudaStreamSynchronize(stream_.get()), "cudaStreamSynchronize");
            workspaces_.clear();
        }
    }

    OwnedGraph capture(const std::vector<core::Command>& commands) {
        check(cudaStreamBeginCapture(stream_.get(), cudaStreamCaptureModeRelaxed), "cudaStreamBeginCapture");
        cudaGraph_t graph = nullptr;
        try {
            addNodes(commands);
        } catch (...) {
            cudaStreamEndCapture(stream_.get(), &graph) == cudaSuccess ? cudaGraphDestroy(graph)
                                                                       : cudaGetLastError();
            throw;
        }
        check(cudaStreamEndCapture(stream_.get(), &graph), "cudaStreamEndCapture");
        return OwnedGraph(graph);
    }

    void copy(void* to, const void* from, std::size_t bytes, core::Transfer /*transfer*/) override {
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream_.get()), "cudaMemcpyAsync");
    }
    void run(const core::Kernel& kernel) override { code_.insert(runner_.run(kernel, stream_.get(), *this)); }
    core::Library& library() override { return *library_; }

private:
    using Nodes = std::vector<CUgraphNode>;

    void addNodes(const std::vector<core::Command>& commands) {
        std::vector<Nodes> ends;
        for (const core::Command& command : commands) {
            Nodes earlier;
            for (const std::size_t other : command.after)
                earlier.insert(earlier.end(), ends[other].begin(), ends[other].end());
            follow(earlier);
            command.run(*this);
            ends.push_back(lastNodes());
        }
        Nodes all;
        for (const Nodes& nodes : ends) all.insert(all.end(), nodes.begin(), nodes.end());
        follow(all);
    }

    void follow(Nodes nodes) const {
        std::ranges::sort(nodes);
        nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
        check(driver().setCaptureDependencies(stream_.get(), nodes.data(), nodes.size(),
                                              CU_STREAM_SET_CAPTURE_DEPENDENCIES),
              "cuStreamUpdateCaptureDependencies");
    }

    Nodes lastNodes() const {
        CUstreamCaptureStatus status{};
        const CUgraphNode* nodes = nullptr;
        std::size_t count = 0;
        check(driver().captureInfo(stream_.get(), &status, nullptr, nullptr, &nodes, &count),
              "cuStreamGetCaptureInfo");
        return {nodes, nodes + count};
    }

    void waitForQueue() const { check(cudaStreamSynchronize(queue_.stream), "cudaStreamSynchronize"); }

    core::Workspace workspace(std::size_t bytes) override {
        core::Workspace memory = workspaces_.emplace_back(queue_.services.workspace(bytes));
        waitForQueue();  // Its work may not have finished with the block.
        return memory;
    }
    void releaseIdleMemory() override { queue_.services.releaseIdleMemory(); }
    void countCompilation() override { queue_.services.countCompilation(); }
    std::vector<core::Kernel> upcomingKernels() override { return {}; }
    std::filesystem::path kernelCacheDirectory() override { return queue_.services.kernelCacheDirectory(); }

    Context queue_;
    Runner& runner_;
    Owned<cudaStream_t, cudaStreamDestroy> stream_ = openLoneStream();
    std::vector<core::Workspace> workspaces_;
    std::set<std::shared_ptr<const void>> code_;
    std::unique_ptr<core::Library> library_;
};

Graph::Graph(const Context& context, Runner& runner, const std::vector<core::Command>& commands)
    : stage_(std::make_unique<Stage>(context, runner)) {
    stage_->warmUp(commands);
    const OwnedGraph graph = stage_->capture(commands);
    cudaGraphExec_t executable = nullptr;
    check(context.retrying([&] { return cudaGraphInstantiate(&executable, graph.get(), 0); }),
          "cudaGraphInstantiate");
    executable_.reset(executable);
}

Graph::~Graph() = default;

void Graph::launch(cudaStream_t stream) const {
    check(cudaGraphLaunch(executable_.get(), stream), "cudaGraphLaunch");
}

}  // namespace kiln::cuda
