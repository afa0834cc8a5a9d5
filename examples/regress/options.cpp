#include "options.hpp"

#include <getopt.h>

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "text.hpp"

namespace regress {
namespace {

constexpr int highestDegree = 30;
constexpr int mostChunkRows = 1'000'000'000;

constexpr const char* help =
    R"(Usage: regress [FILE] [--degree N] [--group COLUMN] [--ignore COLUMN]... [--decimal-comma]
               [--chunk ROWS]

Fits the first column of a CSV file to its other columns and an intercept by least
squares, on each available backend. Prints the coefficients, the residuals by group,
and the time taken. Without FILE it generates a data set.

  --degree N       Use powers 1 to N of each predictor. N is from 1 (the default) to 30.
  --group COLUMN   Report residuals for each value in this column, given by its name or
                   its number from 1. The default is ten bins of the fitted value.
                   The column may hold text or numbers, in any order. Either way it is
                   left out of the model, unless it is the only predictor. Text is
                   compared exactly, so "Lima" and "LIMA" are two groups.
  --ignore COLUMN  Leave this column out of the model. The first that remains is fitted,
                   so --ignore 1 skips the row numbers that pandas and R write.
  --decimal-comma  Read 1,5 as one and a half.
  --chunk ROWS     Fit at most this many rows at a time. A chunk never has more than
                   the rows in 4 MiB of FILE.
  --help           Print this and exit.

FILE is UTF-8 text whose fields are separated by commas, semicolons or tabs. The header
is optional. Empty rows and lines that begin with "# " are skipped.

FILE may be larger than memory. Its numbers past the first 32 MiB are kept in a
temporary file, in TMPDIR or else /var/tmp. Under mpirun each rank reads a share of
FILE, and takes a GPU of its own if there are enough.
)";

[[noreturn]] void exitWithUsage(const std::string& complaint) {
    if (!complaint.empty()) std::fprintf(stderr, "regress: %s\n", complaint.c_str());
    std::fputs("Try 'regress --help'.\n", stderr);
    std::exit(2);
}

int parseCount(const std::string& option, std::string_view text, int highest) {
    int count = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, count).ptr != end || count < 1 || count > highest) {
        exitWithUsage(option + " is \"" + printable(text) + "\", not a whole number from 1 to " +
                      std::to_string(highest));
    }
    return count;
}

}  // namespace

int finishOutput() {
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return 0;
    std::perror("regress: cannot write the output");
    return 1;
}

Options parseOptions(int argc, char** argv) {
    const option known[] = {{"degree", required_argument, nullptr, 'd'},
                            {"group", required_argument, nullptr, 'g'},
                            {"ignore", required_argument, nullptr, 'i'},
                            {"decimal-comma", no_argument, nullptr, 'c'},
                            {"chunk", required_argument, nullptr, 'r'},
                            {"help", no_argument, nullptr, 'h'},
                            {}};
    Options options;
    for (int found = 0; (found = getopt_long(argc, argv, "h", known, nullptr)) != -1;) {
        switch (found) {
            case 'd': options.degree = parseCount("--degree", optarg, highestDegree); break;
            case 'r': options.chunkRows = parseCount("--chunk", optarg, mostChunkRows); break;
            case 'g': options.group = optarg; break;
            case 'i': options.ignored.emplace_back(optarg); break;
            case 'c': options.decimalMark = ','; break;
            case 'h': std::fputs(help, stdout); std::exit(finishOutput());
            default: exitWithUsage("");  // getopt_long has said what is wrong.
        }
    }
    if (argc - optind > 1) exitWithUsage("give one file, not " + std::to_string(argc - optind));
    if (optind < argc) options.file = argv[optind];
    return options;
}

}  // namespace regress
