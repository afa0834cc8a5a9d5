#pragma once

#include <memory>

#include "core/backend.hpp"
#include "core/pool.hpp"

namespace kiln::core {

/// The values are those of af_backend. Kiln ships the first two; a plug-in may fill the others.
enum class BackendId { cpu = 1, cuda = 2, opencl = 4, oneapi = 8 };

/// One device of one backend, with its queue and memory. Never destroyed: users keep arrays in statics.
class Device final : public Services {
public:
    Device(BackendId id, Backend& backend, int ordinal);

    BackendId backendId() const { return id_; }
    Backend& backend() const { return backend_; }
    int ordinal() const { return ordinal_; }
    Queue& queue() const { return *queue_; }
    Pool& pool(MemoryKind kind = MemoryKind::device) {
        return kind == MemoryKind::pinned ? pinnedPool_ : pool_;
    }

    Workspace workspace(std::size_t bytes) override;
    void releaseIdleMemory() override { pool_.releaseIdle(); }
    void countCompilation() override;
    std::filesystem::path kernelCacheDirectory() override;

private:
    BackendId id_;
    Backend& backend_;
    int ordinal_;
    Pool pool_;
    Pool pinnedPool_;
    std::unique_ptr<Queue> queue_;
};

}  // namespace kiln::core
