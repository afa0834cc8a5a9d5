// Operations on an f32 image. Each result is checked against OpenCV's. That is also the peer on the CPU, and
// on a GPU the peer is a copy that moves as many bytes.
#include <cstdlib>
#include <opencv2/imgproc.hpp>

#include "fused/baselines.hpp"
#include "suite.hpp"

namespace kiln::bench {
namespace {

constexpr int side = 4096;
constexpr int bins = 256;
constexpr double batchSeconds = 10e-3;

/// OpenCV's results, which keep their memory from call to call.
using Mats = std::array<cv::Mat, 2>;

struct Subject {
    std::function<Results(const af::array& in)> kiln;
    std::function<void(const cv::Mat& in, Mats& out)> openCv;
    int channels = 1;
    double noise = 0.002;
    /// OpenCV's first channel over Kiln's.
    double firstUnit = 1;
};

/// Waves between 0 and 1, so that neighbours are alike, as in a photograph.
af::array drawn(const Subject& subject) {
    const af::dim4 shape(side, side, subject.channels);
    const af::array waves =
        af::sin(af::range(shape, 0) / 300 + 2 * af::range(shape, 2)) * af::cos(af::range(shape, 1) / 200);
    return stored((0.5 + 0.4 * waves) * (1 - subject.noise) + af::randu(shape) * subject.noise);
}

// OpenCV interleaves the channels. Its rows are Kiln's columns.
cv::Mat toOpenCv(const af::array& image) {
    cv::Mat mat(side, side, CV_32FC(static_cast<int>(image.dims(2))));
    af::reorder(image, 2, 0, 1).host(mat.data);
    return mat;
}

af::array fromOpenCv(const cv::Mat& mat) {
    return af::reorder(af::array(mat.channels(), mat.cols, mat.rows, mat.ptr<float>()), 1, 2, 0);
}

Subject resizing(int to) {
    return {[=](const af::array& in) { return only(af::resize(in, to, to, AF_INTERP_BILINEAR)); },
            [=](const cv::Mat& in, Mats& out) {
                cv::resize(in, out[0], {to, to});
            }};
}

Subject dilating(int width, bool isStored) {
    const cv::Mat ones = cv::Mat::ones(width, width, CV_8U);
    const af::array mask = af::constant(1, width, width);
    if (isStored) mask.eval();
    return {[=](const af::array& in) { return only(af::dilate(in, mask)); },
            [=](const cv::Mat& in, Mats& out) { cv::dilate(in, out[0], ones); }};
}

Subject counting(double noise) {
    return {.kiln = [](const af::array& in) { return only(af::histogram(in, bins, 0, 1)); },
            .openCv =
                [](const cv::Mat& in, Mats& out) {
                    cv::calcHist(std::vector{in}, {0}, cv::noArray(), out[0], {bins}, {0, 1});
                    out[0] = out[0].reshape(1, 1);
                },
            .noise = noise};
}

Subject sobel() {
    return {[](const af::array& in) {
                Results derivatives(2);
                af::sobel(derivatives[0], derivatives[1], in);
                return derivatives;
            },
            [](const cv::Mat& in, Mats& out) {
                cv::Sobel(in, out[0], CV_32F, 1, 0);
                cv::Sobel(in, out[1], CV_32F, 0, 1);
            }};
}

Subject median() {
    return {[](const af::array& in) { return only(af::medfilt(in, 3, 3, AF_PAD_SYM)); },
            [](const cv::Mat& in, Mats& out) { cv::medianBlur(in, out[0], 3); }};
}

Subject toGray() {
    return {[](const af::array& in) { return only(af::rgb2gray(in, 0.299F, 0.587F, 0.114F)); },
            [](const cv::Mat& in, Mats& out) { cv::cvtColor(in, out[0], cv::COLOR_RGB2GRAY); }, 3};
}

Subject toHsv() {
    return {.kiln = [](const af::array& in) { return only(af::rgb2hsv(in)); },
            .openCv = [](const cv::Mat& in, Mats& out) { cv::cvtColor(in, out[0], cv::COLOR_RGB2HSV); },
            .channels = 3,
            .firstUnit = 360};
}

void checkAgreement(const Subject& subject, const Results& found, const Mats& expected) {
    // OpenCV places resampled pixels a fraction of a pixel away, and has other edges in a median.
    constexpr double tolerance = 3e-3;
    for (std::size_t i = 0; i < found.size(); ++i) {
        af::array theirs = fromOpenCv(expected[i]);
        theirs(af::span, af::span, 0) /= subject.firstUnit;
        if (!(relativeDistance(found[i].as(f32), theirs) <= tolerance))
            throw std::runtime_error("the result differs from OpenCV's");
    }
}

Measurement measureCase(const Platform& platform, const Subject& subject) {
    if (const char* threads = std::getenv("KILN_NUM_THREADS")) cv::setNumThreads(std::stoi(threads));
    const af::array image = drawn(subject);
    const cv::Mat mat = toOpenCv(image);
    Mats mats;
    const Call openCv = [&] { subject.openCv(mat, mats); };
    const auto call = [&] { return subject.kiln(image); };
    openCv();
    checkAgreement(subject, call(), mats);

    const double bytes = bytesOf({image}) + bytesOf(call());
    const std::unique_ptr<Baselines> baselines = platform.makeBaselines();
    const af::array from = stored(af::randu(static_cast<dim_t>(bytes / 2), u8));
    const af::array to(from.dims(), u8);
    const Call copy = [&, out = addressOf(to), in = addressOf(from)] {
        baselines->copy(out, in, from.bytes());
    };
    evaluating(call)();
    Measurement measured = measure({.fewestSamples = 9}, batchesOf(evaluating(call), batchSeconds),
                                   batchesOf(platform.isCpu() ? openCv : copy, batchSeconds));
    measured.bytes = bytes;
    return measured;
}

}  // namespace

std::vector<Case> imageCases(const Platform& platform) {
    // A subject may hold arrays, so it is made once its backend is active.
    const std::pair<const char*, Subject (*)()> subjects[] = {
        {"resize_down", [] { return resizing(3001); }},
        {"resize_up", [] { return resizing(6000); }},
        {"dilate3", [] { return dilating(3, true); }},
        {"dilate3_constant", [] { return dilating(3, false); }},
        {"dilate31_constant", [] { return dilating(31, false); }},
        {"sobel", sobel},
        {"median3", median},
        {"histogram", [] { return counting(0.002); }},
        {"histogram_of_noise", [] { return counting(1); }},
        {"rgb2gray", toGray},
        {"rgb2hsv", toHsv}};
    std::vector<Case> cases;
    for (const auto& [name, make] : subjects) {
        cases.push_back({withShape(name, square(side)),
                         [&platform, make = make] { return measureCase(platform, make()); }});
    }
    return cases;
}

}  // namespace kiln::bench
