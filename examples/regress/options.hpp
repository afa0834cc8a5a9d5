// The command line.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace regress {

struct Options {
    std::optional<std::string> file;
    std::optional<std::string> group;
    std::vector<std::string> ignored;
    int degree = 1;
    std::optional<int> chunkRows;
    char decimalMark = '.';
};

/// Exits for --help, and for a mistake.
Options parseOptions(int argc, char** argv);

/// The exit status once all is printed.
int finishOutput();

}  // namespace regress
