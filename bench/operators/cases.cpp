// Scans and reductions by users' operators. On a GPU the scans race CUB's, in the faster of two layouts.
#include "contest.hpp"
#include "cub_scans.hpp"
#include "suite.hpp"

namespace kiln::bench {
namespace {

constexpr double batchSeconds = 10e-3;

struct Subject {
    const char* name;
    std::optional<PairOperator> which;
    Tuple (*inputs)(dim_t length);
    Tuple (*combine)(const Tuple&, const Tuple&);
};

Tuple peak(const Tuple& a, const Tuple& b) { return {af::select(af::abs(b[0]) > af::abs(a[0]), b[0], a[0])}; }
Tuple fill(const Tuple& a, const Tuple& b) { return {af::select(af::iszero(b[0]), a[0], b[0])}; }

template <af::dtype type>
Tuple withGaps(dim_t length) {
    return {stored((af::randu(length, u32) % 4).as(type))};
}

constexpr Subject subjects[] = {
    {"peak", {}, [](dim_t n) { return Tuple{gaussian(n)}; }, peak},
    {"peak_f64", {}, [](dim_t n) { return Tuple{gaussian(n, f64)}; }, peak},
    {"fill_u8", {}, withGaps<u8>, fill},
    {"fill_u16", {}, withGaps<u16>, fill},
    {"fill_u32", {}, withGaps<u32>, fill},
    {"fill_u64", {}, withGaps<u64>, fill},
    {"recurrence", PairOperator::recurrence,
     [](dim_t n) {
         return Tuple{stored(af::randu(n)), gaussian(n)};
     },
     [](const Tuple& a, const Tuple& b) {
         return Tuple{a[0] * b[0], b[0] * a[1] + b[1]};
     }},
    {"argmax", PairOperator::argmax,
     [](dim_t n) {
         return Tuple{stored(af::randu(n, s32)), stored(af::range(af::dim4(n), 0, s32))};
     },
     [](const Tuple& a, const Tuple& b) {
         const af::array isLater = b[0] > a[0];
         return Tuple{af::select(isLater, b[0], a[0]), af::select(isLater, b[1], a[1])};
     }},
    {"wide_sum", PairOperator::wideSum,
     [](dim_t n) {
         return Tuple{stored(af::randu(n, u64)), stored(af::randu(n, u64))};
     },
     [](const Tuple& a, const Tuple& b) {
         const af::array low = a[0] + b[0];
         return Tuple{low, a[1] + b[1] + (low < a[0])};
     }},
};

Sampler samplerOf(const Call& call) {
    call();
    return batchesOf(call, batchSeconds);
}

#ifdef KILN_CUDA
Measurement againstCub(const Subject& subject, const Tuple& in, const Sampler& kiln) {
    Tuple out;
    for (const af::array& member : in) out.emplace_back(member.dims(), member.type());
    const Call zipped = subject.which ? zippedScan(*subject.which, in, out) : singleScan(in[0], out[0]);
    const auto disagreement = [&](const Results& found) {
        return relativeDistance(found[0].as(f64), out[0].as(f64)) +
               relativeDistance(found.back().as(f64), out.back().as(f64));
    };
    checkAgreement({[&] { return scan(in, subject.combine); }, disagreement}, zipped);
    if (!subject.which) return measure({.fewestSamples = 9}, kiln, samplerOf(zipped));

    const af::array pairs = stored(af::join(0, in[0].T(), in[1].T()));
    const af::array results(pairs.dims(), pairs.type());
    const Sampler layouts[] = {samplerOf(zipped), samplerOf(packedScan(*subject.which, pairs, results))};
    return measure({.fewestSamples = 9}, kiln,
                   layouts[measure({}, layouts[0], layouts[1]).ratio > 1 ? 1 : 0]);
}
#endif

Measurement measureScan([[maybe_unused]] const Platform& platform, const Subject& subject, const Tuple& in) {
    const Sampler kiln = samplerOf([&] { scan(in, subject.combine); });
#ifdef KILN_CUDA
    if (!platform.isCpu()) return againstCub(subject, in, kiln);
#endif
    return measure({}, kiln);
}

}  // namespace

std::vector<Case> operatorCases(const Platform& platform) {
    const dim_t n = platform.isCpu() ? 1 << 24 : 1 << 27;
    std::vector<Case> cases;
    const auto add = [&](const std::string& name, const Subject& subject, dim_t length, double passes,
                         const std::function<Measurement(const Tuple&)>& run) {
        cases.push_back({withShape(name + subject.name, length), [=, &subject] {
                             const Tuple in = subject.inputs(length);
                             Measurement measured = run(in);
                             measured.bytes = passes * bytesOf(in);
                             return measured;
                         }});
    };
    for (const Subject& subject : subjects) {
        for (const dim_t length : {n / 16, n})
            add("scan_", subject, length, 2,
                [&](const Tuple& in) { return measureScan(platform, subject, in); });
        add("reduce_", subject, n, 1,
            [&](const Tuple& in) { return measure({}, samplerOf([&] { reduce(in, subject.combine); })); });
        add("by_key_100_", subject, n, 1, [&](const Tuple& in) {
            const af::array keys = stored(af::range(in[0].dims(), 0, s32) / 100);
            af::array runKeys;
            Tuple results;
            return measure({}, samplerOf([&] { reduceByKey(runKeys, results, keys, in, subject.combine); }));
        });
    }
    return cases;
}

}  // namespace kiln::bench
