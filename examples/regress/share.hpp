// Each rank's share of a file: the rows that begin in its part of the bytes.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "csv.hpp"
#include "spool.hpp"
#include "team.hpp"

namespace regress {

/// What to take from each row.
struct Selection {
    /// The response, then the predictors.
    std::vector<std::size_t> numbers;
    std::optional<std::size_t> label;
    std::size_t mostRowsInChunk = 0;
};

struct Share {
    /// Calls `visit` with the values of each chunk on the active backend, and shows the progress.
    void pass(const Team& team, const char* activity,
              const std::function<void(const af::array& values, const Chunk& chunk)>& visit) const;

    Spool chunks;
    /// The text of each label, in the order in which they first appear.
    std::vector<std::string> labels;
    /// Of all ranks together.
    std::size_t allRows = 0;
};

/// A process alone may give 0 for `fileBytes`, if it is unknown.
Share readShare(const Team& team, Reader& reader, std::size_t fileBytes, const Selection& selection);

}  // namespace regress
