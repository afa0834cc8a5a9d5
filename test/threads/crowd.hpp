// Threads that work at once, each on the backend and the device that it is given.
#pragma once

#include <barrier>
#include <functional>
#include <thread>
#include <vector>

#include "support/support.hpp"

namespace kiln::test {

inline constexpr int crowdSize = 6;

/// Runs `work(thread, round)` on several threads, which start each round together.
inline void inLockstep(af::Backend backend, int rounds, const std::function<void(int, int)>& work) {
    std::barrier start(crowdSize);
    std::vector<std::jthread> threads;
    threads.reserve(crowdSize);
    for (int thread = 0; thread < crowdSize; ++thread) {
        threads.emplace_back([&, thread] {
            af::setBackend(backend);
            for (int round = 0; round < rounds; ++round) {
                start.arrive_and_wait();
                EXPECT_NO_THROW(work(thread, round));
            }
        });
    }
}

/// Repeats `work` on a thread of its own while it exists.
class Meanwhile {
public:
    Meanwhile(af::Backend backend, const std::function<void()>& work)
        : thread_([backend, work](const std::stop_token& stop) {
              af::setBackend(backend);
              do {
                  EXPECT_NO_THROW(work());
                  std::this_thread::yield();
              } while (!stop.stop_requested());
          }) {}

private:
    std::jthread thread_;
};

struct Place {
    af::Backend backend;
    int device;

    void enter() const {
        af::setBackend(backend);
        af::setDevice(device);
    }
};

/// The CPU, both of the oracle's devices, and a GPU if there is one.
inline std::vector<Place> everyPlace() {
    std::vector<Place> places{{AF_BACKEND_CPU, 0}, {oracle, 0}, {oracle, 1}};
    if ((af::getAvailableBackends() & AF_BACKEND_CUDA) != 0) places.push_back({AF_BACKEND_CUDA, 0});
    return places;
}

}  // namespace kiln::test
