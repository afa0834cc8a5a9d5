// BLAS, LAPACK and FFTW. LAPACKE's `_work` forms neither allocate nor search for NaNs.
#include <cblas.h>
#include <lapacke.h>
#include <sched.h>
#ifdef KILN_FFTW
#include <fftw3.h>
#endif

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <string>

#include "peer.hpp"

namespace kiln::bench {
namespace {

constexpr int layout = LAPACK_COL_MAJOR;

void check(lapack_int info) {
    if (info != 0) throw std::runtime_error("the peer's LAPACK call gave an info of " + std::to_string(info));
}

char letterOf(Triangle triangle) { return triangle == Triangle::upper ? 'U' : 'L'; }

double bestSecondsOf(const Call& call) {
    return std::min({secondsOf(call), secondsOf(call), secondsOf(call)});
}

struct CsrLoops {
    int order;
    const float* values;
    const int* offsets;
    const int* columns;

    void multiply(float* y, const float* x) const {
        for (int row = 0; row < order; ++row) {
            float sum = 0;
            for (int i = offsets[row]; i < offsets[row + 1]; ++i) sum += values[i] * x[columns[i]];
            y[row] = sum;
        }
    }

    void multiplyTransposed(float* y, const float* x) const {
        std::fill_n(y, order, 0.0F);
        for (int row = 0; row < order; ++row) {
            const float factor = x[row];
            for (int i = offsets[row]; i < offsets[row + 1]; ++i) y[columns[i]] += values[i] * factor;
        }
    }
};

#ifdef KILN_FFTW
int usableCores() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}
#endif

class CpuPeer final : public Peer {
public:
    af::array triangleOf(const af::array& in, Triangle triangle) override {
        const Extents size(in);
        const int n = size.columns;
        af::array out(n, n);
        append([=, to = memoryOf(out), from = memoryOf(in)] {
            const char other = triangle == Triangle::upper ? 'L' : 'U';
            check(LAPACKE_slaset_work(layout, other, n, n, 0, 0, to, n));
            check(LAPACKE_slacpy_work(layout, letterOf(triangle), n, n, from, size.rows, to, n));
        });
        return out;
    }

    void scale(const af::array& x, float factor) override {
        const int floats = 2 * static_cast<int>(x.elements());
        append([=, data = memoryOf(x)] { cblas_sscal(floats, factor, data, 1); });
    }

    void scaleColumns(const af::array& a, const af::array& factors) override {
        append([size = Extents(a), data = memoryOf(a), by = memoryOf(factors)] {
            for (int j = 0; j < size.columns; ++j) cblas_sscal(size.rows, by[j], data + j * size.rows, 1);
        });
    }

    void gemm(const af::array& c, const af::array& a, const af::array& b, GemmOptions options) override {
        const CBLAS_TRANSPOSE op = options.transposeBoth ? CblasTrans : CblasNoTrans;
        const Extents left(a);
        const int m = Extents(c).rows;
        const int n = Extents(c).columns;
        const int k = options.transposeBoth ? left.rows : left.columns;
        append([=, out = memoryOf(c), lhs = memoryOf(a), rhs = memoryOf(b), ldb = Extents(b).rows] {
            for (dim_t i = 0; i < left.matrices; ++i) {
                cblas_sgemm(CblasColMajor, op, op, m, n, k, options.alpha, lhs + i * m * k, left.rows,
                            rhs + i * k * n, ldb, options.beta, out + i * m * n, m);
            }
        });
    }

    void trsm(const af::array& a, const af::array& b) override {
        append([left = Extents(a), right = Extents(b), upper = memoryOf(a), x = memoryOf(b)] {
            if (right.columns == 1) {
                cblas_strsv(CblasColMajor, CblasUpper, CblasNoTrans, CblasNonUnit, left.columns, upper,
                            left.rows, x, 1);
            } else {
                cblas_strsm(CblasColMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, left.columns,
                            right.columns, 1, upper, left.rows, x, right.rows);
            }
        });
    }

    af::array getrf(const af::array& a) override {
        const int n = Extents(a).rows;
        af::array pivots(n, s32);
        append(lapack(LAPACKE_sgetrf_work, n, n, memoryOf(a), n, memoryOf<int>(pivots)));
        return pivots;
    }

    void getrs(const af::array& factors, const af::array& pivots, const af::array& b) override {
        const int n = Extents(b).rows;
        append(lapack(LAPACKE_sgetrs_work, 'N', n, Extents(b).columns, memoryOf(factors), n,
                      memoryOf<int>(pivots), memoryOf(b), n));
    }

    /// getri does less arithmetic, but gesv is often better tuned. The faster here is taken.
    af::array inverseOf(const af::array& a) override {
        const int n = Extents(a).rows;
        af::array inverse(n, n);
        const float* in = memoryOf(a);
        float* out = memoryOf(inverse);
        float* factors = workspace(a.elements());
        int* pivots = workspace<int>(n);
        const Call byGetri = [=, getri = lapackWithWorkspace(LAPACKE_sgetri_work, n, out, n, pivots)] {
            std::copy_n(in, n * n, out);
            check(LAPACKE_sgetrf_work(layout, n, n, out, n, pivots));
            getri();
        };
        const Call byGesv = [=] {
            std::copy_n(in, n * n, factors);
            check(LAPACKE_slaset_work(layout, 'A', n, n, 0, 1, out, n));
            check(LAPACKE_sgesv_work(layout, n, n, factors, n, pivots, out, n));
        };
        append(bestSecondsOf(byGetri) < bestSecondsOf(byGesv) ? byGetri : byGesv);
        return inverse;
    }

    void potrf(const af::array& a, Triangle triangle) override {
        const int n = Extents(a).rows;
        append(lapack(LAPACKE_spotrf_work, letterOf(triangle), n, memoryOf(a), n));
    }

    af::array geqrf(const af::array& a) override {
        const auto [m, n, matrices] = Extents(a);
        af::array tau(n);
        append(lapackWithWorkspace(LAPACKE_sgeqrf_work, m, n, memoryOf(a), m, memoryOf(tau)));
        return tau;
    }

    void orgqr(const af::array& packed, const af::array& tau) override {
        const auto [m, n, matrices] = Extents(packed);
        append(lapackWithWorkspace(LAPACKE_sorgqr_work, m, n, n, memoryOf(packed), m, memoryOf(tau)));
    }

    void ormqr(const af::array& packed, const af::array& tau, const af::array& b) override {
        const auto [m, n, matrices] = Extents(packed);
        append(lapackWithWorkspace(LAPACKE_sormqr_work, 'L', 'T', m, Extents(b).columns, n, memoryOf(packed),
                                   m, memoryOf(tau), memoryOf(b), m));
    }

    Svd svd(const af::array& a, Vectors vectors) override {
        const auto [m, n, matrices] = Extents(a);
        Svd out = allocateSvd(a, vectors);
        const auto gesdd = [integers = workspace<int>(8 * n)](auto... arguments) {
            return LAPACKE_sgesdd_work(arguments..., integers);
        };
        append(lapackWithWorkspace(gesdd, jobOf(vectors), m, n, memoryOf(a), m, memoryOf(out.s),
                                   memoryOf(out.u), m, memoryOf(out.vt), n));
        return out;
    }

    af::array eigh(const af::array& a) override {
        const int n = Extents(a).rows;
        af::array values(n);
        const int count = 3 + 5 * n;
        const auto syevd = [count, integers = workspace<int>(count)](auto... arguments) {
            return LAPACKE_ssyevd_work(arguments..., integers, count);
        };
        append(lapackWithWorkspace(syevd, 'V', 'U', n, memoryOf(a), n, memoryOf(values)));
        return values;
    }

    PackedEigenpairs geev(const af::array& a) override {
        const int n = Extents(a).rows;
        PackedEigenpairs out{af::array(n, 2), af::array(n, n)};
        float* values = memoryOf(out.values);
        append(lapackWithWorkspace(LAPACKE_sgeev_work, 'N', 'V', n, memoryOf(a), n, values, values + n,
                                   nullptr, n, memoryOf(out.vectors), n));
        return out;
    }

#ifdef KILN_FFTW
    void fft(const af::array& out, const af::array& in, int rank, Direction direction) override {
        const Transforms batch(out, in, rank);
        const auto planWith = [&](auto planner, auto* from, auto* to, auto... sign) {
            return planner(rank, batch.lengths.data(), batch.count, from, nullptr, 1, batch.inDistance, to,
                           nullptr, 1, batch.outDistance, sign..., FFTW_ESTIMATE);
        };
        fftwf_init_threads();
        const int kilnsThreads = fftwf_planner_nthreads();
        fftwf_plan_with_nthreads(usableCores());
        fftwf_plan plan = nullptr;
        if (!in.iscomplex()) {
            plan = planWith(fftwf_plan_many_dft_r2c, memoryOf(in), memoryOf<fftwf_complex>(out));
        } else if (!out.iscomplex()) {
            plan = planWith(fftwf_plan_many_dft_c2r, memoryOf<fftwf_complex>(in), memoryOf(out));
        } else {
            plan = planWith(fftwf_plan_many_dft, memoryOf<fftwf_complex>(in), memoryOf<fftwf_complex>(out),
                            direction == Direction::forward ? FFTW_FORWARD : FFTW_BACKWARD);
        }
        fftwf_plan_with_nthreads(kilnsThreads);
        if (plan == nullptr) throw std::runtime_error("FFTW has no plan for the peer");
        append([owned = std::shared_ptr<fftwf_plan_s>(plan, fftwf_destroy_plan)] {
            fftwf_execute(owned.get());
        });
    }
#else
    void fft(const af::array&, const af::array&, int, Direction) override {
        throw std::logic_error("this build has no FFTW");
    }
#endif

    /// There is no library for this on the CPU, so it is a plain loop on one thread.
    af::array sparseProduct(const Csr& a, af::matProp option, const af::array& dense) override {
        const Extents size(dense);
        af::array product(dense.dims());
        const CsrLoops loops{size.rows, memoryOf(a.values), memoryOf<int>(a.offsets),
                             memoryOf<int>(a.columns)};
        const auto multiply = option == AF_MAT_NONE ? &CsrLoops::multiply : &CsrLoops::multiplyTransposed;
        append([=, y = memoryOf(product), x = memoryOf(dense)] {
            for (dim_t j = 0; j < size.columns; ++j) (loops.*multiply)(y + j * size.rows, x + j * size.rows);
        });
        return product;
    }

private:
    void copy(void* to, const void* from, std::size_t bytes) override { std::memcpy(to, from, bytes); }

    template <class Routine, class... Arguments>
    static Call lapack(Routine routine, Arguments... arguments) {
        return [=] { check(routine(layout, arguments...)); };
    }

    /// For a routine whose last arguments are a workspace and its length.
    template <class Routine, class... Arguments>
    Call lapackWithWorkspace(Routine routine, Arguments... arguments) {
        float best = 0;
        check(routine(layout, arguments..., &best, -1));
        const int length = static_cast<int>(best);
        return lapack(routine, arguments..., workspace(length), length);
    }
};

}  // namespace

std::unique_ptr<Peer> makeCpuPeer() { return std::make_unique<CpuPeer>(); }

}  // namespace kiln::bench
