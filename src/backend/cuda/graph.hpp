// Recorded steps as CUDA graphs.
#pragma once

#include "backend/cuda/library/library.hpp"
#include "backend/cuda/runner.hpp"

namespace kiln::cuda {

/// A graph in which commands wait only for those that they have to follow. It is launched on the context's
/// stream, with its device current.
class Graph {
public:
    /// Runs the commands once.
    Graph(const Context& context, Runner& runner, const std::vector<core::Command>& commands);
    Graph(const Graph&) = delete;
    Graph& operator=(const Graph&) = delete;
    /// No launch may still be running.
    ~Graph();

    void launch() const;

private:
    class Stage;

    cudaStream_t stream_;
    std::unique_ptr<Stage> stage_;
    Owned<cudaGraphExec_t, cudaGraphExecDestroy> executable_;
};

}  // namespace kiln::cuda
