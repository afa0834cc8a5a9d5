// An af_array that the caller borrows.
#pragma once

#include <list>

#include "api/handle.hpp"

namespace kiln::api {

/// ArrayFire's Python bindings release what they have only borrowed, before or after its owner has gone. So
/// such a handle is recycled and never freed, and af_release_array can tell it from those that it frees.
class LentHandle {
public:
    LentHandle(Handle contents);
    LentHandle(const LentHandle& other) : LentHandle(other.slot_.front()) {}
    LentHandle& operator=(const LentHandle&) = delete;
    ~LentHandle();

    Handle* get() { return &slot_.front(); }

private:
    /// Of one element, so that it goes back among the spares without allocating.
    std::list<Handle> slot_;
};

/// Frees a handle, unless it is or was a lent one.
void releaseUnlessLent(const Handle* handle);

}  // namespace kiln::api
