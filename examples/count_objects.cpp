// Counts and measures the objects in a picture, and writes it again with a colour and a number for each.
// Objects that touch count as one.
#include <arrayfire.h>
#include <kiln/kiln.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr const char* usage =
    "usage: count_objects [--out FILE] [PICTURE]\n"
    "Finds what stands out from the background of PICTURE, or of a drawing of its own.\n"
    "The labelled picture goes to FILE, or to objects.png.";

struct Options {
    const char* picture = nullptr;
    const char* out = "objects.png";
    bool wantsHelp = false;
};

Options parse(int count, char** words) {
    Options options;
    for (int i = 1; i < count; ++i) {
        const std::string word = words[i];
        if (word == "--help") {
            options.wantsHelp = true;
        } else if (word == "--out") {
            if (++i == count) throw std::runtime_error(std::string("--out needs a file\n") + usage);
            options.out = words[i];
        } else if (word.starts_with('-') || options.picture != nullptr) {
            throw std::runtime_error("unexpected argument: " + word + "\n" + usage);
        } else {
            options.picture = words[i];
        }
    }
    return options;
}

/// Light shapes under a lamp: the background on the left is lighter than the shapes on the right.
af::array drawPicture() {
    const af::dim4 size(240, 400);
    const af::array x = af::range(size, 1);
    const af::array y = af::range(size, 0);
    const auto ellipse = [&](double centreX, double centreY, double halfWidth, double halfHeight) {
        return af::hypot((x - centreX) / halfWidth, (y - centreY) / halfHeight) < 1;
    };
    const af::array ring = ellipse(190, 70, 44, 44) && !ellipse(190, 70, 24, 24);
    const af::array box = af::abs(x - 320) <= 45 && af::abs(y - 185) <= 20;
    const af::array diamond = af::abs(x - 205) + af::abs(y - 180) <= 35;
    const af::array shapes = ellipse(60, 60, 32, 32) || ellipse(95, 170, 55, 26) || ring || diamond || box ||
                             ellipse(290, 85, 16, 48) || ellipse(355, 45, 15, 15);
    af::setSeed(1);
    const af::array light = 0.6 - 0.45 * x / size[1] - 0.2 * af::pow(y / size[0] - 0.5, 2);
    const af::array specks = af::randu(size) < 0.005;
    return light + 0.25 * (shapes != specks) + 0.15 * (af::randu(size) - 0.5);
}

/// From 0 to 1. Alpha stays as a channel, and hides the colour of what is transparent.
af::array readPicture(const char* path) {
    const af::array samples = af::loadImageNative(path);
    af::array picture = samples.as(f32) / (samples.type() == u16 ? 65535 : 255);
    const int channels = static_cast<int>(picture.dims(2));
    if (channels % 2 == 0) picture.slices(0, channels - 2) *= picture.slice(channels - 1);
    return picture;
}

/// Otsu's method: the level that puts the most variance between the two classes.
double otsuThreshold(const af::array& values) {
    constexpr unsigned bins = 256;
    const auto highest = af::max<double>(values);
    if (highest == 0) return 0;
    const af::array share = af::histogram(values, bins, 0, highest).as(f64) / values.elements();
    const af::array below = af::accum(share);
    const af::array moment = af::accum(share * af::range(af::dim4(bins), 0, f64));
    const af::array variance = af::pow(moment(af::end) * below - moment, 2) / (below * (1 - below) + 1e-12);
    // An empty stretch of the histogram is one long tie, which is split in the middle.
    const af::array best = af::where(variance >= af::max<double>(variance) * (1 - 1e-9));
    return (af::mean<double>(best) + 1) * highest / bins;
}

/// An opening removes specks, and a closing fills pinholes.
af::array cleaned(const af::array& mask) {
    const af::array square = af::constant(1, 3, 3, b8);
    const af::array opened = af::dilate(af::erode(mask, square), square);
    return af::erode(af::dilate(opened, square), square);
}

/// The regions of `mask` that reach into `cores`.
af::array anchored(const af::array& mask, const af::array& cores) {
    const af::array labels = af::flat(af::regions(mask, AF_CONNECTIVITY_8, s32));
    const af::array none = af::constant(0, af::max<int>(labels) + 1, b8);
    const af::array hasCore = kiln::scatter(none, labels, af::flat(cores), AF_BINARY_MAX, 0);
    return mask && af::moddims(hasCore(labels), mask.dims());
}

/// The pixels that differ from the background, in any direction. The background is a quadratic surface for
/// each channel, fitted first to the picture's edge and then to all that is clear of objects.
af::array standsOut(const af::array& picture) {
    const af::dim4 size(picture.dims(0), picture.dims(1));
    const af::array column = af::flat(af::range(size, 1));
    const af::array row = af::flat(af::range(size, 0));
    const af::array x = column / size[1] - 0.5;
    const af::array y = row / size[0] - 0.5;
    const af::array terms = af::join(1, af::join(1, x * x, x * y, y * y), x, y, af::constant(1, x.dims()));
    const af::array pixels = af::moddims(picture, size.elements(), picture.dims(2));

    const af::array isEdge = column == 0 || row == 0 || column == size[1] - 1 || row == size[0] - 1;
    af::array isBackground = isEdge;
    af::array mask;
    for (int round = 0; round < 4; ++round) {
        af::array fit;
        af::array residuals;
        af::array rank;
        kiln::lstsq(fit, residuals, rank, terms * isBackground, pixels * isBackground);
        const af::array difference = pixels - af::matmul(terms, fit);
        const af::array contrast = af::sqrt(af::sum(difference * difference, 1));
        // Otsu's method splits even a blank picture, so an object must also rise above the noise.
        const double threshold = otsuThreshold(contrast);
        const double noise = af::mean<double>(contrast(contrast <= threshold));
        const auto above = [&](double level) {
            return cleaned(af::moddims(contrast > std::max({level, 2.5 * noise, 1e-3}), size));
        };
        // The fainter parts of an object belong to it too, or a mottled one would fall to pieces.
        mask = anchored(above(0.6 * threshold), above(threshold));
        isBackground =
            af::select(isEdge, !af::flat(mask), !af::flat(af::dilate(mask, af::constant(1, 15, 15, b8))));
    }
    return mask;
}

/// A row for each object. Points have an x and a y.
struct Objects {
    af::array areas;
    af::array centres;
    af::array topLefts;
    af::array bottomRights;
};

/// Each scatter measures all the objects at once. Sums of integers are exact, in any order.
Objects measure(const af::array& labels, int count) {
    const af::array pixels = af::where(labels).as(s64);
    const af::array owners = labels(pixels) - 1;
    const af::array points = af::join(1, pixels / labels.dims(0), pixels % labels.dims(0));
    const auto combine = [&](const af::array& values, af::binaryOp op, double start) {
        return kiln::scatter(af::constant(start, count, values.dims(1), s64), owners, values, op, 0);
    };
    const af::array areas = combine(af::constant(1, 1, s64), AF_BINARY_ADD, 0);
    return {areas, combine(points, AF_BINARY_ADD, 0).as(f64) / areas,
            combine(points, AF_BINARY_MIN, static_cast<double>(labels.elements())),
            combine(points, AF_BINARY_MAX, 0)};
}

void printTable(const Objects& objects) {
    const af::array sizes = objects.bottomRights - objects.topLefts + 1;
    const af::array table =
        af::join(1, objects.areas.as(f64), objects.centres, objects.topLefts.as(f64), sizes.as(f64));
    std::vector<double> cells(table.elements());
    table.T().host(cells.data());
    std::puts("object     area  centre x  centre y   left    top  width height");
    for (dim_t i = 0; i < table.dims(0); ++i) {
        const double* row = &cells[i * table.dims(1)];
        std::printf("%6lld %8.0f %9.1f %9.1f %6.0f %6.0f %6.0f %6.0f\n", i + 1, row[0], row[1], row[2],
                    row[3], row[4], row[5], row[6]);
    }
}

/// From 0 to 255, on a dark ground. Steps of the golden angle keep the hues of any few objects apart.
af::array coloured(const af::array& labels) {
    const af::array hue = 2.39996 * labels.as(f32) + 2 * af::Pi / 3 * af::range(af::dim4(1, 1, 3), 2);
    return 24 + (labels > 0) * (104 + 80 * af::cos(hue));
}

/// 1 where the objects' numbers are, if they are written at their centres.
af::array numerals(const af::array& centres, const af::dim4& size) {
    // A digit is 3 dots wide and 5 high: an octal figure for each row. A dot is 2 x 2 pixels.
    const int font[] = {075557, 026227, 071747, 071717, 055711, 074717, 074757, 071111, 075757, 075717};
    const af::dim4 dots(centres.dims(0), 10, 8 * std::ssize(std::to_string(centres.dims(0))));
    const af::array number = af::range(dots, 0, s32) + 1;
    const af::array down = af::range(dots, 1, s32);
    const af::array leftwards = af::range(dots, 2, s32);
    const af::array leading = number / af::pow(10, leftwards / 8).as(s32);
    const af::array glyph = af::moddims(af::array(10, font)(af::flat(leading % 10)), dots);
    const af::array bit = 3 * (4 - down / 2) + leftwards % 8 / 2;
    const af::array isInk = leading > 0 && leftwards % 8 < 6 && ((glyph >> bit) & 1);

    const af::array halfWidth = 4 * af::floor(af::log10(number + 0.5)) + 3;
    const af::array x = (centres.col(0) + halfWidth - leftwards).as(s64);
    const af::array y = (centres.col(1) + down - 4).as(s64);
    const af::array places = (x * size[0] + y)(isInk && x >= 0 && x < size[1] && y >= 0 && y < size[0]);
    const af::array blank = af::constant(0, size.elements());
    return af::moddims(kiln::scatter(blank, places, af::constant(1, 1), AF_BINARY_MAX, 0), size);
}

void countObjects(const Options& options) {
    const af::array picture = options.picture != nullptr ? readPicture(options.picture) : drawPicture();
    const af::array labels = af::regions(standsOut(picture), AF_CONNECTIVITY_8, s32);
    const int count = af::max<int>(labels);
    std::printf("%d object%s in %lld x %lld pixels\n", count, count == 1 ? "" : "s", labels.dims(1),
                labels.dims(0));

    af::array labelled = coloured(labels);
    if (count > 0) {
        const Objects objects = measure(labels, count);
        printTable(objects);
        constexpr int mostNumbered = 999;  // More would hide the picture.
        if (count <= mostNumbered)
            labelled = af::max(labelled, 255 * numerals(objects.centres, labels.dims()));
    }
    af::saveImageNative(options.out, labelled.as(u8));
}

}  // namespace

int main(int count, char** words) {
    try {
        const Options options = parse(count, words);
        if (options.wantsHelp) {
            std::puts(usage);
        } else {
            countObjects(options);
        }
        return 0;
    } catch (const std::exception& error) {
        std::fflush(stdout);
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
