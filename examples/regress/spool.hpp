// Keeps the numbers of a file for several passes, so that its text is read only once.
#pragma once

#include <cstddef>
#include <cstdio>
#include <functional>
#include <memory>
#include <vector>

namespace regress {

struct Chunk {
    std::size_t rows = 0;
    /// The response's column, then each predictor's.
    std::vector<double> values;
    /// For each row the number of its label, if there is a column of those.
    std::vector<unsigned> labels;
};

/// The first 32 MiB stay in memory. The rest goes to a file in TMPDIR or /var/tmp, which has no name and so
/// ends with the process.
class Spool {
public:
    void push(Chunk chunk);
    /// In the order in which they came.
    void forEach(const std::function<void(const Chunk&)>& visit) const;

    std::size_t rows() const { return rows_; }

private:
    struct Close {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };

    std::vector<Chunk> inMemory_;
    std::unique_ptr<std::FILE, Close> file_;
    std::size_t chunksInFile_ = 0;
    std::size_t rows_ = 0;
    std::size_t bytes_ = 0;
};

}  // namespace regress
