#include <sys/resource.h>

#include <csignal>

#include "image/sample_files.hpp"
#include "support/files.hpp"
#include "support/scratch_directory.hpp"
#include "support/support.hpp"

namespace kiln::test {
namespace {

using namespace samples;

class ImageFiles : public BackendTest {
protected:
    void SetUp() override {
        BackendTest::SetUp();
        if (!af::isImageIOAvailable()) GTEST_SKIP() << "built without image files";
    }

    const char* path(const std::string& name) { return (path_ = folder_.path() / name).c_str(); }
    /// The name says nothing about the format.
    const char* holding(const std::string& contents) {
        overwrite(path("upload"), contents);
        return path_.c_str();
    }
    testing::AssertionResult refuses(const std::string& contents, const std::string& cause,
                                     af_err code = AF_ERR_RUNTIME) {
        return throws(code, {"upload\" ", cause}, [&] { af::loadImage(holding(contents), true); });
    }
    std::string saved(const std::string& name, const af::array& image) {
        af::saveImage(path(name), image);
        return contentsOf(path_);
    }
    af::array afterSaving(const af::array& image) {
        return af::loadImageNative(holding(saved("scaled.png", image)));
    }

private:
    ScratchDirectory folder_;
    std::string path_;
};
INSTANTIATE_TEST_SUITE_P(, ImageFiles, testing::ValuesIn(everyBackend()), testing::PrintToStringParamName());

/// From levels in a file's order.
Host imageOf(af::dtype type, dim_t width, dim_t channels, const std::vector<int>& levels) {
    const dim_t height = std::ssize(levels) / width / channels;
    return Host::generate(type, af::dim4(height, width, channels), [&](dim_t i) {
        return Number(levels[(i % height * width + i / height % width) * channels + i / height / width]);
    });
}

/// 8 rows of 16.
Host halves(const std::vector<int>& left, const std::vector<int>& right) {
    return Host::generate(f32, af::dim4(8, 16, std::ssize(left)),
                          [&](dim_t i) { return Number((i % 128 < 64 ? left : right)[i / 128]); });
}

af::array noise(dim_t channels) {
    return Host::randomWhole(u8, af::dim4(33, 47, channels), 1, 0, 255).upload();
}

TEST_P(ImageFiles, ReadsEachFormOfTheLosslessFormatsInSilence) {
    testing::internal::CaptureStderr();
    for (const Sample& sample : losslessSamples()) {
        EXPECT_TRUE(
            matches(af::loadImageNative(holding(sample.file)),
                    imageOf(sample.has16Bits ? u16 : u8, sample.width, sample.channels, sample.levels)))
            << sample.name;
    }
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_P(ImageFiles, GivesGreyOrColourAsAsked) {
    const std::string greys = png(2, 1, 16, grey, {{1, 0, 0, 9}});
    EXPECT_TRUE(matches(af::loadImage(holding(greys)), imageOf(f32, 2, 1, {256, 9})));
    EXPECT_TRUE(matches(af::loadImage(holding(greys), true), imageOf(f32, 2, 3, {256, 256, 256, 9, 9, 9})));
    const std::string colours = png(1, 1, 8, rgba, {{100, 200, 50, 7}});
    EXPECT_TRUE(matches(af::loadImage(holding(colours)), Host::column(f32, {152.99}), {.ulps = 4}));
    EXPECT_TRUE(matches(af::loadImage(holding(colours), true), imageOf(f32, 1, 4, {100, 200, 50, 7})));
}

TEST_P(ImageFiles, ReadsProgressiveAndCmykJpeg) {
    const Tolerance level{.absolute = 1};
    EXPECT_TRUE(matches(af::loadImage(holding(progressiveJpeg()), true),
                        halves({200, 100, 50}, {20, 40, 240}), level));
    EXPECT_TRUE(matches(af::loadImage(holding(progressiveJpeg())), halves({124}, {57})));
    EXPECT_TRUE(
        matches(af::loadImage(holding(cmykJpeg()), true), halves({200, 100, 50}, {127, 0, 127}), level));
    EXPECT_TRUE(matches(af::loadImage(holding(cmykJpeg())), halves({124}, {52}), level));
}

TEST_P(ImageFiles, TurnsAPhotographUpright) {
    const std::string jpeg = saved("stored.jpg", af::array(af::dim4(2, 3), {10, 130, 50, 170, 90, 210}));
    const std::vector<int> shown[] = {{10, 50, 90, 130, 170, 210}, {90, 50, 10, 210, 170, 130},
                                      {210, 170, 130, 90, 50, 10}, {130, 170, 210, 10, 50, 90},
                                      {10, 130, 50, 170, 90, 210}, {130, 10, 170, 50, 210, 90},
                                      {210, 90, 170, 50, 130, 10}, {90, 210, 50, 170, 10, 130}};
    for (int orientation = 1; orientation <= 8; ++orientation) {
        EXPECT_TRUE(matches(af::loadImage(holding(withExif(jpeg, exif(orientation, orientation % 3 == 0)))),
                            imageOf(f32, orientation <= 4 ? 3 : 2, 1, shown[orientation - 1]),
                            {.absolute = 2}))
            << orientation;
    }
    for (const std::string& damaged : {exif(9, true), exif(6, true).substr(0, 15)})
        EXPECT_EQ(af::loadImage(holding(withExif(jpeg, damaged))).dims(), af::dim4(2, 3));
}

TEST_P(ImageFiles, TakesACamerasPaddingButNotDataLeftOver) {
    const std::string jpeg = saved("photo.jpg", noise(3));
    const af::array clean = af::loadImage(holding(jpeg), true);
    const auto endingIn = [&](const std::string& extra) {
        return std::string(jpeg).insert(jpeg.size() - 2, extra);
    };
    for (const std::string& file : {endingIn(std::string(500, '\0')), endingIn("stray"), jpeg + "a film"})
        EXPECT_TRUE(matches(af::loadImage(holding(file), true), clean));
    EXPECT_TRUE(refuses(endingIn(std::string(40, 'x')), "is damaged"));
}

TEST_P(ImageFiles, ReadsBackWhatItSaves) {
    const std::tuple<const char*, af::dtype, int> cases[] = {
        {"a.png", u8, 1}, {"a.PNG", u8, 3}, {"a.png", u8, 4}, {"a.png", u16, 1}, {"a.png", u16, 4},
        {"a.bmp", u8, 1}, {"a.bmp", u8, 3}, {"a.bmp", u8, 4}, {"a.pgm", u8, 1},  {"a.ppm", u16, 3}};
    for (const auto& [name, type, channels] : cases) {
        for (const af::dim4& dims : {af::dim4(1, 1, channels), af::dim4(5, 7, channels)}) {
            const Host image = Host::randomWhole(type, dims, 2, 0, type == u8 ? 255 : 65535);
            af::saveImageNative(path(name), image.upload());
            EXPECT_TRUE(matches(af::loadImageNative(path(name)), image))
                << name << ' ' << describe(type, dims);
        }
    }
    const af::array large = af::tile(noise(1), 8, 8);
    EXPECT_TRUE(matches(af::loadImage(holding(saved("a.jpeg", large))), large.as(f32), {.absolute = 2}));
}

TEST_P(ImageFiles, SavesViews) {
    for (const View view : allViews) {
        const Operand in = makeOperand(Host::randomWhole(u8, af::dim4(5, 7, 3), 3, 0, 100), view);
        EXPECT_TRUE(matches(afterSaving(in.array), in.host)) << nameOf(view);
    }
}

TEST_P(ImageFiles, ScalesByTheRangeAndClipsWhatOvershoots) {
    const std::pair<Host, std::vector<Number>> cases[] = {
        {Host::column(f32, {0, 0.5, 1}), {0, 127, 255}},
        {Host::column(f32, {-0.25, 0.5, 1.25}), {0, 127, 255}},
        {Host::column(f32, {-INFINITY, NAN, 9.75}), {0, 0, 9}},
        {Host::column(f32, {NAN, NAN, NAN}), {0, 0, 0}},
        {Host::column(f64, {-3, 100, 300}), {0, 100, 255}},
        {Host::column(f16, {0, 100, 255}), {0, 100, 255}},
        {Host::column(s64, {-1, 2570, 70000}), {0, 10, 255}},
        {Host::column(u16, {256, 257, 65535}), {0, 1, 255}},
        {Host::column(b8, {0, 1, 1}), {0, 255, 255}}};
    for (const auto& [in, levels] : cases)
        EXPECT_TRUE(matches(afterSaving(in.upload()), Host::column(u8, levels)));

    const Host everyLevel = Host::generate(u8, 256, [](dim_t i) { return Number(i); });
    EXPECT_TRUE(matches(afterSaving(everyLevel.upload().as(f32) / 255), everyLevel));
    EXPECT_TRUE(matches(afterSaving(everyLevel.upload().as(f32) * 257), everyLevel));
}

TEST_P(ImageFiles, KeepsImagesInMemory) {
    const af::array image = noise(3);
    for (const af::imageFormat format : {AF_FIF_PNG, AF_FIF_BMP, AF_FIF_PPM, AF_FIF_PPMRAW, AF_FIF_JPEG}) {
        void* memory = af::saveImageMem(image, format);
        EXPECT_TRUE(matches(
            af::loadImageMem(memory),
            format == AF_FIF_JPEG ? af::loadImage(holding(saved("a.jpg", image)), true) : image.as(f32)));
        af::deleteImageMem(memory);
        EXPECT_TRUE(throws(AF_ERR_ARG, {"deleteImageMem", "deleted"}, [&] { af::deleteImageMem(memory); }));
    }
    EXPECT_TRUE(throws(AF_ERR_ARG, {"not from saveImageMem"}, [] { af::loadImageMem(cmykJpeg().data()); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"ptr is null"}, [] { af::loadImageMem(nullptr); }));
    EXPECT_TRUE(
        throws(AF_ERR_NOT_SUPPORTED, {"format is 18"}, [&] { af::saveImageMem(image, AF_FIF_TIFF); }));
}

TEST_P(ImageFiles, NoticesEveryCut) {
    const af::array image = noise(3)(af::seq(3), af::seq(4), af::span);
    for (const std::string& file : {saved("a.png", image), saved("a.jpg", image), saved("a.bmp", image),
                                    saved("a.ppm", image), progressiveJpeg()}) {
        const char* name = holding(file);
        for (std::size_t size = file.size() - 1; size >= 4; --size) {
            std::filesystem::resize_file(name, size);
            ASSERT_TRUE(throws(AF_ERR_RUNTIME, {"upload\" is cut short"}, [&] { af::loadImage(name); }))
                << size;
        }
    }
    EXPECT_TRUE(refuses("", "is empty"));
}

TEST_P(ImageFiles, NamesTheDamage) {
    std::string altered = png(2, 1, 8, grey, {{1, 2}});
    altered[altered.size() - 21] = 3;
    EXPECT_TRUE(refuses(altered, "is damaged"));
    EXPECT_TRUE(refuses(png(1, 2, 8, grey, {{1}}), "is damaged"));
    EXPECT_TRUE(refuses(png(1, 1, 8, indexed, {{1}}, chunk("PLTE", "rgb")), "colour 1 of a palette of 1"));
    EXPECT_TRUE(refuses(saved("a.jpg", noise(3)).erase(1000, 1000), "is damaged"));
    EXPECT_TRUE(refuses(bmp(-1, 1, 24, 0, {}, {0, 0, 0, 0}), "declares -1 by 1"));
    EXPECT_TRUE(refuses(bmp(2, 2, 8, 1, {0}, {2, 0, 0, 0}), "is cut short"));
    EXPECT_TRUE(refuses("P2 1 1 9 10", "a sample is 10"));
}

TEST_P(ImageFiles, RefusesASizeThatTheFileCannotHold) {
    std::string jpeg = progressiveJpeg();
    jpeg.replace(jpeg.find("\xFF\xC2") + 5, 4, bigEndian(60000, 2) + bigEndian(60000, 2));
    for (const std::string& file :
         {jpeg, png(60000, 60000, 8, rgb, {}), bmp(60000, 60000, 32, 0, {}, {0}),
          bmp(60000, -60000, 8, 1, {0}, {0, 1}), std::string("P6 60000 60000 255 ")})
        EXPECT_TRUE(refuses(file, "cannot hold the 60000 by 60000 pixels"));
}

TEST_P(ImageFiles, NamesOtherFormats) {
    const std::pair<std::string, const char*> cases[] = {{"II*" + bytes({0, 8}), "a TIFF"},
                                                         {"GIF89a", "a GIF"},
                                                         {"RIFF1234WEBPVP8 ", "a WebP"},
                                                         {bigEndian(24) + "ftypheic", "a HEIC"},
                                                         {bmp(1, 1, 0, 5, {}, {}), "compression 5"},
                                                         {"<!DOCTYPE html>", "is not a PNG, JPEG"}};
    for (const auto& [contents, kind] : cases) EXPECT_TRUE(refuses(contents, kind, AF_ERR_NOT_SUPPORTED));
    EXPECT_TRUE(
        throws(AF_ERR_RUNTIME, {"absent.png", "No such file"}, [&] { af::loadImage(path("absent.png")); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"filename is null"}, [] { af::loadImage(nullptr); }));
}

TEST_P(ImageFiles, RefusesWhatAFormatCannotHold) {
    const auto refusesToSave = [&](const char* name, const af::array& image, af_err code, const char* cause,
                                   auto save) {
        EXPECT_TRUE(throws(code, {cause}, [&] { save(path(name), image); }));
        EXPECT_FALSE(std::filesystem::exists(path(name)));
    };
    refusesToSave("a.png", af::array(), AF_ERR_SIZE, "must be one image", af::saveImage);
    refusesToSave("a.png", noise(2), AF_ERR_SIZE, "1, 3 or 4 channels", af::saveImage);
    refusesToSave("a.png", af::constant(0, 2, 2, 3, 2), AF_ERR_SIZE, "must be one image", af::saveImage);
    refusesToSave("a.jpg", noise(4), AF_ERR_SIZE, "JPEG holds no alpha", af::saveImage);
    refusesToSave("a.jpg", af::constant(0, 65501), AF_ERR_SIZE, "up to 65500", af::saveImage);
    refusesToSave("a.png", af::constant(0, 2, c32), AF_ERR_TYPE, "must be real", af::saveImage);
    refusesToSave("a.png", af::constant(INFINITY, 2), AF_ERR_ARG, "values of up to inf", af::saveImage);
    refusesToSave("a.tif", noise(1), AF_ERR_NOT_SUPPORTED, "must end in .png", af::saveImage);
    refusesToSave("no/a.png", noise(1), AF_ERR_RUNTIME, "No such file", af::saveImage);
    refusesToSave("a.png", af::constant(0, 2), AF_ERR_TYPE, "u8 or u16", af::saveImageNative);
    refusesToSave("a.bmp", af::constant(0, 2, u16), AF_ERR_TYPE, "only u8", af::saveImageNative);
}

TEST_P(ImageFiles, KeepsTheEarlierFileIfTheDiskFills) {
    const af::array image = noise(3);
    const std::string earlier = saved("a.png", image);
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit full{100, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &full);
    const af_err error = af_save_image(path("a.png"), image.get());
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
    EXPECT_TRUE(failed(AF_ERR_RUNTIME, {"cannot write", "a.png"}, error));
    EXPECT_EQ(contentsOf(path("a.png")), earlier);
}

TEST(ImageFilesLeftOut, AreSaidToBe) {
    const af_err expected = af::isImageIOAvailable() ? AF_ERR_RUNTIME : AF_ERR_NOT_CONFIGURED;
    EXPECT_TRUE(throws(expected, {"loadImage: "}, [] { af::loadImage("no/such/folder/a.png"); }));
}

}  // namespace
}  // namespace kiln::test
