// What AF_TRACE asks to see, for the core and the plug-ins alike.
#pragma once

#include <bitset>
#include <cstdio>

#include "core/environment.hpp"

namespace kiln::core {

enum class Topic { jit, mem, platform, unified };

/// Prints a line on standard output, if AF_TRACE's list has the topic or "all".
template <class... Parts>
void trace(Topic topic, const Parts&... parts) {
    static constexpr const char* names[] = {"jit", "mem", "platform", "unified"};
    static const auto wanted = [] {
        std::bitset<std::size(names)> topics;
        const std::string_view list = environmentText("AF_TRACE");
        for (std::size_t i = 0; i < topics.size(); ++i)
            topics[i] = list.find(names[i]) != list.npos || list.find("all") != list.npos;
        return topics;
    }();
    const auto number = static_cast<std::size_t>(topic);
    if (wanted[number]) std::puts(concat('[', names[number], "] ", parts...).c_str());
}

}  // namespace kiln::core
