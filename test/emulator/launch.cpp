#include "emulator/launch.hpp"

#include <sanitizer/common_interface_defs.h>

#include <algorithm>
#include <array>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

namespace kiln::emulator {
namespace {

using boost::context::fiber;
using boost::context::stack_context;

constexpr std::size_t warpLanes = 32;

/// Keeps stacks for later blocks, since mapping them takes longer than most blocks do.
class Stacks {
public:
    static stack_context allocate() {
        if (idle.empty()) return boost::context::protected_fixedsize_stack(1 << 20).allocate();
        const stack_context stack = idle.back();
        idle.pop_back();
        return stack;
    }
    static void deallocate(const stack_context& stack) { idle.push_back(stack); }

private:
    static inline thread_local std::vector<stack_context> idle;
};

/// Where a thread has stopped.
struct Stop {
    enum class Kind { end, barrier, exchange } kind = Kind::end;
    /// A hash of the calls that led there.
    std::size_t path = 0;

    bool operator==(const Stop&) const = default;
};

struct Thread {
    Place place;
    fiber self{};
    fiber scheduler{};
    /// The frame that calls the kernel.
    const void* outermostFrame = nullptr;
    Stop stop{};
    unsigned word = 0;
    int sleeps = 0;
};

class Block {
public:
    Block(const Launch& launch, Triple index, bool goesBackwards)
        : launch_(launch),
          goesBackwards_(goesBackwards),
          dynamicShared_(launch.dynamicSharedBytes, std::byte{poison}) {
        std::ranges::fill(launch.staticShared, std::byte{poison});
        const auto [width, height, depth] = launch.blockSize;
        threads_.reserve(width * height * depth);
        for (unsigned i = 0; i < width * height * depth; ++i) {
            const Triple own{i % width, i / width % height, i / width / height};
            start(threads_.emplace_back(Thread{{own, index, launch.blockSize, launch.gridSize}}));
        }
    }

    /// Each warp runs all the way to a barrier before the next one moves, which shows a missing barrier.
    void run() {
        const std::span all(threads_);
        do {
            inTurn((all.size() + warpLanes - 1) / warpLanes, [&](std::size_t warp) {
                runWarp(all.subspan(warp * warpLanes, std::min(warpLanes, all.size() - warp * warpLanes)));
            });
            requireTogether(all, "a thread misses a barrier");
        } while (all.front().stop.kind != Stop::Kind::end);
    }

    const Launch& launch() const { return launch_; }
    Thread& running() const { return *running_; }
    const unsigned* words() const { return words_.data(); }
    void* dynamicShared() { return dynamicShared_.data(); }

    /// Kernels are compiled with frame pointers: each frame begins with its caller's and the return address.
    void stopAt(Stop::Kind kind, const void* frame) const {
        Thread& thread = running();
        thread.stop = {kind};
        for (; frame != thread.outermostFrame; frame = *static_cast<const void* const*>(frame))
            thread.stop.path = thread.stop.path * 31 + static_cast<const std::size_t*>(frame)[1];
        thread.scheduler = std::move(thread.scheduler).resume();
    }

private:
    void start(Thread& thread) const {
        thread.self = fiber(std::allocator_arg, Stacks(), [this, &thread](fiber&& scheduler) {
            thread.scheduler = std::move(scheduler);
            thread.outermostFrame = __builtin_frame_address(0);
            launch_.entry.call(launch_.arguments);
            thread.stop = {};
            return std::move(thread.scheduler);
        });
    }

    void inTurn(std::size_t count, const auto& visit) const {
        for (std::size_t i = 0; i < count; ++i) visit(goesBackwards_ ? count - 1 - i : i);
    }

    void runWarp(std::span<Thread> lanes) {
        while (true) {
            inTurn(lanes.size(), [&](std::size_t lane) {
                running_ = &lanes[lane];
                running_->self = std::move(running_->self).resume();
            });
            const auto exchanges = [](const Thread& lane) { return lane.stop.kind == Stop::Kind::exchange; };
            if (std::ranges::none_of(lanes, exchanges)) return;
            requireTogether(lanes, "a lane misses a shuffle or vote");
            if (lanes.size() < warpLanes) fault("a shuffle or vote is made in a partly filled warp");
            std::ranges::transform(lanes, words_.begin(), &Thread::word);
        }
    }

    void requireTogether(std::span<Thread> threads, const char* otherwise) {
        for (Thread& thread : threads) {
            running_ = &thread;
            if (thread.stop != threads.front().stop) fault(otherwise);
        }
    }

    const Launch& launch_;
    bool goesBackwards_;
    std::vector<std::byte> dynamicShared_;
    std::vector<Thread> threads_;
    Thread* running_ = nullptr;
    std::array<unsigned, warpLanes> words_{};
};

thread_local Block* current = nullptr;

}  // namespace

void run(const Launch& launch) {
    // A race shows in one order or in the other.
    thread_local bool goesBackwards = false;
    const auto [width, height, depth] = launch.gridSize;
    for (unsigned z = 0; z < depth; ++z) {
        for (unsigned y = 0; y < height; ++y) {
            for (unsigned x = 0; x < width; ++x) {
                goesBackwards = !goesBackwards;
                Block block(launch, {x, y, z}, goesBackwards);
                current = &block;
                block.run();
                current = nullptr;
            }
        }
    }
}

const Place& place() { return current->running().place; }

void fault(const char* what) {
    std::fprintf(stderr, "Emulated GPU: %s\n", what);
    if (current != nullptr) {
        std::fprintf(stderr, "In %s, block (%u, %u), thread (%u, %u)\n", current->launch().entry.name,
                     place().block.x, place().block.y, place().thread.x, place().thread.y);
    }
    __sanitizer_print_stack_trace();
    std::abort();
}

void barrier() { current->stopAt(Stop::Kind::barrier, __builtin_frame_address(0)); }

const unsigned* exchange(unsigned word) {
    current->running().word = word;
    current->stopAt(Stop::Kind::exchange, __builtin_frame_address(0));
    return current->words();
}

// Earlier blocks have finished, so what a thread may wait for is there already.
void sleep() {
    if (++current->running().sleeps > 100)
        fault("a thread waits for something that no earlier block has written");
}

void* dynamicShared() { return current->dynamicShared(); }

bool isDeclaredByKernel(const void* address) {
    const auto isBetween = [&](const void* begin, const void* end) {
        return address >= begin && address < end;
    };
    const std::span shared = current->launch().staticShared;
    return isBetween(__builtin_frame_address(0), current->running().outermostFrame) ||
           isBetween(shared.data(), shared.data() + shared.size());
}

}  // namespace kiln::emulator
