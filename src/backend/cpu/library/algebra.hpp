// Matrix products, factorizations and solves, by BLAS and LAPACK.
#pragma once

#include <string>

#include "core/backend.hpp"
#include "core/library.hpp"

namespace kiln::cpu {

class Algebra : public core::Library {
public:
    explicit Algebra(core::Services& services);

    void gemm(core::MatrixForm formA, const core::Matrices& a, core::MatrixForm formB,
              const core::Matrices& b, const core::Matrices& c, const core::Blend& blend) override;
    void geqrf(const core::Matrices& a, const core::Matrices& tau) override;
    void orgqr(const core::Matrices& a, const core::Matrices& tau) override;
    void ormqr(core::MatrixForm form, const core::Matrices& a, const core::Matrices& tau,
               const core::Matrices& c) override;
    void trsm(core::Triangle triangle, core::MatrixForm form, const core::Matrices& a,
              const core::Matrices& b) override;
    void getrf(const core::Matrices& a, const core::Matrices& swaps) override;
    void orderRows(const core::Matrices& swaps, const core::Matrices& order) override;
    void potrf(core::Triangle triangle, const core::Matrices& a, const core::Matrices& outcomes) override;

    // In spectra.cpp.
    void gesvd(const core::Matrices& a, const core::Matrices& s, const core::Matrices& u,
               const core::Matrices& vt, const core::Matrices& outcomes) override;
    void heevd(const core::Matrices& a, const core::Matrices& values, const core::Matrices& vectors,
               const core::Matrices& outcomes) override;
    void geev(const core::Matrices& a, const core::Matrices& values, const core::Matrices& vectors,
              const core::Matrices& outcomes) override;

protected:
    core::Services& services() const { return services_; }

private:
    core::Services& services_;
};

std::string describeBlas();

}  // namespace kiln::cpu
