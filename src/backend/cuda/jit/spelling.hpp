#pragma once

#include <boost/container_hash/hash.hpp>
#include <concepts>
#include <string>

#include "core/kernel.hpp"

namespace kiln::cuda {

/// A text as the literals and numbers that it is made of, which can be hashed and compared without writing
/// it.
class Spelling {
public:
    template <class... Parts>
    Spelling& add(const Parts&... parts) {
        (addPart(parts), ...);
        return *this;
    }

    std::string text() const {
        std::string written;
        for (const auto& [literal, number] : parts_) written += literal ? literal : std::to_string(number);
        return written;
    }

    /// Literals compare by their addresses.
    bool operator==(const Spelling&) const = default;

    struct Hash {
        std::size_t operator()(const Spelling& spelling) const {
            return boost::hash_range(spelling.parts_.begin(), spelling.parts_.end());
        }
    };

private:
    void addPart(const char* literal) { parts_.emplace_back(literal, 0); }
    void addPart(core::Type type) { add("scalar::", info(type).name); }
    void addPart(std::integral auto number) { parts_.emplace_back(nullptr, number); }
    void addPart(const Spelling& other) {
        parts_.insert(parts_.end(), other.parts_.begin(), other.parts_.end());
    }

    core::SmallVector<std::pair<const char*, core::Index>, 96> parts_;
};

}  // namespace kiln::cuda
