#include "groups.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <sstream>
#include <string_view>

namespace regress {
namespace {

/// A group for each distinct key, labelled as it is first written.
template <class KeyOf>
Groups groupByKey(const std::vector<std::string_view>& all, const std::vector<std::string>& own,
                  const KeyOf& keyOf) {
    struct Group {
        std::string_view label;
        unsigned index = 0;
    };
    std::map<decltype(keyOf(all[0])), Group> byKey;
    for (const std::string_view label : all) byKey.try_emplace(keyOf(label), Group{label});

    Groups groups;
    for (auto& [key, group] : byKey) {
        group.index = static_cast<unsigned>(groups.labels.size());
        groups.labels.push_back(group.label.empty() ? "(empty)" : printable(group.label));
    }
    std::vector<unsigned> indices(own.size());
    std::ranges::transform(own, indices.begin(),
                           [&](std::string_view label) { return byKey.at(keyOf(label)).index; });
    groups.ofRows = [indices = std::move(indices)](const Chunk& chunk, const af::array&) {
        std::vector<unsigned> ofRow = chunk.labels;
        for (unsigned& label : ofRow) label = indices[label];
        return kiln::fromVector(ofRow);
    };
    return groups;
}

}  // namespace

Groups groupByLabel(const Team& team, const Share& share, const Layout& layout) {
    // No label holds a NUL.
    std::string own;
    for (const std::string& label : share.labels) own.append(label).push_back('\0');
    const std::string joined = team.concatenate(own);
    std::vector<std::string_view> all;
    for (std::size_t at = 0; at < joined.size(); at += all.back().size() + 1) all.emplace_back(&joined[at]);

    // From here on doubles skip whole numbers, and two long identifiers could become one.
    constexpr double exactLimit = 0x1p53;
    const auto numberOf = [&](std::string_view label) { return layout.parseNumber(label).value_or(NAN); };
    if (std::ranges::all_of(all,
                            [&](std::string_view label) { return std::abs(numberOf(label)) < exactLimit; }))
        return groupByKey(all, share.labels, numberOf);
    return groupByKey(all, share.labels, [](std::string_view label) { return label; });
}

Groups groupIntoBins(const Team& team, const Share& share, const Fit& fit, unsigned bins) {
    // The greatest, and the negative of the least.
    af::array ends = af::constant(-af::Inf, 1, 2, f64);
    share.pass(team, "binning", [&](const af::array& values, const Chunk&) {
        const af::array fitted = fit.fitted(values);
        ends = af::max(ends, af::join(1, af::max(fitted, 0), -af::min(fitted, 0)));
    });
    const std::vector<double> found = kiln::toVector<double>(team.allReduce(ends, AF_BINARY_MAX));
    const double greatest = found[0];
    const double least = -found[1];

    const double magnitude = std::max(std::abs(least), std::abs(greatest));
    const bool isFlat = greatest - least <= 1e-12 * magnitude;
    if (isFlat) bins = 1;
    const double width = (greatest - least) / bins;
    // Enough to show the width to two digits, however far from zero the edges lie.
    const double digits = isFlat ? 12 : std::max(std::ceil(std::log10(magnitude / width)) + 2, 6.0);

    Groups groups;
    groups.ofRows = [=](const Chunk&, const af::array& fitted) {
        if (isFlat) return af::constant(0, fitted.dims(), u32);
        return af::clamp(af::floor((fitted - least) / width), 0.0, bins - 1.0).as(u32);
    };
    for (unsigned index = 0; index < bins; ++index) {
        std::ostringstream label;
        label.precision(static_cast<int>(digits));
        label << '[' << least + index * width << ", " << least + (index + 1) * width
              << (index + 1 < bins ? ')' : ']');
        groups.labels.push_back(label.str());
    }
    return groups;
}

std::vector<Summary> summarise(const Team& team, const Share& share, const Fit& fit, const Groups& groups) {
    const std::size_t count = groups.labels.size();
    // A column each for the rows, the residuals and their squares. A chunk touches only the groups that it
    // has.
    constexpr std::size_t columns = 3;
    std::vector<double> totals(count * columns);
    std::vector<double> magnitudes(count);
    share.pass(team, "summing residuals", [&](const af::array& values, const Chunk& chunk) {
        const af::array fitted = fit.fitted(values);
        const af::array residuals = values.col(0) - fitted;
        const af::array keys = groups.ofRows(chunk, fitted);
        af::array present;
        const auto ofGroups = [&](kiln_group_op op, const af::array& terms) {
            af::array result;
            kiln::groupBy(present, result, keys, terms, op, 0);
            return kiln::toVector<double>(result);
        };
        const af::array ones = af::constant(1, residuals.dims(), f64);
        const auto sums = ofGroups(KILN_GROUP_SUM, af::join(1, ones, residuals, residuals * residuals));
        const auto largest = ofGroups(KILN_GROUP_MAX, af::abs(residuals));

        const auto indices = kiln::toVector<unsigned>(present);
        for (std::size_t i = 0; i < indices.size(); ++i) {
            for (std::size_t j = 0; j < columns; ++j)
                totals[j * count + indices[i]] += sums[j * indices.size() + i];
            magnitudes[indices[i]] = std::max(magnitudes[indices[i]], largest[i]);
        }
    });
    totals = kiln::toVector<double>(team.allReduce(kiln::fromVector(totals), AF_BINARY_ADD));
    magnitudes = kiln::toVector<double>(team.allReduce(kiln::fromVector(magnitudes), AF_BINARY_MAX));

    std::vector<Summary> summaries(count);
    for (std::size_t i = 0; i < count; ++i) {
        const double rows = totals[i];
        summaries[i] = {static_cast<std::size_t>(rows), totals[count + i] / rows,
                        std::sqrt(totals[2 * count + i] / rows), magnitudes[i]};
    }
    return summaries;
}

}  // namespace regress
