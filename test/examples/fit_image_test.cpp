#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <regex>

#include "../support/files.hpp"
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

TEST_F(FitImage, FitsAUsersPictureAsItLooksOnWhite) {
    const af::array grey(af::dim4(2, 3), {16, 192, 64, 0, 0, 32});
    const af::array alpha(af::dim4(2, 3), {255, 255, 255, 128, 0, 255});
    af::saveImage(path("logo.png").c_str(), af::join(2, grey, grey, grey, alpha));
    const Outcome outcome = fit("--batch 64 --steps 300 '" + path("logo.png") + "'");
    EXPECT_THAT(outcome.text, HasSubstr("3x2"));
    EXPECT_LT(lossesOf(outcome).second, 1e-3);
    const Picture fitted = readPicture(path("out.png"));
    for (std::size_t pixel = 0; const int level : {16, 64, 255, 192, 127, 32})
        EXPECT_NEAR(fitted.samples.at(Picture::channels * pixel++), level, 2);
}

TEST_F(FitImage, TurnsAPhotographUpright) {
    using namespace std::string_literals;
    af::saveImage(path("stored.jpg").c_str(), af::iota(af::dim4(8, 16)) == 0);
    const std::string stored = kiln::test::contentsOf(path("stored.jpg"));
    // Where EXIF's eight orientations show the first stored pixel.
    const std::size_t corners[] = {0, 15, 127, 112, 0, 7, 127, 120};
    for (char orientation = 1; orientation <= 8; ++orientation) {
        const std::string exif =
            "\xFF\xE1\0\42Exif\0\0MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0"s + orientation + std::string(6, 0);
        std::ofstream(path("photo.jpg")) << stored.substr(0, 2) << exif << stored.substr(2);
        const Picture shown = readPicture(path("photo.jpg"));
        EXPECT_EQ(shown.width, orientation <= 4 ? 16 : 8);
        EXPECT_GT(shown.samples.at(Picture::channels * corners[orientation - 1]), 200) << +orientation;
    }
}

TEST_F(FitImage, ReadsSixteenBitsAsEight) {
    af::saveImageNative(path("deep.png").c_str(), af::array(af::dim4(1, 2), {65535, 2570}).as(u16));
    EXPECT_THAT(readPicture(path("deep.png")).samples, testing::ElementsAre(255, 255, 255, 10, 10, 10));
}

TEST_F(FitImage, KeepsTheEarlierResultIfTheDiskFills) {
    std::ofstream(path("out.png")) << "earlier";
    const Outcome outcome = runProgram("sh", "-c \"trap '' XFSZ; ulimit -f 1; exec '" FIT_IMAGE_PATH
                                             "' --backend cpu --steps 1 --out '" +
                                                 path("out.png") + "'\"");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.text, HasSubstr("out.png\": File too large"));
    EXPECT_EQ(kiln::test::contentsOf(path("out.png")), "earlier");
}

TEST_F(FitImage, NamesTheCauseOfAFailure) {
    std::ofstream(path("text.png")) << "no picture";
    writePng({2, 1, {9, 9, 9, 9, 9, 9}}, path("flat.png"));
    const std::pair<std::string, const char*> cases[] = {
        {path("missing.png"), "No such file"},
        {path("text.png"), "is not a PNG"},
        {path("flat.png"), "only one colour"},
        {"--out " + path("no/folder.png"), "No such file"},
        {"--out " + path("fitted.gif"), "does not end in .png"},
        {"--width 0", "--width is \"0\""},
        {"--backend tpu", "not cpu or cuda"},
        {"--original " + path("flat.png") + ' ' + path("flat.png"), "would overwrite"}};
    for (const auto& [arguments, cause] : cases) {
        const Outcome outcome = fit(arguments);
        EXPECT_GT(outcome.status, 0) << arguments;
        EXPECT_THAT(outcome.text, HasSubstr(cause));
    }
    EXPECT_FALSE(std::filesystem::exists(path("out.png")));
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
