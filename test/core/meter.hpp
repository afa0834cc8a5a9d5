// What Kiln has done since some moment, as its public counters and its pool tell it.
#pragma once

#include <kiln/kiln.h>

#include <cstddef>
#include <functional>

#include "support/support.hpp"

namespace kiln::test {

struct Memory {
    std::size_t allocatedBytes = 0;
    std::size_t allocatedBuffers = 0;
    std::size_t usedBytes = 0;
    std::size_t usedBuffers = 0;
};

inline Memory memory() {
    Memory now;
    af::deviceMemInfo(&now.allocatedBytes, &now.allocatedBuffers, &now.usedBytes, &now.usedBuffers);
    return now;
}

class Meter {
public:
    /// Empties the pool of idle memory, so that `peakBytes` sees even a buffer that was freed again.
    Meter() {
        af::deviceGC();
        memory_ = memory();
    }

    std::size_t launches() const { return counters().launches - start_.launches; }
    std::size_t compilations() const { return counters().compilations - start_.compilations; }
    std::size_t bytesStored() const { return counters().bytesStored - start_.bytesStored; }
    std::size_t peakBytes() const { return memory().allocatedBytes - memory_.allocatedBytes; }
    std::size_t usedBuffers() const { return memory().usedBuffers - memory_.usedBuffers; }

private:
    Counters start_ = counters();
    Memory memory_;
};

/// To build a result and to evaluate it.
inline std::size_t launchesOf(const std::function<af::array()>& compute) {
    const Meter meter;
    compute().eval();
    return meter.launches();
}

}  // namespace kiln::test
