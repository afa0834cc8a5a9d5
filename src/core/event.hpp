#pragma once

#include <memory>
#include <mutex>

#include "core/device.hpp"

namespace kiln::core {

/// The latest point that was marked in any device's work. Several threads may use one at once.
class Event {
public:
    /// Covers the work of this thread's stream, with the reductions and draws that are pending.
    void mark(Device& device);
    /// Makes the device's later work wait.
    void holdUp(Device& device) const;
    void wait() const;

private:
    struct Point {
        const Backend* backend = nullptr;
        /// Null when there is nothing to wait for.
        std::shared_ptr<const Marker> marker;
    };

    Point point() const;

    mutable std::mutex mutex_;
    Point point_;
};

}  // namespace kiln::core
