#include "table.hpp"

#include <cstdio>
#include <memory>
#include <sstream>

namespace kiln::bench {
namespace {

constexpr int nameWidth = 56;

std::optional<double> scaled(std::optional<double> value, double factor) {
    return value ? std::optional(*value * factor) : std::nullopt;
}

}  // namespace

Row rowOf(const Measurement& measured, double copyRate) {
    return {{"kiln_ms", 12, 6, 1e3 * measured.seconds},
            {"spread", 6, 3, measured.spread},
            {"peer_ms", 12, 6, scaled(measured.peerSeconds, 1e3)},
            {"ratio", 6, 2, measured.ratio},
            {"moved_MB", 11, 4, scaled(measured.bytes, 1e-6)},
            {"share", 7, 4, scaled(measured.bytes, 1 / (measured.seconds * copyRate))},
            {"allocations", 11, 0, measured.allocations},
            {"samples", 7, 0, measured.samples}};
}

void printHeading(double copyRate) {
    const std::unique_ptr<const char, void (*)(const void*)> machine(af::infoString(), af::freeHost);
    printRemark(machine.get());
    std::printf("# Copy rate: %.1f GB/s, read plus written\n", 1e-9 * copyRate);
    std::printf("%-*s", nameWidth, "case");
    for (const Cell& cell : rowOf({}, copyRate)) std::printf(" %*s", cell.width, cell.column);
    std::printf("\n");
}

void printRow(const std::string& name, const Row& row) {
    std::printf("%-*s", nameWidth, name.c_str());
    for (const Cell& cell : row) {
        if (cell.value) {
            std::printf(" %*.*f", cell.width, cell.decimals, *cell.value);
        } else {
            std::printf(" %*s", cell.width, "-");
        }
    }
    std::printf("\n");
}

void printRemark(const std::string& text) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) std::printf("# %s\n", line.c_str());
}

}  // namespace kiln::bench
