// The GPU's routines for small matrices, run by a crew of one, so that they are tested without a GPU. Their
// tests check results against definitions, not against another backend.
#pragma once

#include <vector>

#include "backend/cuda/kernels/small/jacobi.cuh"
#include "backend/cuda/kernels/small/schur.cuh"
#include "backend/cuda/kernels/small/triangular.cuh"
#include "backend/cuda/kernels/small/tridiagonal.cuh"
#include "core/library.hpp"

namespace kiln::oracle {

namespace small = cuda::small;
using core::Matrices;

struct Alone {
    static int size() { return 1; }
    static int member() { return 0; }
    static void sync() {}
    static auto combine(auto value, auto) { return value; }
};

class SmallMatrixLibrary : public core::Library {
public:
    void getrf(const Matrices& a, const Matrices& swaps) override {
        forEach([]<class T>(T, auto... each) { small::getrf<Alone, T>(each...); }, a, swaps);
    }

    void potrf(core::Triangle triangle, const Matrices& a, const Matrices& outcomes) override {
        forEach(
            [&]<class T>(T, auto... each) {
                (triangle.upper ? small::potrf<Alone, T, true> : small::potrf<Alone, T, false>)(each...);
            },
            a, outcomes);
    }

    void gesvd(const Matrices& a, const Matrices& s, const Matrices& u, const Matrices& vt,
               const Matrices& outcomes) override {
        forEach([]<class T>(T, auto... each) { small::gesvd<Alone, T>(each...); }, a, s, u, vt, outcomes);
    }

    void heevd(const Matrices& a, const Matrices& values, const Matrices& vectors,
               const Matrices& outcomes) override {
        std::vector<scalar::c64> work(a.rows * (a.columns + 2));
        forEach([]<class T>(T, auto... each) { small::heevd<Alone, T>(each...); }, a, values, vectors,
                outcomes, Matrices{a.type, work.data(), a.rows, a.columns + 2, a.rows});
    }

    void geev(const Matrices& a, const Matrices& values, const Matrices& vectors,
              const Matrices& outcomes) override {
        std::vector<scalar::c64> work(3 * a.rows * a.columns);
        forEach([]<class T>(T, auto... each) { small::geev<Alone, T>(each...); }, a, values, vectors,
                outcomes, Matrices{values.type, work.data(), a.rows, 3 * a.columns, a.rows});
    }

private:
    static small::AnyMatrix matrixOf(const Matrices& batch, core::Index which) {
        return {batch.address(which), static_cast<int>(batch.rows), static_cast<int>(batch.columns),
                batch.leading};
    }

    static void forEach(auto routine, const Matrices& a, const auto&... others) {
        core::dispatchBlas(a.type, [&](auto type) {
            for (core::Index which = 0; which < a.count; ++which)
                routine(type, matrixOf(a, which), matrixOf(others, which)...);
        });
    }
};

}  // namespace kiln::oracle
