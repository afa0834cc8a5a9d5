#include "backend/cpu/library/library.hpp"

#include "backend/cpu/library/algebra.hpp"
#include "backend/cpu/library/fft.hpp"
#include "backend/cpu/library/sort.hpp"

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
};

}  // namespace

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
