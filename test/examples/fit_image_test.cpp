#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <regex>

#include "../support/scratch_directory.hpp"
#include "network.hpp"
#include "program.hpp"

namespace fit_image {
namespace {

using testing::HasSubstr;

class FitImage : public testing::Test {
protected:
    std::string path(const char* name) const { return scratch_.path() / name; }
    Outcome fit(const std::string& arguments) const {
        return runProgram(FIT_IMAGE_PATH, "--out '" + path("out.png") + "' " + arguments);
    }

    /// The first and the last.
    static std::pair<double, double> lossesOf(const Outcome& outcome) {
        std::smatch match;
        if (!std::regex_search(outcome.text, match, std::regex("\nloss (\\S+) -> (\\S+)\n$")))
            return {NAN, NAN};
        return {std::stod(match[1]), std::stod(match[2])};
    }

private:
    kiln::test::ScratchDirectory scratch_;
};

/// The mean squared difference, as a share of the first one's variance.
double shareUnexplained(const Picture& original, const Picture& fitted) {
    const auto pixels = static_cast<double>(original.width * original.height);
    double errors = 0;
    double deviations = 0;
    double sums[Picture::channels] = {};
    for (std::size_t i = 0; i < original.samples.size(); ++i)
        sums[i % Picture::channels] += original.samples[i];
    for (std::size_t i = 0; i < original.samples.size(); ++i) {
        errors += std::pow(original.samples[i] - fitted.samples.at(i), 2);
        deviations += std::pow(original.samples[i] - sums[i % Picture::channels] / pixels, 2);
    }
    return errors / deviations;
}

TEST_F(FitImage, WritesAPictureThatHasTheLossItReports) {
    const Outcome outcome = fit("--batch 2048");
    const auto [first, last] = lossesOf(outcome);
    EXPECT_GT(first, 1) << outcome.text;
    EXPECT_LT(last, 0.05);
    EXPECT_NEAR(shareUnexplained(generatePicture(), readPicture(path("out.png"))), last, 0.05 * last);
}

TEST_F(FitImage, LearnsTheSameWithoutCapture) {
    const std::string arguments = "--width 17 --layers 2 --batch 333 --steps 21";
    EXPECT_EQ(lossesOf(fit(arguments)), lossesOf(fit(arguments + " --no-capture")));
}

TEST_F(FitImage, FitsAUsersPicture) {
    std::ofstream(path("grey.pgm")) << "P5\n# a comment\n3 2\n255\n"
                                    << "\x10\x40\x80\xC0\xF0\x20";
    const Outcome outcome = fit("--batch 64 --steps 300 '" + path("grey.pgm") + "'");
    EXPECT_THAT(outcome.text, HasSubstr("3x2"));
    EXPECT_LT(lossesOf(outcome).second, 1e-3);
    EXPECT_NEAR(readPicture(path("out.png")).samples.at(4 * Picture::channels), 0xF0, 2);
}

TEST_F(FitImage, NamesTheCauseOfAFailure) {
    std::ofstream(path("text.png")) << "no picture";
    std::ofstream(path("flat.pgm")) << "P5 2 1 255 aa";
    const std::pair<std::string, const char*> cases[] = {
        {path("missing.png"), "No such file"},
        {path("text.png"), "no whole PNG"},
        {path("flat.pgm"), "only one colour"},
        {"--out /dev/full", "No space left"},
        {"--width 0", "--width is \"0\""},
        {"--backend tpu", "not cpu or cuda"},
        {"--out " + path("flat.pgm") + ' ' + path("flat.pgm"), "would overwrite"}};
    for (const auto& [arguments, cause] : cases) {
        const Outcome outcome = fit(arguments);
        EXPECT_GT(outcome.status, 0) << arguments;
        EXPECT_THAT(outcome.text, HasSubstr(cause));
    }
}

TEST(Adam, TakesOneLaunchForEachArrayAndFirstMovesEachWeightByTheRate) {
    Weights weights(af::randu(64, 64));
    const af::array before = weights.master;
    af::array gradient = af::randn(64, 64);
    af::eval(weights.master, gradient);
    Adam adam(0.01, 1'000'000);
    adam.advance();

    const unsigned long long launches = kiln::counters().launches;
    adam.update(weights, gradient);
    EXPECT_EQ(kiln::counters().launches - launches, 1U);
    EXPECT_LT(af::max<float>(af::abs(before - weights.master - 0.01 * gradient / af::abs(gradient))), 1e-5);
    EXPECT_LT(af::max<float>(af::abs(weights.average - weights.master)), 1e-6);
    EXPECT_TRUE(af::allTrue<bool>(weights.half == weights.master.as(f16)));
}

}  // namespace
}  // namespace fit_image
