// All that a plug-in implements, and all that it may ask of the core.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"

namespace kiln::core {

struct Kernel;
class Library;

/// Raise it with any change to this header, kernel.hpp, library.hpp or the type and op tables.
inline constexpr std::uint32_t backendVersion = 9;

/// Device memory from the pool. It may be dropped as soon as the work that uses it is queued.
using Workspace = std::shared_ptr<void>;

/// The core's side of a queue. It lives as long as the process.
class Services {
public:
    virtual ~Services() = default;

    /// Aligned to 256 bytes, and null for none. Throws Status::noMemory.
    virtual Workspace workspace(std::size_t bytes) = 0;
    /// Returns the pool's idle blocks to the device, before a failed allocation outside it is retried.
    virtual void releaseIdleMemory() = 0;
    virtual void countCompilation() = 0;
    /// Inside `Queue::run`: the kernels that the same evaluation will launch next, as far as they are known.
    /// A backend that has to compile this one can compile those alongside. They must not be run.
    virtual std::vector<Kernel> upcomingKernels() = 0;
    /// Empty when there is no place for one. It may not exist yet.
    virtual std::filesystem::path kernelCacheDirectory() = 0;
};

enum class Transfer { toDevice, toHost, onDevice };

/// A point in a queue's work.
class Marker {
public:
    virtual ~Marker() = default;

    /// Returns once the work before it is done.
    virtual void wait() const = 0;
    virtual bool isDone() const = 0;
};

/// Takes work for one device, in order.
class Executor {
public:
    virtual ~Executor() = default;

    /// Is done with any host memory when it returns.
    virtual void copy(void* to, const void* from, std::size_t bytes, Transfer transfer) = 0;
    virtual void run(const Kernel& kernel) = 0;
    virtual Library& library() = 0;
};

/// One call of a recorded step: a kernel, a copy within the device or a library call.
struct Command {
    std::function<void(Executor&)> run;
    /// The earlier commands that it has to follow. With the others it may overlap.
    std::vector<std::size_t> after;
};

class Queue;

/// Queues a recorded step once more, on any queue of its device.
using Replay = std::function<void(Queue&)>;

/// A device's work and memory. Any thread may call it, and several at once.
class Queue : public Executor {
public:
    /// Aligned to 256 bytes; null when memory has run out.
    virtual void* allocate(std::size_t bytes) = 0;
    /// The work of any of the device's queues may still be using the block.
    virtual void free(void* block) = 0;
    /// Host memory that the device copies at full speed; null when it has run out.
    virtual void* allocatePinned(std::size_t bytes) = 0;
    virtual void freePinned(void* block) = 0;

    virtual void wait() = 0;

    /// It may run the commands to get ready. Their memory outlives the result.
    virtual Replay prepareReplay(std::vector<Command> commands) {
        return [commands = std::move(commands)](Queue& queue) {
            for (const Command& command : commands) command.run(queue);
        };
    }

    // A queue whose work is done when its call returns needs none of the rest.

    /// The end of the work so far; null if that is done.
    virtual std::unique_ptr<Marker> mark() { return nullptr; }
    /// Later work waits for a marker from any queue of the same backend.
    virtual void waitFor(const Marker& marker) { marker.wait(); }
    /// What users' own code can queue work on.
    virtual void* nativeHandle() { return nullptr; }
    /// Makes users' own calls to the device's runtime, on this thread, go to this device.
    virtual void makeCurrent() {}

    virtual bool hasStreams() const { return false; }
    /// Another queue of the device, whose work may overlap with this one's: on a native handle of the user's,
    /// or else a new one. Its destructor waits for its work.
    virtual std::unique_ptr<Queue> openStream(std::optional<void*> /*native*/) { return nullptr; }
    /// Later work on one native handle of the device waits for the work so far on another.
    virtual void orderNative(void* /*earlier*/, void* /*later*/) {}
};

struct DeviceInfo {
    std::string name;
    std::string toolkit;
    std::string compute;
    /// What else af::info() prints: threads, instruction set, library versions.
    std::string details;
    std::size_t memory = 0;
};

class Backend {
public:
    virtual ~Backend() = default;

    virtual const char* name() const = 0;
    /// At least 1: a backend with no usable device throws the reason from `create`.
    virtual int deviceCount() const = 0;
    virtual DeviceInfo describe(int device) const = 0;
    /// The number that the device's own runtime has for it.
    virtual int nativeId(int device) const { return device; }
    virtual std::unique_ptr<Queue> openQueue(int device, Services& services) = 0;
};

/// A plug-in exports one of these as the C symbol `kiln_plugin`. The version comes first in every release.
struct Plugin {
    std::uint32_t version;
    std::unique_ptr<Backend> (*create)();
};

}  // namespace kiln::core

#define KILN_PLUGIN(BackendClass)                                                                     \
    extern "C" __attribute__((visibility("default"))) const kiln::core::Plugin kiln_plugin {          \
        kiln::core::backendVersion,                                                                   \
            []() -> std::unique_ptr<kiln::core::Backend> { return std::make_unique<BackendClass>(); } \
    }
