#include <arrayfire.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>
#include <vector>

#include "../support/files.hpp"
#include "../support/scratch_directory.hpp"
#include "program.hpp"

namespace {

using af::array;
using af::seq;
using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* knownAnswer =
    "3 objects in 90 x 60 pixels\n"
    "object     area  centre x  centre y   left    top  width height\n"
    "     1       40       1.5      44.5      0     40      4     10\n"
    "     2      200      19.5       9.5     10      5     20     10\n"
    "     3      704      64.5      34.5     50     20     30     30\n";

/// 1 on a bar at the edge, a box with a pinhole, a frame, and a speck that does not count.
array shapes() {
    array mask = af::constant(0, 60, 90);
    mask(seq(40, 49), seq(0, 3)) = 1;
    mask(seq(5, 14), seq(10, 29)) = 1;
    mask(9, 20) = 0;
    mask(seq(20, 49), seq(50, 79)) = 1;
    mask(seq(28, 41), seq(58, 71)) = 0;
    mask(30, 30) = 1;
    return mask;
}

array blend(const std::vector<float>& background, const std::vector<float>& object) {
    const af::dim4 channels(1, 1, std::ssize(object));
    return array(channels, background.data()) * (1 - shapes()) + array(channels, object.data()) * shapes();
}

class CountObjects : public testing::Test {
protected:
    std::string path(const char* name) const { return scratch_.path() / name; }
    Outcome run(const std::string& arguments) const {
        return runProgram(COUNT_OBJECTS_PATH, "--out '" + path("out.png") + "' " + arguments);
    }
    std::string countIn(const array& picture, af::dtype type = u8) const {
        af::saveImageNative(path("in.png").c_str(), picture.as(type));
        const Outcome outcome = run("'" + path("in.png") + "'");
        EXPECT_EQ(outcome.status, 0) << outcome.text;
        return outcome.text;
    }
    void expectFailure(const std::string& arguments, const char* words) const {
        const Outcome outcome = run(arguments);
        EXPECT_EQ(outcome.status, 1) << arguments;
        EXPECT_THAT(outcome.text, HasSubstr(words));
    }

private:
    kiln::test::ScratchDirectory scratch_;
};

TEST_F(CountObjects, MeasuresLightAndDarkObjects) {
    EXPECT_EQ(countIn(blend({20}, {200})), knownAnswer);
    EXPECT_EQ(countIn(blend({230}, {90})), knownAnswer);
}

TEST_F(CountObjects, ReadsColourAlphaAndSixteenBits) {
    EXPECT_EQ(countIn(blend({200, 60, 60}, {60, 200, 60})), knownAnswer);
    EXPECT_EQ(countIn(blend({0, 0, 0, 0}, {0, 0, 0, 255})), knownAnswer);
    EXPECT_EQ(countIn(blend({255, 255, 255, 0}, {255, 255, 255, 255})), knownAnswer);
    EXPECT_EQ(countIn(blend({1030}, {1270}), u16), knownAnswer);
}

TEST_F(CountObjects, SeesThroughUnevenLightAndNoise) {
    af::setSeed(1);
    const array light = 2 * af::range(af::dim4(60, 90), 1);
    EXPECT_EQ(countIn(light + 50 * shapes() + 16 * af::randu(60, 90)), knownAnswer);
}

TEST_F(CountObjects, KeepsAMottledObjectWhole) {
    // A band across the frame, and a smudge by itself, that are each too faint to be an object.
    array picture = 200 * shapes();
    picture(seq(20, 49), seq(62, 66)) *= 0.45;
    picture(seq(2, 7), seq(60, 65)) = 90;
    EXPECT_EQ(countIn(picture), knownAnswer);
}

TEST_F(CountObjects, CountsACrowd) {
    array cell = af::constant(240, 10, 10);
    cell(seq(2, 7), seq(2, 7)) = 30;
    EXPECT_THAT(countIn(af::tile(cell, 10, 12)), StartsWith("120 objects"));
}

TEST_F(CountObjects, FindsNothingInABlankPicture) {
    af::setSeed(1);
    EXPECT_EQ(countIn(af::constant(77, 20, 30)), "0 objects in 30 x 20 pixels\n");
    EXPECT_EQ(countIn(128 + 10 * af::randn(100, 100)), "0 objects in 100 x 100 pixels\n");
    EXPECT_EQ(countIn(af::constant(0, 1, 1)), "0 objects in 1 x 1 pixels\n");
}

TEST_F(CountObjects, GivesEachObjectAColourAndANumber) {
    countIn(blend({20}, {200}));
    const array out = af::loadImageNative(path("out.png").c_str()).as(s32);
    ASSERT_EQ(out.dims(), af::dim4(60, 90, 3));
    const array colours = out.slice(0) * 0x10000 + out.slice(1) * 0x100 + out.slice(2);
    const auto at = [&](int y, int x) { return colours(y, x).scalar<int>(); };
    EXPECT_EQ((std::set{at(0, 0), at(40, 3), at(5, 10), at(20, 50)}).size(), 4);
    EXPECT_EQ(at(20, 50), at(49, 79));

    const std::vector<int> three{1, 1, 1, 0, 0, 1, 1, 1, 1, 0, 0, 1, 1, 1, 1};
    const array dots = colours(seq(30, 39, 2), seq(62, 67, 2)) == 0xffffff;
    EXPECT_TRUE(af::allTrue<bool>(dots == array(3, 5, three.data()).T()));
}

TEST_F(CountObjects, CountsItsOwnDrawing) {
    const Outcome outcome = run("");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.text, StartsWith("7 objects in 400 x 240 pixels\n"));
}

TEST_F(CountObjects, ExplainsBadArguments) {
    EXPECT_EQ(run("--help").status, 0);
    expectFailure("--out", "--out needs a file");
    expectFailure("--fast", "unexpected argument: --fast");
    expectFailure("one.png two.png", "unexpected argument: two.png");
}

TEST_F(CountObjects, NamesFilesThatItCannotReadOrWrite) {
    expectFailure("'" + path("missing.png") + "'", "missing.png");
    kiln::test::overwrite(path("text.png"), "not a picture");
    expectFailure("'" + path("text.png") + "'", "text.png");
    countIn(blend({20}, {200}));
    const std::string whole = kiln::test::contentsOf(path("in.png"));
    kiln::test::overwrite(path("cut.png"), whole.substr(0, whole.size() / 2));
    expectFailure("'" + path("cut.png") + "'", "cut.png");
    expectFailure("--out '" + path("no/such.png") + "'", "such.png");
}

}  // namespace
