// A rank cannot tell whether its first line lies inside quotes, nor which line of the file it is, until those
// before it have finished. So it guesses, keeps any fault to itself, and reads again what that proves to
// need.
#include "share.hpp"

#include <algorithm>
#include <unordered_map>

#include "progress.hpp"

namespace regress {
namespace {

/// What ranks tell each other after each block.
struct Status {
    Place start;
    Place reached;
    std::size_t rows;
    bool isDone;

    /// Where it has come to, if it truly starts at `truth`.
    Place reachedFrom(Place truth) const { return {reached.offset, truth.line + reached.line - start.line}; }
};

class ShareReader {
public:
    ShareReader(const Team& team, Reader& reader, std::size_t fileBytes, const Selection& selection)
        : reader_(reader), selection_(selection), isSure_(team.rank() == 0) {
        const std::size_t first = reader.layout().firstRow.offset;
        const auto boundary = [&](int rank) { return first + (fileBytes - first) * rank / team.size(); };
        if (team.rank() + 1 < team.size()) end_ = boundary(team.rank() + 1);
        if (!isSure_) reader.seekLine(boundary(team.rank()));
        status_ = {reader.place(), reader.place(), 0, false};
    }

    const Status& status() const { return status_; }
    Share finish() { return std::move(share_); }

    void readBlock() {
        if (status_.isDone || isStuck_) return;
        try {
            const Table* table = reader_.next(end_);
            if (table) keep(*table);
            status_ = {status_.start, reader_.place(), share_.chunks.rows(), !table};
        } catch (const InputError&) {
            if (isSure_) throw;
            isStuck_ = true;
        }
    }

    /// A block with a fault is read again, so that the message has the right line.
    void learnStart(Place truth) {
        if (isSure_) return;
        if (truth.offset == status_.start.offset) {
            status_.reached = status_.reachedFrom(truth);
        } else {
            status_ = {truth, truth, 0, false};
            share_ = {};
            numberOfLabel_.clear();
        }
        status_.start = truth;
        reader_.seek(status_.reached);
        isSure_ = true;
        isStuck_ = false;
    }

private:
    void keep(const Table& table) {
        for (std::size_t first = 0; first < table.rows(); first += selection_.mostRowsInChunk) {
            const std::size_t rows = std::min(selection_.mostRowsInChunk, table.rows() - first);
            Chunk chunk{rows, table.numbers(selection_.numbers, first, rows), {}};
            for (std::size_t row = first; selection_.label && row < first + rows; ++row)
                chunk.labels.push_back(numberOf(table.cell(row, *selection_.label)));
            share_.chunks.push(std::move(chunk));
        }
    }

    unsigned numberOf(std::string_view label) {
        const auto [entry, isNew] = numberOfLabel_.try_emplace(std::string(label), share_.labels.size());
        if (isNew) share_.labels.push_back(entry->first);
        return entry->second;
    }

    Reader& reader_;
    const Selection& selection_;
    std::size_t end_ = std::string::npos;
    Status status_{};
    bool isSure_;
    bool isStuck_ = false;
    Share share_;
    std::unordered_map<std::string, unsigned> numberOfLabel_;
};

}  // namespace

Share readShare(const Team& team, Reader& reader, std::size_t fileBytes, const Selection& selection) {
    const std::size_t firstBytes = team.gather(fileBytes).front();
    if (fileBytes != firstBytes) fail("the file has ", fileBytes, " bytes, but rank 0's has ", firstBytes);

    ShareReader own(team, reader, fileBytes, selection);
    Progress progress("reading", fileBytes, "bytes", team.rank() == 0);
    while (true) {
        own.readBlock();
        const std::vector<Status> statuses = team.gather(own.status());

        // Each share truly starts where the one before it has ended.
        Place truth = reader.layout().firstRow;
        std::size_t rows = 0;
        int settled = 0;
        for (const Status& status : statuses) {
            if (settled == team.rank()) own.learnStart(truth);
            if (status.start.offset != truth.offset || !status.isDone) break;
            truth = status.reachedFrom(truth);
            rows += status.rows;
            ++settled;
        }
        if (settled == team.size()) {
            progress.show(truth.offset);
            Share share = own.finish();
            share.allRows = rows;
            return share;
        }

        std::size_t bytes = 0;
        for (const Status& status : statuses) bytes += status.reached.offset - status.start.offset;
        // The last line waits until all are sure.
        if (bytes != fileBytes) progress.show(bytes);
    }
}

void Share::pass(const Team& team, const char* activity,
                 const std::function<void(const af::array&, const Chunk&)>& visit) const {
    Progress progress(activity, allRows, "rows", team.rank() == 0);
    std::size_t done = 0;
    chunks.forEach([&](const Chunk& chunk) {
        const auto rows = static_cast<dim_t>(chunk.rows);
        visit(kiln::fromVector(chunk.values, {rows, std::ssize(chunk.values) / rows}), chunk);
        // The other ranks will have come about as far.
        done += chunk.rows;
        progress.show(static_cast<std::size_t>(static_cast<double>(done) / chunks.rows() * allRows));
    });
}

}  // namespace regress
