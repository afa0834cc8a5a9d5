// Fits the first column of a CSV file to the others, on each available backend in turn.
#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <exception>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <optional>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "groups.hpp"
#include "options.hpp"

namespace regress {
namespace {

constexpr unsigned defaultBins = 10;
/// Of a chunk's design matrix, which a high degree makes far larger than its text.
constexpr std::size_t mostElementsInChunk = 1 << 22;
/// Up to here a fit is run twice, since start-up would swamp its time.
constexpr std::size_t mostElementsToRepeat = 1 << 24;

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

struct Source {
    std::unique_ptr<std::istream> text;
    /// 0 for a pipe.
    std::size_t bytes;
};

Source open(const Team& team, const std::optional<std::string>& path) {
    if (!path) {
        const std::string text = generatedCsv();
        return {std::make_unique<std::istringstream>(text), text.size()};
    }
    // Before it is opened, which for a named pipe waits for a writer.
    std::error_code unreadable;
    const bool isRegular = std::filesystem::is_regular_file(*path, unreadable);
    if (unreadable) fail(unreadable.message());
    if (!isRegular && team.size() > 1)
        fail("it is no regular file, which several ranks need in order to share it");

    auto file = std::make_unique<std::ifstream>(*path, std::ios::binary);
    if (!*file) fail(std::strerror(errno));
    return {std::move(file), isRegular ? std::filesystem::file_size(*path) : 0};
}

Selection select(const Layout& layout, const Options& options) {
    Selection selection;
    std::vector<std::size_t>& columns = selection.numbers;
    columns.resize(layout.names.size());
    std::iota(columns.begin(), columns.end(), 0);
    for (const std::string& name : options.ignored) std::erase(columns, layout.find(name));
    if (columns.size() < 2) fail("--ignore must leave a column to fit, and one other");
    if (options.group) {
        selection.label = layout.find(*options.group);
        if (selection.label != columns[0] && columns.size() > 2) std::erase(columns, *selection.label);
    }
    for (const std::size_t column : columns) {
        // Most often it is a column of row numbers, which must not be mistaken for data.
        if (layout.names[column].empty())
            fail("column ", column + 1, " has no name; name it, or pass --ignore ", column + 1);
    }
    selection.mostRowsInChunk =
        options.chunkRows.value_or(1 + mostElementsInChunk / (columns.size() * options.degree));
    return selection;
}

/// All that is read from the file.
struct Job {
    std::string response;
    Model model;
    Share share;
    std::string groupedBy = "fitted value";
    /// Null when rows are grouped by their fitted values.
    std::shared_ptr<const Groups> groups;
};

Job readJob(const Team& team, const Options& options) {
    const Source source = open(team, options.file);
    Reader reader(*source.text, options.file ? options.decimalMark : '.');
    const Layout& layout = reader.layout();
    const Selection selection = select(layout, options);

    Job job;
    job.response = printable(layout.names[selection.numbers[0]]);
    job.model.degree = options.degree;
    for (std::size_t i = 1; i < selection.numbers.size(); ++i)
        job.model.predictors.push_back(printable(layout.names[selection.numbers[i]]));
    job.share = readShare(team, reader, source.bytes, selection);
    if (selection.label) {
        job.groupedBy = printable(layout.names[*selection.label]);
        job.groups = std::make_shared<Groups>(groupByLabel(team, job.share, layout));
    }
    return job;
}

struct Report {
    std::vector<double> coefficients;
    std::shared_ptr<const Groups> groups;
    std::vector<Summary> summaries;
    double fitSeconds = 0;
    double residualSeconds = 0;
};

Report analyse(const Team& team, const Job& job) {
    Report report;
    af::timer timer = af::timer::start();
    const Fit fit(team, job.share, job.model);
    report.coefficients = fit.coefficients();
    report.fitSeconds = af::timer::stop(timer);

    timer = af::timer::start();
    report.groups =
        job.groups ? job.groups : std::make_shared<Groups>(groupIntoBins(team, job.share, fit, defaultBins));
    report.summaries = summarise(team, job.share, fit, *report.groups);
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
    const std::vector<std::string> terms = padded("term", job.model.terms());
    std::printf("  %s   coefficient\n", terms[0].c_str());
    for (std::size_t i = 0; i < report.coefficients.size(); ++i) {
        std::printf("  %s  % #.17g\n", terms[i + 1].c_str(), report.coefficients[i]);
    }

    const std::vector<std::string> labels = padded(job.groupedBy, report.groups->labels);
    std::printf("\n  %s %9s %14s %14s %14s\n", labels[0].c_str(), "rows", "mean residual", "rms", "max abs");
    for (std::size_t i = 0; i < report.summaries.size(); ++i) {
        const Summary& group = report.summaries[i];
        std::printf("  %s %9zu", labels[i + 1].c_str(), group.rows);
        if (group.rows > 0) {
            std::printf(" %14.6g %14.6g %14.6g", group.mean, group.rootMeanSquare, group.largestMagnitude);
        }
        std::puts("");
    }
}

/// Returns false, and says why, if no rank has the backend. Those that lack it keep the one that they have.
bool runOn(af::Backend backend, const char* name, const Team& team, const Job& job) {
    std::optional<std::string> lack;
    try {
        af::setBackend(backend);
    } catch (const af::exception& error) {
        lack = error.what();
    }
    team.selectDevice();
    const auto ranksWithout = std::ranges::count(team.gather<char>(lack.has_value()), 1);
    const bool speaks = team.rank() == 0;
    if (ranksWithout == team.size()) {
        if (speaks) std::printf("\n%s backend skipped: %s\n", name, lack->c_str());
        return false;
    }

    // Chunks differ a little in size, and this lets each reuse the memory of the last.
    af::setMemStepSize(1 << 19);
    const bool repeats = job.share.allRows * job.model.terms().size() <= mostElementsToRepeat;
    const Report first = analyse(team, job);
    const Report report = repeats ? analyse(team, job) : first;
    af::deviceGC();
    if (!speaks) return true;
    std::printf("\n%s backend\n", name);
    print(report, job);
    std::printf("\n  time: fit %.3f ms, residuals %.3f ms", report.fitSeconds * 1e3,
                report.residualSeconds * 1e3);
    if (repeats)
        std::printf(" (a first run, with start-up, took %.3f ms)",
                    (first.fitSeconds + first.residualSeconds) * 1e3);
    if (ranksWithout > 0)
        std::printf("\n  %td of the %d ranks lacked this backend, and used another", ranksWithout,
                    team.size());
    std::puts("");
    std::fflush(stdout);
    return true;
}

void fitAndReport(const Team& team, const Options& options, const std::string& source) {
    const Job job = readJob(team, options);
    if (team.rank() == 0) {
        std::printf("%s: fitting %s to %zu rows", source.c_str(), job.response.c_str(), job.share.allRows);
        if (team.isLaunched()) std::printf(" on %d rank%s", team.size(), team.size() > 1 ? "s" : "");
        std::puts("");
        std::fflush(stdout);
    }
    const bool ranOnCpu = runOn(AF_BACKEND_CPU, "CPU", team, job);
    const bool ranOnCuda = runOn(AF_BACKEND_CUDA, "CUDA", team, job);
    if (!ranOnCpu && !ranOnCuda) throw std::runtime_error("no backend is available");
}

int run(const Options& options) {
    const std::unique_ptr<Team> team = joinTeam();
    const std::string source = options.file ? printable(*options.file) : generatedName;
    try {
        // It is no one rank's fault.
        std::exception_ptr ofModel;
        team->together([&] {
            try {
                fitAndReport(*team, options, source);
            } catch (const ModelError&) {
                ofModel = std::current_exception();
            }
        });
        if (ofModel) std::rethrow_exception(ofModel);
        return finishOutput();
    } catch (const std::exception& error) {
        if (team->rank() == 0) std::fprintf(stderr, "regress: %s: %s\n", source.c_str(), error.what());
        return 1;
    }
}

}  // namespace
}  // namespace regress

int main(int argc, char** argv) { return regress::run(regress::parseOptions(argc, argv)); }
