#pragma once

#include <boost/container/small_vector.hpp>

#include "core/stream.hpp"

namespace kiln::core {

enum class Use : std::uint8_t { read, write };

using Stints = boost::container::small_vector<StintPtr, 1>;

/// The work that has been queued on a block of memory. It puts that of different streams in order.
class Uses {
public:
    /// Makes this thread's next work wait for what it conflicts with.
    void note(const Streams& streams, Use use);
    /// Once nothing else uses the block: what has to be done before it is free.
    Stints remaining() noexcept;

private:
    void follow(const StintPtr& earlier, const Stream& stream);

    std::mutex mutex_;
    StintPtr writer_;
    /// Those since. Each follows the writer.
    Stints readers_;
    bool crossesStreams_ = false;
};

}  // namespace kiln::core
