// The regions and edges of af/image.h
#include "api/cpp/call.hpp"
#include "ops/rearrange.hpp"

using namespace kiln;
using namespace kiln::api;

namespace {

Array columnOf(const Array& seeds, int column) {
    if (seeds.dims() != Dims(seeds.dims()[0], 2) || seeds.isEmpty())
        fail(Status::argument, "seeds is ", seeds.dims(),
             ", but must have a row for each seed, and 2 columns");
    return ops::slices(seeds, 1, column, 1);
}

Array columnOf(const unsigned* seeds, size_t count, const char* name) {
    return ops::fromHost(Type::u32, Dims(static_cast<core::Index>(count)), listOf(seeds, count, name).data());
}

}  // namespace

namespace af {

array regions(const array& in, connectivity neighbours, dtype type) {
    return MAKE(af_regions, in, neighbours, type);
}

array confidenceCC(const array& in, const array& seedx, const array& seedy, unsigned radius,
                   unsigned multiplier, int iter, double segmentedValue) {
    return MAKE(af_confidence_cc, in, seedx, seedy, radius, multiplier, iter, segmentedValue);
}

array confidenceCC(const array& in, const array& seeds, unsigned radius, unsigned multiplier, int iter,
                   double segmentedValue) {
    return confidenceCC(in, COMPUTE(columnOf(valueOf(seeds), 0)), COMPUTE(columnOf(valueOf(seeds), 1)),
                        radius, multiplier, iter, segmentedValue);
}

array confidenceCC(const array& in, size_t num_seeds, const unsigned* seedx, const unsigned* seedy,
                   unsigned radius, unsigned multiplier, int iter, double segmentedValue) {
    return confidenceCC(in, COMPUTE(columnOf(seedx, num_seeds, "seedx")),
                        COMPUTE(columnOf(seedy, num_seeds, "seedy")), radius, multiplier, iter,
                        segmentedValue);
}

array canny(const array& in, cannyThreshold thresholdType, float lowThresholdRatio, float highThresholdRatio,
            unsigned sobelWindow, bool isFast) {
    return MAKE(af_canny, in, thresholdType, lowThresholdRatio, highThresholdRatio, sobelWindow, isFast);
}

}  // namespace af
