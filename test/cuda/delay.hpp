#pragma once

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace kiln::test {

/// Keeps a stream busy for far longer than the host takes to queue more, and then sets `isOver`.
inline void delay(cudaStream_t on, std::atomic<bool>& isOver) {
    const auto sleep = [](void* flag) {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        *static_cast<std::atomic<bool>*>(flag) = true;
    };
    ASSERT_EQ(cudaLaunchHostFunc(on, sleep, &isOver), cudaSuccess);
}

}  // namespace kiln::test
