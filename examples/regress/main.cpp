// Fits the first column of a CSV file to the others, on each available backend in turn.
#include <arrayfire.h>
#include <getopt.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <numeric>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "csv.hpp"
#include "fit.hpp"
#include "groups.hpp"

namespace regress {
namespace {

constexpr int highestDegree = 30;
constexpr unsigned defaultBins = 10;

constexpr const char* help =
    R"(Usage: regress [FILE] [--degree N] [--group COLUMN] [--ignore COLUMN]... [--decimal-comma]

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
  --help           Print this and exit.

FILE is UTF-8 text whose fields are separated by commas, semicolons or tabs. The header
is optional. Empty rows and lines that begin with "# " are skipped.
)";

struct Options {
    std::optional<std::string> file;
    std::optional<std::string> group;
    std::vector<std::string> ignored;
    int degree = 1;
    char decimalMark = '.';
};

[[noreturn]] void exitWithUsage(const std::string& complaint) {
    if (!complaint.empty()) std::fprintf(stderr, "regress: %s\n", complaint.c_str());
    std::fputs("Try 'regress --help'.\n", stderr);
    std::exit(2);
}

/// The exit status once all is printed.
int finishOutput() {
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return 0;
    std::perror("regress: cannot write the output");
    return 1;
}

int parseDegree(std::string_view text) {
    int degree = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, degree).ptr != end || degree < 1 || degree > highestDegree) {
        exitWithUsage("--degree is \"" + printable(text) + "\", not a whole number from 1 to " +
                      std::to_string(highestDegree));
    }
    return degree;
}

Options parseOptions(int argc, char** argv) {
    const option known[] = {
        {"degree", required_argument, nullptr, 'd'}, {"group", required_argument, nullptr, 'g'},
        {"ignore", required_argument, nullptr, 'i'}, {"decimal-comma", no_argument, nullptr, 'c'},
        {"help", no_argument, nullptr, 'h'},         {}};
    Options options;
    for (int found = 0; (found = getopt_long(argc, argv, "h", known, nullptr)) != -1;) {
        switch (found) {
            case 'd': options.degree = parseDegree(optarg); break;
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

constexpr const char* generatedName = "generated data (y = 3 + 2 x1 - 0.5 x2 + 0.25 batch + noise)";

std::string generatedCsv() {
    std::mt19937 engine(1);
    std::uniform_real_distribution<double> uniform(0, 10);
    std::uniform_int_distribution<int> batches(1, 4);
    std::normal_distribution<double> noise(0, 0.1);
    std::string text = "y,x1,x2,batch\n";
    for (int row = 0; row < 200'000; ++row) {
        const double x1 = uniform(engine);
        const double x2 = uniform(engine);
        const int batch = batches(engine);
        char line[64];
        std::snprintf(line, sizeof line, "%f,%f,%f,%d\n",
                      3 + 2 * x1 - 0.5 * x2 + 0.25 * batch + noise(engine), x1, x2, batch);
        text += line;
    }
    return text;
}

/// All that is read from the file.
struct Job {
    std::string response;
    Problem problem;
    std::string groupedBy = "fitted value";
    /// Empty when rows are grouped by their fitted values.
    std::optional<Groups> groups;
};

Job readJob(const Options& options) {
    const Table table =
        options.file ? Table(readFile(*options.file), options.decimalMark) : Table(generatedCsv());
    Job job;

    // The response, then the predictors.
    std::vector<std::size_t> columns(table.names().size());
    std::iota(columns.begin(), columns.end(), 0);
    for (const std::string& name : options.ignored) std::erase(columns, table.find(name));
    if (columns.size() < 2) throw InputError("--ignore must leave a column to fit, and one other");
    if (options.group) {
        const std::size_t column = table.find(*options.group);
        job.groupedBy = printable(table.names()[column]);
        job.groups = groupByColumn(table, column);
        if (column != columns[0] && columns.size() > 2) std::erase(columns, column);
    }
    for (const std::size_t column : columns) {
        if (!table.names()[column].empty()) continue;
        // Most often it is a column of row numbers, which must not be mistaken for data.
        const std::string number = std::to_string(column + 1);
        throw InputError(std::string("column ")
                             .append(number)
                             .append(" has no name; name it, or pass --ignore ")
                             .append(number));
    }

    job.response = printable(table.names()[columns[0]]);
    for (std::size_t i = 1; i < columns.size(); ++i) {
        job.problem.predictors.push_back(printable(table.names()[columns[i]]));
    }
    job.problem.rows = table.rows();
    job.problem.degree = options.degree;
    job.problem.values = table.numbers(columns);
    return job;
}

struct Report {
    std::vector<double> coefficients;
    std::vector<std::string> labels;
    std::vector<Summary> summaries;
    double fitSeconds = 0;
    double residualSeconds = 0;
};

Report analyse(const Job& job) {
    Report report;
    af::timer timer = af::timer::start();
    const Fit model = fit(job.problem);
    report.coefficients = model.coefficients;
    report.fitSeconds = af::timer::stop(timer);

    timer = af::timer::start();
    const Groups groups = job.groups ? *job.groups : groupIntoBins(model.fitted, defaultBins);
    report.labels = groups.labels;
    report.summaries = summarise(model.residuals, groups);
    report.residualSeconds = af::timer::stop(timer);
    return report;
}

/// Pads a table's first column to one width, counting UTF-8 characters rather than bytes.
std::vector<std::string> padded(const std::string& heading, std::vector<std::string> cells) {
    const auto length = [](const std::string& text) {
        return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xC0) != 0x80; });
    };
    cells.insert(cells.begin(), heading);
    std::ptrdiff_t width = 0;
    // One very long label should not widen every row.
    for (const std::string& cell : cells) width = std::max(width, std::min<std::ptrdiff_t>(length(cell), 40));
    for (std::string& cell : cells) cell.append(std::max<std::ptrdiff_t>(width - length(cell), 0), ' ');
    return cells;
}

void print(const Report& report, const Job& job) {
    const std::vector<std::string> terms = padded("term", job.problem.terms());
    std::printf("  %s   coefficient\n", terms[0].c_str());
    for (std::size_t i = 0; i < report.coefficients.size(); ++i) {
        std::printf("  %s  % #.17g\n", terms[i + 1].c_str(), report.coefficients[i]);
    }

    const std::vector<std::string> labels = padded(job.groupedBy, report.labels);
    std::printf("\n  %s %9s %14s %14s %14s\n", labels[0].c_str(), "rows", "mean residual", "rms", "max abs");
    for (std::size_t i = 0; i < report.summaries.size(); ++i) {
        const Summary& group = report.summaries[i];
        std::printf("  %s %9u", labels[i + 1].c_str(), group.rows);
        if (group.rows > 0) {
            std::printf(" %14.6g %14.6g %14.6g", group.mean, group.rootMeanSquare, group.largestMagnitude);
        }
        std::puts("");
    }
}

/// Returns false, and says why, if the backend is unavailable.
bool runOn(af::Backend backend, const char* name, const Job& job) {
    try {
        af::setBackend(backend);
    } catch (const af::exception& error) {
        std::printf("\n%s backend skipped: %s\n", name, error.what());
        return false;
    }
    const Report first = analyse(job);
    const Report second = analyse(job);
    std::printf("\n%s backend\n", name);
    print(second, job);
    std::printf("\n  time: fit %.3f ms, residuals %.3f ms (a first run, with start-up, took %.3f ms)\n",
                second.fitSeconds * 1e3, second.residualSeconds * 1e3,
                (first.fitSeconds + first.residualSeconds) * 1e3);
    return true;
}

int run(const Options& options) {
    const std::string source = options.file ? printable(*options.file) : generatedName;
    try {
        const Job job = readJob(options);
        std::printf("%s: fitting %s to %zu rows\n", source.c_str(), job.response.c_str(), job.problem.rows);
        std::fflush(stdout);
        const bool ranOnCpu = runOn(AF_BACKEND_CPU, "CPU", job);
        const bool ranOnCuda = runOn(AF_BACKEND_CUDA, "CUDA", job);
        if (ranOnCpu || ranOnCuda) return finishOutput();
        std::fputs("regress: no backend is available\n", stderr);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "regress: %s: %s\n", source.c_str(), error.what());
    }
    return 1;
}

}  // namespace
}  // namespace regress

int main(int argc, char** argv) { return regress::run(regress::parseOptions(argc, argv)); }
