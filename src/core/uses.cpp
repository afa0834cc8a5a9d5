#include "core/uses.hpp"

#include <algorithm>

namespace kiln::core {

void Uses::note(const Streams& streams, Use use) {
    StintPtr now = streams.stint();
    if (!now) return;
    const Stream& stream = streams.current();
    const std::scoped_lock lock(mutex_);
    if (std::ranges::none_of(readers_, [&](const StintPtr& reader) { return reader->isOn(stream); }))
        follow(writer_, stream);

    if (use == Use::write) {
        for (const StintPtr& reader : readers_) follow(reader, stream);
        readers_.clear();
        writer_ = std::move(now);
    } else if (std::ranges::count(readers_, now) == 0) {
        const auto isCovered = [&](const StintPtr& reader) {
            return reader->isOn(stream) ? reader->isOver() : reader->isDone();
        };
        readers_.erase(std::remove_if(readers_.begin(), readers_.end(), isCovered), readers_.end());
        readers_.push_back(std::move(now));
    }
}

void Uses::follow(const StintPtr& earlier, const Stream& stream) {
    if (!earlier || earlier->isOn(stream)) return;
    earlier->holdUp(stream);
    crossesStreams_ = true;
}

Stints Uses::remaining() noexcept {
    if (readers_.empty() && writer_) readers_.push_back(std::move(writer_));
    // The stream that made it will want another like it, and a consumer's stint may never end.
    if (crossesStreams_) quietly([&] { std::ranges::transform(readers_, readers_.begin(), Stint::bounded); });
    return std::move(readers_);
}

}  // namespace kiln::core
