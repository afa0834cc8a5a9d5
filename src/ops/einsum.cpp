#include "ops/einsum.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <string>

#include "core/graph.hpp"
#include "ops/blas.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"
#include "ops/reduce.hpp"

namespace kiln::ops {
namespace {

constexpr std::size_t mostOperands = 64;

/// Names of axes, fastest first.
using Letters = std::string;

bool has(const Letters& letters, char letter) { return letters.find(letter) != Letters::npos; }

/// Those of `letters` that are, or are not, among `others`.
Letters among(Letters letters, const Letters& others, bool are = true) {
    std::erase_if(letters, [&](char letter) { return has(others, letter) != are; });
    return letters;
}

Letters outside(const Letters& letters, const Letters& others) { return among(letters, others, false); }

struct Equation {
    std::vector<Letters> inputs{1};
    Letters output;
};

Equation parse(std::string_view subscripts) {
    const auto refuse = [&](const auto&... cause) {
        fail(Status::argument, "subscripts is \"", subscripts, "\", but ", cause...);
    };
    std::string text(subscripts);
    std::erase(text, ' ');
    const std::size_t arrow = text.find("->");
    const auto append = [&](Letters& letters, char letter) {
        if ((letter < 'a' || letter > 'z') && (letter < 'A' || letter > 'Z'))
            refuse("may hold only letters, commas between the operands, and one ->");
        letters += letter;
    };
    Equation equation;
    Letters all = text.substr(0, arrow);
    for (const char next : all)
        next == ',' ? void(equation.inputs.emplace_back()) : append(equation.inputs.back(), next);
    std::erase(all, ',');
    if (arrow == std::string::npos) {
        std::ranges::sort(all);
        std::ranges::copy_if(all, std::back_inserter(equation.output),
                             [&](char letter) { return all.find(letter) == all.rfind(letter); });
    } else {
        for (const char letter : text.substr(arrow + 2)) {
            if (has(equation.output, letter)) refuse("the result has ", letter, " twice");
            append(equation.output, letter);
            if (!has(all, letter)) refuse("no operand has the result's ", letter);
        }
    }
    if (equation.output.size() > maxDims) refuse("the result would have more than ", maxDims, " axes");
    for (const Letters& letters : equation.inputs) {
        if (letters.size() > maxDims) refuse("an operand has at most ", maxDims, " axes");
    }
    return equation;
}

/// An array's elements under any number of letters. An axis of one element has none, and so stretches.
struct Term {
    Array values;
    Letters letters;
    std::map<char, Index> strides;
};

class Contraction {
public:
    Contraction(const Equation& equation, const std::vector<Array>& operands) : output_(equation.output) {
        for (std::size_t i = 0; i < operands.size(); ++i) add(i, equation.inputs[i], operands[i]);
    }

    Dims dims() const {
        Dims dims;
        std::ranges::transform(output_, dims.extents.begin(),
                               [&](char letter) { return extents_.at(letter); });
        return dims;
    }

    /// No operand is empty.
    Array result() {
        for (std::size_t i = 0; i < terms_.size(); ++i) sumUnshared(terms_[i], neededBeside(i, i));
        while (terms_.size() > 1) joinCheapestPair();
        return reshape(arranged(terms_[0], {among(output_, terms_[0].letters)}), dims());
    }

private:
    void add(std::size_t number, const Letters& letters, const Array& operand) {
        const Dims& dims = operand.dims();
        Term& term = terms_.emplace_back(Term{operand, {}, {}});
        for (int axis = 0; axis < maxDims; ++axis) {
            if (axis >= std::ssize(letters)) {
                if (dims[axis] != 1)
                    fail(Status::size, "operand ", number, " is ", dims, ", but has only the letters \"",
                         letters, '"');
                continue;
            }
            const char letter = letters[axis];
            Index& extent = extents_.try_emplace(letter, 1).first->second;
            if (dims[axis] != dims[static_cast<int>(letters.find(letter))])
                fail(Status::size, "operand ", number, " is ", dims, ", but its axes that have the letter ",
                     letter, " must be equally long");
            if (dims[axis] == 1) continue;
            if (extent != 1 && extent != dims[axis]) {
                fail(Status::size, "operand ", number, " is ", dims, ", but the extent of ", letter, " is ",
                     extent, " elsewhere");
            }
            extent = dims[axis];
            if (!has(term.letters, letter)) term.letters += letter;
            term.strides[letter] += dims.denseStrides()[axis];  // A repeated letter runs along the diagonal.
        }
    }

    double pointsOf(const Letters& letters) const {
        double points = 1;
        for (const char letter : letters) points *= static_cast<double>(extents_.at(letter));
        return points;
    }

    Index extentOf(const Letters& letters) const {
        if (pointsOf(letters) > static_cast<double>(core::maxElements))
            fail(Status::size, "a partial result over \"", letters, "\" is too large");
        Index extent = 1;
        for (const char letter : letters) extent *= extents_.at(letter);
        return extent;
    }

    Term denseTerm(const Array& values, const Letters& letters) const {
        if (letters.size() > core::maxAxes) {
            fail(Status::notSupported, "a partial result over \"", letters,
                 "\" is not supported: it may have at most ", core::maxAxes, " letters");
        }
        Term term{values, letters, {}};
        for (std::size_t i = 0; i < letters.size(); ++i)
            term.strides[letters[i]] = extentOf(letters.substr(0, i));
        return term;
    }

    bool liesAs(const Term& term, const Letters& letters) const {
        return term.strides == denseTerm(term.values, letters).strides;
    }

    /// With an axis for each group of the term's letters.
    Array arranged(const Term& term, std::initializer_list<Letters> groups) const {
        Dims dims;
        std::ranges::transform(groups, dims.extents.begin(),
                               [&](const Letters& group) { return extentOf(group); });
        Letters letters;
        for (const Letters& group : groups) letters += group;
        if (liesAs(term, letters)) return reshape(term.values, dims);

        core::Space space;
        core::IndexMap map;
        for (const char letter : letters) {
            map.strides[space.rank] = term.strides.at(letter);
            space.append(extents_.at(letter));
        }
        return core::graph::rearrange(term.values, dims, space, map);
    }

    /// The letters of the result, and of all terms but two.
    Letters neededBeside(std::size_t first, std::size_t second) const {
        Letters needed = output_;
        for (std::size_t i = 0; i < terms_.size(); ++i) {
            if (i != first && i != second) needed += outside(terms_[i].letters, needed);
        }
        return needed;
    }

    void sumUnshared(Term& term, const Letters& needed) const {
        const Letters kept = among(term.letters, needed);
        const Letters summed = outside(term.letters, needed);
        if (!summed.empty())
            term = denseTerm(reduce(Reduction::sum, arranged(term, {kept, summed}), 1), kept);
    }

    /// Cheapest by the size of its result and then by its work. Products of terms with no common letter wait.
    void joinCheapestPair() {
        std::pair<std::size_t, std::size_t> best;
        std::tuple least(true, std::numeric_limits<double>::infinity(), 0.0);
        for (std::size_t second = 1; second < terms_.size(); ++second) {
            for (std::size_t first = 0; first < second; ++first) {
                const Letters& left = terms_[first].letters;
                const Letters all = left + outside(terms_[second].letters, left);
                const bool areUnrelated = all.size() == left.size() + terms_[second].letters.size();
                const std::tuple cost(areUnrelated, pointsOf(among(all, neededBeside(first, second))),
                                      pointsOf(all));
                if (second == 1 || cost < least)
                    std::tie(least, best) = std::pair(cost, std::pair(first, second));
            }
        }
        const auto [first, second] = best;
        terms_[first] = joined(terms_[first], terms_[second], neededBeside(first, second));
        terms_.erase(terms_.begin() + static_cast<std::ptrdiff_t>(second));
    }

    Term joined(const Term& a, const Term& b, const Letters& needed) const {
        const Letters rows = outside(a.letters, b.letters);
        const Letters columns = outside(b.letters, a.letters);
        // Taken the other way round, the product has the result's first axis first.
        if (!output_.empty() && has(columns, output_.front())) return joined(b, a, needed);
        const Letters batch = among(among(a.letters, b.letters), needed);
        const Letters inner = outside(among(a.letters, b.letters), needed);
        const Letters kept = rows + columns + batch;
        extentOf(kept + inner);

        // With a vector on one side there is no reuse to be had, and a fused sum needs no operand stored.
        if (!isFloating(a.values.type()) || rows.empty() || columns.empty() || inner.empty()) {
            const Array products =
                arranged(a, {rows, inner, "", batch}) * arranged(b, {"", inner, columns, batch});
            return denseTerm(inner.empty() ? products : reduce(Reduction::sum, products, 1), kept);
        }
        const auto asMatrices = [&](const Term& term, const Letters& down, const Letters& across) {
            return liesAs(term, across + down + batch)
                       ? std::pair(arranged(term, {across, down, batch}), MatrixForm::transposed)
                       : std::pair(arranged(term, {down, across, batch}), MatrixForm::plain);
        };
        const auto [lhs, lhsForm] = asMatrices(a, rows, inner);
        const auto [rhs, rhsForm] = asMatrices(b, inner, columns);
        return denseTerm(matmul(lhs, rhs, lhsForm, rhsForm), kept);
    }

    Letters output_;
    std::map<char, Index> extents_;
    std::vector<Term> terms_;
};

}  // namespace

Array einsum(std::string_view subscripts, std::vector<Array> operands) {
    const Equation equation = parse(subscripts);
    if (operands.size() != equation.inputs.size()) {
        fail(Status::argument, "subscripts names ", equation.inputs.size(), " operands, but there are ",
             operands.size());
    }
    if (operands.size() > mostOperands)
        fail(Status::argument, "there are ", operands.size(), " operands, but the limit is ", mostOperands);

    Type type = operands.front().type();
    std::vector<Array*> all;
    for (Array& operand : operands) {
        type = promote(type, operand.type());
        all.push_back(&operand);
    }
    colocate(all);
    for (Array& operand : operands) operand = cast(widen(operand), info(type).sum);
    type = isFloating(type) ? beyondFp8(type) : info(type).sum;

    Contraction contraction(equation, operands);
    checkDims(contraction.dims(), "the result");
    if (contraction.dims().elements() == 0) return Array::empty(type, contraction.dims());
    if (std::ranges::any_of(operands, &Array::isEmpty))
        return constant(Scalar(0).as(type), contraction.dims());  // sums of no terms
    return cast(contraction.result(), type);
}

}  // namespace kiln::ops
