// Recorded steps as CUDA graphs.
#pragma once

#include "backend/cuda/library/library.hpp"
#include "backend/cuda/runner.hpp"

namespace kiln::cuda {

/// A graph in which commands wait only for those that they have to follow. It is made and launched with
/// its device current.
class Graph {
public:
    /// Runs the commands once.
    Graph(const Context& context, Runner& runner, const std::vector<core::Command>& commands);
    Graph(const Graph&) = delete;
    Graph& operator=(const Graph&) = delete;
    /// No launch may still be running.
    ~Graph();

    void launch(cudaStream_t stream) const;

private:
    class Stage;

    std::unique_ptr<Stage> stage_;
    Owned<cudaGraphExec_t, cudaGraphExecDestroy> executable_;
};

}  // namespace kiln::cuda
