#include "stress/catalogue.hpp"

#include <memory>

#include "library/signals.hpp"
#include "support/scratch_directory.hpp"

namespace kiln::test {
namespace {

using namespace af;

// These make further operands, and let an empty array through to the function under test.

array head(const array& in, dim_t count) {
    return in.isempty() || count == 0 ? array(0, in.type()) : flat(in)(seq(std::min(count, in.elements())));
}
array corner(const array& in) { return in.elements() < 9 ? in : in(seq(3), seq(3)); }
array narrowed(const array& in) { return in.isempty() ? in : in.cols(0, 2); }
array whole(const array& in) { return in.as(s32); }
array inColour(const array& a, const array& b) { return join(2, a, b, a + 1); }
/// A blob amid enough black for a descriptor's window.
array spot(const array& in) {
    return in.isempty() ? in : pad(corner(in), dim4(25, 25, 0, 0), dim4(25, 25, 0, 0), AF_PAD_ZERO);
}
array keys(const array& in, int axis) { return whole(head(in, in.dims(axis)) > 4); }
array backwards(dim_t count) { return flip(range(dim4(count), 0, s32), 0); }
array ascending(const array& in) { return accum(flat(in)); }
array scattered(const array& in, storage format) { return sparse(in * (in > 4), format); }

Tuple chained(const Tuple& left, const Tuple& right) { return {min(left[0], right[0]), left[1] + right[1]}; }

array number(double value) { return constant(value, 1, f64); }

Results partsOf(const array& matrix) {
    return {sparseGetValues(matrix), sparseGetRowIdx(matrix), sparseGetColIdx(matrix)};
}

Results partsOf(const features& points) { return {points.getX(), points.getY(), points.getScore()}; }

template <class Detector, class... Settings>
Results describedBy(Detector detect, const array& image, Settings... settings) {
    features points;
    array descriptors;
    detect(points, descriptors, image, settings...);
    return {points.getX(), points.getOrientation(), descriptors};
}

Results mapBetween(const array& from, const array& to, af_homography_type estimator) {
    array map;
    int inliers = 0;
    homography(map, inliers, from, to, from + to, 2 * to, estimator, 1, 8);
    return {map, number(inliers)};
}

Results locatedAmongAll(void (*find)(float*, unsigned*, const array&), const array& in) {
    float value = 0;
    unsigned position = 0;
    find(&value, &position, in);
    return {number(value), number(position)};
}

array inRounds(const array& a, const array& b) {
    array out = constant(0, a.dims());
    gfor(seq i, static_cast<double>(a.dims(1))) out(span, i) = a(span, i) * sum(b(span, i));
    return out;
}

array printed(const array& in) {
    const std::unique_ptr<const char, void (*)(const void*)> text(toString("in", in), freeHost);
    return array(static_cast<dim_t>(std::string_view(text.get()).size()),
                 reinterpret_cast<const unsigned char*>(text.get()));
}

Results throughAFile(const array& first, const array& second) {
    const ScratchDirectory directory;
    const std::string file = directory.path() / "arrays";
    saveArray("first", first, file.c_str());
    saveArray("second", second, file.c_str(), true);
    return {readArray(file.c_str(), 0U), readArray(file.c_str(), "second")};
}

array afterTwoReplays(array state, const array& input) {
    const Step step = capture({&state}, [&] { state = accum(state + input) - sum(state); });
    step();
    step();
    return state;
}

array fittedInChunks(const array& a, const array& b) {
    LeastSquares problem;
    problem.add(a, b);
    problem.merge(problem);
    problem.add(a, b);
    return problem.solve();
}

array solvedByLu(const array& a, const array& b) {
    array packed;
    array swaps;
    lu(packed, swaps, a);
    return solveLU(packed, swaps, b);
}

array gradient(const array& signal, const array& filter, convGradientType of) {
    return convolve2GradientNN(signal, signal, filter, signal, {1, 1}, {1, 1}, {1, 1}, of);
}

/// Calls a C function that writes into an array which exists.
template <class Function, class... Arguments>
void into(const array& target, Function function, Arguments... arguments) {
    af_array handle = target.get();
    check(function(&handle, arguments...));
}

void addProduct(const array& target, const array& lhs, const array& rhs) {
    const float one = 1;
    into(target, af_gemm, AF_MAT_NONE, AF_MAT_NONE, &one, lhs.get(), rhs.get(), &one);
}

void writeHead(array& target) {
    const std::array values{-1.0F, -2.0F, -3.0F};
    target.write(values.data(), sizeof values);
}

/// Any backend's memory can be written through a second array that wraps it.
void fillThroughPointer(array& target) {
    auto* const elements = target.device<float>();
    {
        array alias(target.dims(), elements, afDevice);
        writeHead(alias);
    }
    target.unlock();
}

void whileLocked(array& target, void (*write)(array&)) {
    target.device<void>();
    const std::unique_ptr<const array, void (*)(const array*)> lock(&target,
                                                                    [](const array* in) { in->unlock(); });
    write(target);
}

#define CALL(text, ...)                                                                                   \
    Call {                                                                                                \
        text, []([[maybe_unused]] array& a, [[maybe_unused]] const array& b, [[maybe_unused]] int axis) { \
            __VA_ARGS__;                                                                                  \
        }                                                                                                 \
    }
/// Expressions, whose values are the results.
#define GIVES(...) CALL(#__VA_ARGS__, return Results{__VA_ARGS__})
/// A statement that sets this many of `out`.
#define SETS(count, ...) CALL(#__VA_ARGS__, Results out(count); __VA_ARGS__; return out)
#define WRITES(...) SETS(0, __VA_ARGS__)

const Family elementwise{
    "elementwise",
    {
        GIVES(a + b, a - b, a* b, a / b, a % b, -a, 2 - a, a / 2),
        GIVES(a == b, a != b, a<b, a <= b, a> b, a >= b, a&& b, a || b, !a),
        GIVES(whole(a) & whole(b), whole(a) | whole(b), whole(a) ^ whole(b), whole(a) << whole(b),
              whole(a) >> whole(b), ~whole(a)),
        GIVES(min(a, b), max(a, b), mod(a, b), rem(a, b), atan2(a, b), hypot(a, b), pow(a, 1 / b),
              root(a, b)),
        GIVES(clamp(a, b, b + 2), clamp(a, 2.0, 5.0), select(a > b, a, b), select(a > 4, 0.0, b)),
        GIVES(complex(a), conjg(complex(a, b)), real(a), imag(complex(a, b)), arg(complex(a, b))),
        GIVES(iszero(a), isInf(a), isNaN(a), abs(a), sign(a), round(a), trunc(a), floor(a), ceil(a)),
        GIVES(sqrt(a), rsqrt(a), cbrt(a), pow2(a), exp(a), expm1(a), log(a), log1p(a), log2(a), log10(a)),
        GIVES(sigmoid(a), erf(a), erfc(a), factorial(a), tgamma(a), lgamma(a)),
        GIVES(sin(a), cos(a), tan(a), asin(1 / a), acos(1 / a), atan(a)),
        GIVES(sinh(a), cosh(a), tanh(a), asinh(a), acosh(a), atanh(1 / a)),
        GIVES(a.as(u8), a.as(f16), a.as(bf16), a.as(c64)),
        GIVES(inRounds(a, b)),
        GIVES(batchFunc(a, head(b, a.dims(0)), larger)),
    }};

const Family rearranging{
    "rearranging",
    {
        GIVES(a.copy()),
        GIVES(flat(a), moddims(a, 1, a.elements())),
        GIVES(a.T(), complex(a, b).H()),
        GIVES(tile(a, 2, 1, 3)),
        GIVES(reorder(a, 2, 0, 1)),
        GIVES(shift(a, 1, -2)),
        GIVES(flip(a, axis)),
        GIVES(join(axis, a, b, a)),
        GIVES(pad(a, {1, 2, 0, 0}, {2, 0, 0, 0}, AF_PAD_ZERO)),
        GIVES(pad(a, {1, 2, 0, 0}, {2, 0, 0, 0}, AF_PAD_SYM)),
        GIVES(diag(a, 1)),
        GIVES(diag(narrowed(a), -1, false)),
        GIVES(lower(a), upper(a, true)),
        GIVES(constant(2, a.dims()), identity(a.dims()), range(a.dims(), 1), iota(a.dims())),
    }};

const Family indexing{"indexing",
                      {
                          GIVES(a(seq(1, end, 2), span)),
                          GIVES(a(span), a(end)),
                          GIVES(a(b > 4)),
                          GIVES(a(head(b, a.dims(0)) > 4, span)),
                          GIVES(a(whole(b))),
                          GIVES(a(head(b, 4), head(b, 3))),
                          GIVES(lookup(a, head(b, 4), axis)),
                          GIVES(where(a > b)),
                          GIVES(where(a)),
                          GIVES(scatter(a, head(b, a.dims(axis)), b, AF_BINARY_ADD, axis)),
                          GIVES(scatter(a, head(b, a.dims(axis)), b, AF_BINARY_MAX, axis)),
                          GIVES(searchSorted(ascending(a), b * 5)),
                      }};

const Family reductions{
    "reductions",
    {
        GIVES(sum(a, axis), min(a, axis), max(a, axis), product(min(a, 1.0) + (a > 8), axis)),
        GIVES(count(a > b, axis), allTrue(a > 1, axis), anyTrue(a > b, axis), sum(a, axis, 0)),
        GIVES(sum<array>(a), min<array>(a), max<array>(a), count<array>(a)),
        GIVES(number(sum<double>(a)), number(max<double>(a)), number(a.nonzeros())),
        GIVES(a - max(a, axis)),
        SETS(2, min(out[0], out[1], a, axis)),
        SETS(2, max(out[0], out[1], a, axis)),
        SETS(2, max(out[0], out[1], a, min(b, axis).as(u32), axis)),
        GIVES(locatedAmongAll(min<float>, a)),
        GIVES(locatedAmongAll(max<float>, a)),
        GIVES(reduce(a, larger, axis)),
        GIVES(reduce(Tuple{a, b}, chained, axis)),
    }};

const Family scans{"scans",
                   {
                       GIVES(accum(a, axis)),
                       GIVES(af::scan(a, axis, AF_BINARY_MAX, false)),
                       GIVES(scanByKey(whole(b > 4), a, axis)),
                       GIVES(diff1(a, axis), diff2(a, axis)),
                       GIVES(kiln::scan(Tuple{a, b}, chained, axis)),
                   }};

const Family byKey{"byKey",
                   {
                       SETS(2, sumByKey(out[0], out[1], keys(b, axis), a, axis)),
                       SETS(2, productByKey(out[0], out[1], keys(b, axis), a > 1, axis)),
                       SETS(2, minByKey(out[0], out[1], keys(b, axis), a, axis)),
                       SETS(2, maxByKey(out[0], out[1], keys(b, axis), a, axis)),
                       SETS(2, countByKey(out[0], out[1], keys(b, axis), a, axis)),
                       SETS(2, allTrueByKey(out[0], out[1], keys(b, axis), a > 1, axis)),
                       SETS(2, anyTrueByKey(out[0], out[1], keys(b, axis), a > 7, axis)),
                       SETS(2, kiln::reduceByKey(out[0], out[1], keys(b, axis), a, larger, axis)),
                       SETS(2, groupBy(out[0], out[1], head(b, b.dims(axis)), a, KILN_GROUP_MEAN, axis)),
                   }};

const Family sorting{"sorting",
                     {
                         GIVES(sort(a, axis)),
                         GIVES(sort(flat(a), 0, false)),
                         SETS(2, sort(out[0], out[1], a, axis)),
                         SETS(2, sort(out[0], out[1], a, b, axis)),
                         SETS(2, topk(out[0], out[1], a, 2)),
                         SETS(2, topk(out[0], out[1], flat(a), 3, 0, AF_TOPK_MIN)),
                         GIVES(setUnique(flat(a))),
                         GIVES(setUnion(flat(a), flat(b + 3))),
                         GIVES(setIntersect(flat(a), flat(b + 3))),
                     }};

const Family statistics{"statistics",
                        {
                            GIVES(mean(a, axis), mean(a, b, axis)),
                            GIVES(var(a, AF_VARIANCE_POPULATION, axis), var(a, b, axis)),
                            GIVES(stdev(a, AF_VARIANCE_POPULATION, axis)),
                            SETS(2, meanvar(out[0], out[1], a, b, AF_VARIANCE_SAMPLE, axis)),
                            GIVES(median(a, axis)),
                            GIVES(cov(a, b, AF_VARIANCE_SAMPLE)),
                            GIVES(number(mean<double>(a))),
                            GIVES(number(mean<double>(a, b))),
                            GIVES(number(var<double>(a, AF_VARIANCE_SAMPLE))),
                            GIVES(number(stdev<double>(a, AF_VARIANCE_SAMPLE))),
                            GIVES(number(median<double>(a))),
                            GIVES(number(corrcoef<double>(a, b))),
                        }};

const Family products{"products",
                      {
                          GIVES(matmul(a, b)),
                          GIVES(matmulNT(a, b)),
                          GIVES(matmulTN(a, a)),
                          GIVES(matmul(a, b, narrowed(a))),
                          GIVES(matmul((a > 4).as(s8), (b > 4).as(s8))),
                          GIVES(dot(flat(a), flat(b))),
                          GIVES(number(dot<double>(flat(a), flat(b)))),
                          GIVES(einsum("ij,jk->ik", a, b)),
                          GIVES(einsum("ij,ji", a, b)),
                          GIVES(einsum("ii->i", a)),
                          GIVES(linear(a, b, head(b, a.dims(0)), KILN_ACTIVATION_RELU)),
                          GIVES(linear(a.as(bf16), b.as(bf16))),
                      }};

const Family factorizations{"factorizations",
                            {
                                SETS(3, lu(out[0], out[1], out[2], a)),
                                SETS(3, qr(out[0], out[1], out[2], a)),
                                SETS(2, qr(out[0], out[1], a)),
                                SETS(2, thinQr(out[0], out[1], narrowed(a))),
                                SETS(2, out[1] = number(cholesky(out[0], a))),
                                SETS(2, out[1] = number(cholesky(out[0], -a))),
                                SETS(3, svd(out[0], out[1], out[2], a)),
                                SETS(3, thinSvd(out[0], out[1], out[2], narrowed(a))),
                                GIVES(singularValues(a)),
                                SETS(2, eigh(out[0], out[1], a)),
                                SETS(2, eig(out[0], out[1], a)),
                            }};

const Family systems{"systems",
                     {
                         GIVES(solve(a, b)),
                         GIVES(solve(a, b, AF_MAT_LOWER)),
                         GIVES(solve(narrowed(a), b)),
                         GIVES(solve(narrowed(a).T(), head(b, 3))),
                         GIVES(solvedByLu(a, b)),
                         SETS(3, lstsq(out[0], out[1], out[2], tile(narrowed(a), 1, 2), b)),
                         GIVES(fittedInChunks(narrowed(a), b)),
                         GIVES(inverse(a)),
                         GIVES(pinverse(narrowed(a))),
                         GIVES(number(rank(a))),
                         GIVES(number(det<double>(a))),
                         GIVES(number(norm(a)), number(norm(a, AF_NORM_MATRIX_1))),
                         GIVES(number(norm(a, AF_NORM_MATRIX_2))),
                     }};

const Family transforms{"transforms",
                        {
                            GIVES(fft(a), ifft(a, 8)),
                            GIVES(fft2(complex(a, b)), ifft2(a)),
                            GIVES(fft3(join(2, a, b)), ifft3(join(2, a, b))),
                            GIVES(dft(a), idft(a)),
                            GIVES(fftR2C<1>(a), fftR2C<2>(a)),
                            GIVES(fftC2R<1>(complex(a, b)), fftC2R<2>(complex(a, b), true)),
                            GIVES(fftConvolve1(a, head(b, 3))),
                            GIVES(fftConvolve2(a, corner(b), AF_CONV_EXPAND)),
                            GIVES(fftConvolve3(join(2, a, b), join(2, corner(a), corner(b)))),
                        },
                        true};

const Family filters{"filters",
                     {
                         GIVES(convolve1(a, head(b, 3))),
                         GIVES(convolve2(a, corner(b), AF_CONV_EXPAND)),
                         GIVES(convolve3(join(2, a, b), join(2, corner(a), corner(b)))),
                         GIVES(convolve(head(b, 3), head(b, 2), a)),
                         GIVES(convolve2NN(a, corner(b), {1, 1}, {1, 1}, {1, 1})),
                         GIVES(gradient(a, corner(b), AF_CONV_GRADIENT_DATA)),
                         GIVES(gradient(a, corner(b), AF_CONV_GRADIENT_FILTER)),
                         GIVES(gradient(a, corner(b), AF_CONV_GRADIENT_BIAS)),
                         GIVES(fir(head(b, 3), a)),
                         GIVES(iir(head(b, 2), head(b, 3), a)),
                         GIVES(medfilt1(a), medfilt2(a, 3, 3, AF_PAD_SYM)),
                         GIVES(approx1(a, b / 2)),
                         GIVES(approx1(a, b / 2, axis, 0, 1, AF_INTERP_CUBIC_SPLINE)),
                         GIVES(approx2(a, a / 2, b / 2)),
                     }};

const Family imageFilters{"imageFilters",
                          {
                              GIVES(dilate(a, corner(b) > 4), erode(a, b > 4), minfilt(a, 7, 5), maxfilt(a)),
                              GIVES(dilate3(inColour(a, b), inColour(corner(b), corner(b)) > 4)),
                              GIVES(sobel(a)),
                              SETS(2, grad(out[0], out[1], a)),
                              GIVES(histogram(a, 5), histEqual(a, head(b, 9))),
                              GIVES(rgb2gray(inColour(a, b)), gray2rgb(a, 1, 2, 3)),
                              GIVES(hsv2rgb(rgb2hsv(inColour(a, b))), ycbcr2rgb(rgb2ycbcr(inColour(a, b)))),
                              GIVES(bilateral(a, 1, 4)),
                              GIVES(meanShift(a, 1, 4, 1)),
                              GIVES(canny(a, AF_CANNY_THRESHOLD_AUTO_OTSU, 0.5, 1)),
                              GIVES(anisotropicDiffusion(a, 0.125, 1, 2)),
                              GIVES(dog(a, 2, 1)),
                              GIVES(sat(a), moments(a)),
                          }};

const Family deconvolutions{
    "deconvolutions",
    {
        GIVES(inverseDeconv(a, corner(b), 1, AF_INVERSE_DECONV_TIKHONOV)),
        GIVES(iterativeDeconv(a, corner(b), 2, 1e-8F, AF_ITERATIVE_DECONV_LANDWEBER)),
        GIVES(iterativeDeconv(a, corner(b), 1, 1, AF_ITERATIVE_DECONV_RICHARDSONLUCY)),
    },
    true};

const Family geometry{
    "geometry",
    {
        GIVES(resize(a, 9, 4, AF_INTERP_BILINEAR), rotate(a, 0.5, false, AF_INTERP_BICUBIC)),
        GIVES(translate(a, 1, -1), scale(a, 2, 2), skew(a, 0.25, 0.125)),
        GIVES(transform(a, corner(b), 0, 0, AF_INTERP_BILINEAR, false),
              transformCoordinates(corner(b), 2, 3)),
        GIVES(wrap(unwrap(a, 3, 3, 2, 2), a.dims(0), a.dims(1), 3, 3, 2, 2)),
    }};

const Family vision{"vision",
                    {
                        GIVES(regions(a > 6)),
                        GIVES(confidenceCC(a, head(b, 1) > 0, head(b, 1) > 0, 1, 1, 0, 1)),
                        GIVES(matchTemplate(a, corner(b))),
                        SETS(2, nearestNeighbour(out[0], out[1], a, b, 0, 2)),
                        SETS(2, hammingMatcher(out[0], out[1], a.as(u32), b.as(u32))),
                        GIVES(partsOf(fast(a, 1))),
                        GIVES(partsOf(harris(a, 9, 0, 0.5))),
                        GIVES(partsOf(susan(a, 2, 1, 9, 1, 2))),
                        GIVES(describedBy(orb, spot(a), 1.F, 2U, 1.5F, 1U, true)),
                        GIVES(describedBy(sift, spot(a), 1U, 1e-3F, 1e3F, 1.F, false, 1.F, 1.F)),
                        GIVES(mapBetween(head(a, 9), head(b, 9), AF_HOMOGRAPHY_LMEDS)),
                    }};

const Family sparseMatrices{
    "sparse",
    {
        GIVES(partsOf(sparse(a))),
        GIVES(partsOf(scattered(a, AF_STORAGE_COO))),
        GIVES(partsOf(sparseConvertTo(scattered(a, AF_STORAGE_CSR), AF_STORAGE_CSC))),
        GIVES(dense(sparse(9, 9, flat(a), whole(flat(a)) % 9, whole(flat(b)) % 9, AF_STORAGE_COO))),
        GIVES(dense(scattered(a, AF_STORAGE_CSC).T().as(f64).copy())),
        GIVES(matmul(scattered(a, AF_STORAGE_CSR), b)),
        GIVES(matmul(b, scattered(a, AF_STORAGE_COO))),
        GIVES(dense(scattered(a, AF_STORAGE_CSR) + scattered(b, AF_STORAGE_CSR))),
        GIVES(dense(scattered(a, AF_STORAGE_CSR) * scattered(b, AF_STORAGE_COO))),
        GIVES(scattered(a, AF_STORAGE_CSR) - b, dense(scattered(a, AF_STORAGE_CSR) / b)),
    }};

const Family transfers{"transfers",
                       {
                           GIVES(number(a.scalar<float>())),
                           GIVES(to(to(a, oracle), getActiveBackend())),
                           GIVES(printed(corner(a))),
                           GIVES(throughAFile(a, b)),
                           GIVES(afterTwoReplays(a, b)),
                       }};

const Family assignments{"assignments",
                         {
                             WRITES(a(0, 0) = -7),
                             WRITES(a(span) = flat(b)),
                             WRITES(a.col(1).row(2) = -7),
                             WRITES(a.cols(0, 1) = a.cols(1, 2)),
                             WRITES(a(seq(1, end), span) += b(seq(0, end - 1), span)),
                             WRITES(a(span, span) = a.T()),
                             WRITES(a(b > 4) = -7),
                             WRITES(a(b > 4) *= 2),
                             WRITES(a(b > 4) = 0 - b(b > 4)),
                             WRITES(a(backwards(a.dims(0)), span) = b),
                             WRITES(a(span, backwards(a.dims(1))) -= b),
                             WRITES(a += b),
                             WRITES(a = -7),
                             WRITES(copy(a, b, seq(end, 0, -1))),
                             WRITES(replace(a, a > b, b)),
                             WRITES(replace(a, b > 4, -7.0)),
                             WRITES(writeHead(a)),
                             WRITES(fillThroughPointer(a)),
                         }};

const Family inPlace{"inPlace",
                     {
                         WRITES(transposeInPlace(a)),
                         WRITES(addProduct(a, b, b)),
                         WRITES(addProduct(a, a, b)),
                         WRITES(into(a, af_approx1_v2, a.get(), (b / 2).get(), AF_INTERP_LINEAR, 0.0F)),
                         SETS(1, luInPlace(out[0], a)),
                         SETS(1, luInPlace(out[0], a, false)),
                         SETS(1, qrInPlace(out[0], a)),
                         WRITES(choleskyInPlace(a)),
                         WRITES(whileLocked(a, [](array& in) { transposeInPlace(in); })),
                         WRITES(whileLocked(a, [](array& in) { choleskyInPlace(in, false); })),
                         WRITES(whileLocked(a, [](array& in) { in(span, span) += in.T(); })),
                     }};

const Family transformsInPlace{"transformsInPlace",
                               {
                                   WRITES(fftInPlace(a)),
                                   WRITES(fft2InPlace(a)),
                                   WRITES(ifft2InPlace(a)),
                                   WRITES(whileLocked(a, [](array& in) { ifftInPlace(in); })),
                               },
                               true,
                               c32};

}  // namespace

std::vector<const Family*> everyFamilyOfWrites() { return {&assignments, &inPlace, &transformsInPlace}; }

std::vector<const Family*> everyFamily() {
    std::vector families = everyFamilyOfWrites();
    families.insert(families.end(),
                    {&elementwise, &rearranging, &indexing, &reductions, &scans, &byKey, &sorting,
                     &statistics, &products, &factorizations, &systems, &transforms, &filters, &imageFilters,
                     &deconvolutions, &geometry, &vision, &sparseMatrices, &transfers});
    return families;
}

void FamilyTest::SetUp() {
    BackendTestOver::SetUp();
    if (IsSkipped() || HasFailure() || !subject()->needsFft) return;
    KILN_NEEDS_FFT();
}

}  // namespace kiln::test
