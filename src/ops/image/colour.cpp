#include "ops/image/colour.hpp"

#include <tuple>

#include "ops/image/pixels.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

using Channels = std::array<Array, 3>;

/// Eight-bit video leaves room above and below its signals.
constexpr double lumaBlack = 16;
constexpr double lumaRange = 219;
constexpr double chromaZero = 128;
constexpr double chromaRange = 224;

void checkChannels(const Array& in, Index count) {
    checkReal(in, "in");
    if (!in.isEmpty() && in.dims()[2] != count) {
        fail(Status::argument, "in is ", in.dims(), ", but must have ", count,
             count == 1 ? " channel" : " channels", " along axis 2");
    }
}

Channels channelsOf(const Array& in) {
    const auto channel = [&](Index number) { return inWorkingType(slices(in, 2, number, 1)); };
    return {channel(0), channel(1), channel(2)};
}

/// Integers are refused, since they would not run from 0 to 1.
Array converted(const Array& in, const auto& convert) {
    checkChannels(in, 3);
    if (in.isEmpty()) return Array::empty(in.type());
    checkRealFloating(in.type(), "in");
    return join(2, std::apply(convert, channelsOf(in)));
}

Array weighted(const Channels& channels, const PerChannel& weights) {
    return channels[0] * weights[0] + channels[1] * weights[1] + channels[2] * weights[2];
}

}  // namespace

Array rgbToGray(const Array& in, const PerChannel& weights) {
    checkChannels(in, 3);
    return in.isEmpty() ? Array::empty(in.type()) : weighted(channelsOf(in), weights);
}

Array grayToRgb(const Array& in, const PerChannel& factors) {
    checkChannels(in, 1);
    if (in.isEmpty()) return Array::empty(in.type());
    if (factors == PerChannel{1, 1, 1}) return tile(in, Dims(1, 1, 3));

    const Array gray = tile(inWorkingType(in), Dims(1, 1, 3));
    const Array channel = stretch(coordinates(*in.device(), gray.dims(), 2), gray.dims());
    return gray *
           replaced(replaced(filledLike(gray, factors[2]), channel < 2, factors[1]), !channel, factors[0]);
}

Array rgbToHsv(const Array& in) {
    return converted(in, [](const Array& red, const Array& green, const Array& blue) {
        const Array value = binary(Op::max, binary(Op::max, red, green), blue);
        const Array chroma = value - binary(Op::min, binary(Op::min, red, green), blue);
        // In sixths of a turn, times the chroma.
        const Array nearRed = replaced(6 * chroma, blue <= green, 0) + (green - blue);
        const Array turned = select(blue >= value, 4 * chroma + (red - green),
                                    select(green >= value, 2 * chroma + (blue - red), nearRed));
        return Channels{replaced(turned / (6 * chroma), !chroma, 0), replaced(chroma / value, !value, 0),
                        value};
    });
}

Array hsvToRgb(const Array& in) {
    return converted(in, [](const Array& hue, const Array& saturation, const Array& value) {
        const Array sixths = 6 * (hue - unary(Op::floor, hue));
        const Array chroma = value * saturation;
        const auto distanceTo = [&](int sixth) { return unary(Op::abs, sixths - sixth); };
        const auto lacking = [&](const Array& share) { return value - chroma * clamped(share, 0, 1); };
        return Channels{lacking(2 - distanceTo(3)), lacking(distanceTo(2) - 1), lacking(distanceTo(4) - 1)};
    });
}

Array rgbToYCbCr(const Array& in, const PerChannel& luma) {
    return converted(in, [&](const Array& red, const Array& green, const Array& blue) {
        const Array y = weighted({red, green, blue}, luma);
        return Channels{y * lumaRange + lumaBlack,
                        (blue - y) * (chromaRange / 2 / (1 - luma[2])) + chromaZero,
                        (red - y) * (chromaRange / 2 / (1 - luma[0])) + chromaZero};
    });
}

Array yCbCrToRgb(const Array& in, const PerChannel& luma) {
    return converted(in, [&](const Array& coded, const Array& cb, const Array& cr) {
        const Array y = (coded - lumaBlack) * (1 / lumaRange);
        const Array moreBlue = (cb - chromaZero) * (2 * (1 - luma[2]) / chromaRange);
        const Array moreRed = (cr - chromaZero) * (2 * (1 - luma[0]) / chromaRange);
        return Channels{y + moreRed, y - (moreRed * (luma[0] / luma[1]) + moreBlue * (luma[2] / luma[1])),
                        y + moreBlue};
    });
}

}  // namespace kiln::ops
