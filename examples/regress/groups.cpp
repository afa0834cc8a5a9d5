#include "groups.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <sstream>
#include <string_view>
#include <unordered_map>

#include "fit.hpp"

namespace regress {
namespace {

/// A group for each distinct key, labelled as its first row is written.
template <class Key>
Groups groupByKey(const std::vector<Key>& keys, const Table& table, std::size_t column) {
    std::unordered_map<Key, std::size_t> seen;
    std::vector<std::size_t> firstOfRow;
    std::vector<std::size_t> firsts;
    for (std::size_t row = 0; row < keys.size(); ++row) {
        const auto [entry, isNew] = seen.try_emplace(keys[row], row);
        firstOfRow.push_back(entry->second);
        if (isNew) firsts.push_back(row);
    }
    std::sort(firsts.begin(), firsts.end(), [&](std::size_t a, std::size_t b) { return keys[a] < keys[b]; });

    Groups groups{{}, std::vector<unsigned>(keys.size())};
    for (const std::size_t row : firsts) {
        const std::string_view label = table.cell(row, column);
        groups.ofRow[row] = static_cast<unsigned>(groups.labels.size());
        groups.labels.push_back(label.empty() ? "(empty)" : printable(label));
    }
    for (std::size_t row = 0; row < keys.size(); ++row) groups.ofRow[row] = groups.ofRow[firstOfRow[row]];
    return groups;
}

}  // namespace

Groups groupByColumn(const Table& table, std::size_t column) {
    // From here on doubles skip whole numbers, and two long identifiers could become one.
    constexpr double exactLimit = 0x1p53;
    std::vector<std::string_view> texts;
    std::vector<double> numbers;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        texts.push_back(table.cell(row, column));
        const std::optional<double> number = table.parseNumber(texts.back());
        if (number && std::abs(*number) < exactLimit) numbers.push_back(*number);
    }
    return numbers.size() == texts.size() ? groupByKey(numbers, table, column)
                                          : groupByKey(texts, table, column);
}

Groups groupIntoBins(const af::array& values, unsigned bins) {
    const double least = af::min<double>(values);
    const double greatest = af::max<double>(values);
    const double magnitude = std::max(std::abs(least), std::abs(greatest));
    const bool isFlat = greatest - least <= 1e-12 * magnitude;
    if (isFlat) bins = 1;
    const double width = (greatest - least) / bins;
    const af::array bin = isFlat ? af::constant(0, values.dims(), f64) : af::floor((values - least) / width);
    // Enough to show the width to two digits, however far from zero the edges lie.
    const double digits = isFlat ? 12 : std::max(std::ceil(std::log10(magnitude / width)) + 2, 6.0);

    Groups groups{{}, toHost<unsigned>(af::min(bin, bins - 1.0).as(u32))};
    for (unsigned index = 0; index < bins; ++index) {
        std::ostringstream label;
        label.precision(static_cast<int>(digits));
        label << '[' << least + index * width << ", " << least + (index + 1) * width
              << (index + 1 < bins ? ')' : ']');
        groups.labels.push_back(label.str());
    }
    return groups;
}

std::vector<Summary> summarise(const af::array& residuals, const Groups& groups) {
    const af::array keys(residuals.elements(), groups.ofRow.data());
    af::array present;
    const auto ofGroups = [&](kiln_group_op op, const af::array& values) {
        af::array result;
        kiln::groupBy(present, result, keys, values, op);
        return result;
    };
    // The squares and magnitudes are computed inside the reductions, and never stored.
    const auto rows = toHost<unsigned>(ofGroups(KILN_GROUP_COUNT, residuals));
    const auto means = toHost<double>(ofGroups(KILN_GROUP_MEAN, residuals));
    const auto rootMeanSquares = toHost<double>(af::sqrt(ofGroups(KILN_GROUP_MEAN, residuals * residuals)));
    const auto magnitudes = toHost<double>(ofGroups(KILN_GROUP_MAX, af::abs(residuals)));

    const auto indices = toHost<unsigned>(present);
    std::vector<Summary> summaries(groups.labels.size());
    for (std::size_t i = 0; i < indices.size(); ++i) {
        summaries[indices[i]] = {rows[i], means[i], rootMeanSquares[i], magnitudes[i]};
    }
    return summaries;
}

}  // namespace regress
