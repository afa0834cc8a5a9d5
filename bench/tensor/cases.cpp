// Products for tensor cores. Their peer is PyTorch, so against_pytorch.py runs these and times that in turn.
#include "suite.hpp"

namespace kiln::bench {
namespace {

struct Subject {
    const char* name;
    af::dtype type;
    bool isLayer = false;
    dim_t order = 8192;
    af::matProp formA = AF_MAT_TRANS;
};

/// Both operands run along the inner axis, as those of PyTorch's layers do.
Measurement measureCase(const Subject& subject) {
    const af::array a = stored(af::randn(square(subject.order)).as(subject.type));
    const af::array b = stored(af::randn(square(subject.order)).as(subject.type));
    const af::array bias = subject.isLayer ? stored(af::randn(subject.order).as(subject.type)) : af::array();
    const kiln_activation activation = subject.isLayer ? KILN_ACTIVATION_RELU : KILN_ACTIVATION_NONE;
    LinearOptions options{.formA = subject.formA};
    if (subject.type == f8e4m3) options.scaleA = options.scaleB = stored(af::constant(0.5, 1));
    const auto call = [&] { return only(linear(a, b, bias, activation, options)); };

    const af::seq some(0, 63);
    af::array expected =
        af::matmul(a.as(f32), b(af::span, some).as(f32), subject.formA) * (subject.type == f8e4m3 ? 0.25 : 1);
    if (subject.isLayer) expected = af::max(expected + bias, 0.0);
    if (!(relativeDistance(call()[0](af::span, some).as(f32), expected) < 4e-3))
        throw std::runtime_error("the result differs from that in f32");
    // Long enough for the clock to settle under the power limit.
    return measure({.fewestSeconds = 0.5}, batchesOf(evaluating(call), 50e-3));
}

}  // namespace

std::vector<Case> tensorCases(const Platform& platform) {
    if (platform.isCpu()) return {};
    const Subject subjects[] = {{"f16", f16},
                                {"bf16", bf16},
                                {"fp8", f8e4m3},
                                {"layer", f16, true},
                                {"odd_f16", f16, false, 8191},
                                {"odd_fp8", f8e4m3, false, 8191},
                                {"untransposed_fp8", f8e4m3, false, 8192, AF_MAT_NONE}};
    std::vector<Case> cases;
    for (const Subject& subject : subjects)
        cases.push_back({withShape(subject.name, subject.order), [=] { return measureCase(subject); }});
    return cases;
}

}  // namespace kiln::bench
