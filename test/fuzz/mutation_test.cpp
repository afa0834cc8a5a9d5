// The quick, repeatable form of scripts/fuzz.sh.
#include <gtest/gtest.h>

#include <cstdint>
#include <cstring>
#include <random>

#include "fuzz/readers.hpp"

namespace kiln::fuzz {
namespace {

class Mutator {
public:
    explicit Mutator(const std::vector<std::string>& seeds) : seeds_(seeds) {}

    std::string next() {
        std::string input = anySeed();
        for (std::size_t changes = 1 + below(3); changes > 0 && !input.empty(); --changes) change(input);
        return input;
    }

private:
    std::size_t below(std::size_t limit) { return engine_() % limit; }
    const std::string& anySeed() { return seeds_[below(seeds_.size())]; }

    /// Around a power of two or its negative, where sizes overflow.
    std::string edgeNumber() {
        std::uint64_t number = std::uint64_t{1} << below(64);
        number -= below(2);
        if (below(2) == 0) number = ~number;
        std::string bytes(std::size_t{1} << below(4), '\0');
        std::memcpy(bytes.data(), &number, bytes.size());
        return bytes;
    }

    void change(std::string& input) {
        const std::size_t at = below(input.size());
        const std::size_t length = 1 + below(std::size_t{1} << below(7));
        const std::string& other = anySeed();
        const std::string piece = other.substr(below(other.size()), length);
        const std::string number = edgeNumber();
        switch (below(7)) {
            case 0: input[at] = static_cast<char>(input[at] ^ (1 << below(8))); break;
            case 1: input.replace(at, number.size(), number); break;
            case 2: input.replace(at, piece.size(), piece); break;
            case 3: input.insert(at, piece); break;
            case 4: input.append(piece); break;
            case 5: input.erase(at, length); break;
            default: input.resize(at);
        }
    }

    const std::vector<std::string>& seeds_;
    std::mt19937_64 engine_{1};
};

using Mutation = testing::TestWithParam<Reader>;
INSTANTIATE_TEST_SUITE_P(, Mutation, testing::ValuesIn(everyReader()), testing::PrintToStringParamName());

TEST_P(Mutation, BreaksNoPromise) {
    const Reader& reader = GetParam();
    const std::vector<std::string> seeds = reader.seeds();
    for (const std::string& seed : seeds) ASSERT_TRUE(reader.read(seed)) << testing::PrintToString(seed);

    Mutator mutator(seeds);
    int refused = 0;
    for (int round = 0; round < 2000; ++round) {
        const std::string input = mutator.next();
        ASSERT_NO_THROW(refused += reader.read(input) ? 0 : 1) << testing::PrintToString(input);
    }
    EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace kiln::fuzz
