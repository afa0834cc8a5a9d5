#include "backend/cpu/library/library.hpp"

#include "backend/cpu/library/algebra.hpp"
#include "backend/cpu/library/fft.hpp"
#include "backend/cpu/library/filters.hpp"
#include "backend/cpu/library/lapack.hpp"
#include "backend/cpu/library/sort.hpp"
#include "backend/cpu/library/sparse.hpp"
#include "backend/cpu/library/triangularize.hpp"

namespace kiln::cpu {
namespace {

#ifdef KILN_FFTW
constexpr bool hasFftw = true;
#else
constexpr bool hasFftw = false;
#endif

class CpuLibrary final : public Algebra {
public:
    using Algebra::Algebra;

    core::Index sliceRows(core::Type /*type*/, const core::Dims& a, core::Index sides) const override {
        return rowsOfSlice(a[1], sides);
    }

    void triangularize(const core::Matrices& a, const core::Matrices& b, core::Index sliceRows,
                       const core::Matrices& r) override {
        triangularizeSlices(a, b, sliceRows, r);
    }

    void sort(const core::Lines& lines, core::Order order, const void* in, void* out,
              scalar::u32* positions) override {
        sortLines(lines, order, in, out, positions);
    }

    void fft(const core::Transform& transform, const void* in, void* out) override {
        if constexpr (hasFftw) {
            runFftw(transform, in, out, services());
        } else {
            core::fail(core::Status::notSupported,
                       "Fourier transforms are not supported on the CPU: Kiln was built with KILN_FFTW=OFF");
        }
    }

    bool hasFft() const override { return hasFftw; }

    void keepFftPlans(std::size_t count) override {
        if constexpr (hasFftw) keepFftwPlans(count);
    }

    void spmm(core::MatrixForm form, const core::SparseRows& a, const core::Matrices& b,
              const core::Matrices& c) override {
        multiplySparse(form, a, b, c);
    }

    void convolve(core::Type type, const scalar::Convolution& convolution) override {
        convolveDirectly(type, convolution);
    }

    void recur(const core::Lines& lines, core::Index order, const void* feedback, void* values) override {
        recurLines(lines, order, feedback, values);
    }

    void rankFilter(const core::RankFilter& filter, const void* in, void* out) override {
        filterByRank(filter, in, out);
    }
};

}  // namespace

void settleLibraries() { settleBlasThreads(); }

std::unique_ptr<core::Library> makeLibrary(core::Services& services) {
    return std::make_unique<CpuLibrary>(services);
}

std::string libraryDetails() {
    if constexpr (hasFftw) {
        return describeBlas() + ", " + describeFftw();
    } else {
        return describeBlas();
    }
}

}  // namespace kiln::cpu
