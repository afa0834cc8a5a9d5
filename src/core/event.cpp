#include "core/event.hpp"

#include "core/array.hpp"

namespace kiln::core {

void Event::mark(Device& device) {
    queueDeferred(device);
    Point marked{&device.backend(), device.queue().mark()};
    const std::scoped_lock lock(mutex_);
    point_ = std::move(marked);
}

void Event::holdUp(Device& device) const {
    const auto [backend, marker] = point();
    if (marker) backend == &device.backend() ? device.queue().waitFor(*marker) : marker->wait();
}

void Event::wait() const {
    if (const auto marker = point().marker) marker->wait();
}

Event::Point Event::point() const {
    const std::scoped_lock lock(mutex_);
    return point_;
}

}  // namespace kiln::core
