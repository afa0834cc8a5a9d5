// Dense and sparse matrix products.
#include <stdexcept>

#include "cases.hpp"

namespace kiln::bench {
namespace {

template <af::dtype type>
Contest matmul(Peer& peer, const af::dim4& shape) {
    const af::array a = gaussian(shape, type);
    const af::array b = gaussian(shape, type);
    const af::array product(shape, type);
    peer.gemm(product, a, b, {});
    return expecting(product, [=] { return af::matmul(a, b); });
}

Contest gemm(Peer& peer, const af::dim4& shape) {
    // Both terms count in the result, which stays finite however often it is updated.
    const GemmOptions options{.alpha = 0.01F, .beta = 0.5F};
    const af::array a = gaussian(shape);
    const af::array b = gaussian(shape);
    const af::array initial = gaussian(shape);
    const af::array sum = peer.copyOf(initial);
    peer.runBeforehand();
    peer.gemm(sum, a, b, options);
    return expecting(sum, [=, c = initial.copy()] {
        af_array handle = c.get();
        const af_err status =
            af_gemm(&handle, AF_MAT_NONE, AF_MAT_NONE, &options.alpha, a.get(), b.get(), &options.beta);
        if (status != AF_SUCCESS) throw std::runtime_error(af_err_to_string(status));
        return c;
    });
}

/// Each row has 16 entries, at random places in a band beside the diagonal.
Csr randomBand(dim_t order) {
    constexpr int entriesPerRow = 16;
    constexpr int columnsPerEntry = 256;
    const af::dim4 shape(entriesPerRow, order);
    const af::array bandStart =
        af::min(af::range(shape, 1, s32), static_cast<double>(order - entriesPerRow * columnsPerEntry));
    const af::array jitter = (af::randu(shape, u32) % columnsPerEntry).as(s32);
    return {gaussian(shape.elements()), stored(entriesPerRow * af::range(af::dim4(order + 1), 0, s32)),
            stored(af::flat(bandStart + columnsPerEntry * af::range(shape, 0, s32) + jitter))};
}

/// `shape` is that of the dense operand.
template <af::matProp option>
Contest sparseProduct(Peer& peer, const af::dim4& shape) {
    const Csr csr = randomBand(shape[0]);
    const af::array a = af::sparse(shape[0], shape[0], csr.values, csr.offsets, csr.columns);
    const af::array dense = gaussian(shape);
    return expecting(peer.sparseProduct(csr, option, dense), [=] { return af::matmul(a, dense, option); });
}

}  // namespace

std::vector<LibraryCase> productCases() {
    using af::dim4;
    return {
        {"matmul", matmul<f32>, square(2048), square(8192)},
        {"matmul_batch", matmul<f32>, square(256, 128), square(512, 512)},
        {"matmul_f16", matmul<f16>, std::nullopt, square(8192)},
        {"gemm", gemm, square(2048), square(8192)},
        {"sparse_vector", sparseProduct<AF_MAT_NONE>, dim4(1 << 20), dim4(1 << 22)},
        {"sparse_transposed", sparseProduct<AF_MAT_TRANS>, dim4(1 << 20), dim4(1 << 22)},
        {"sparse_matrix", sparseProduct<AF_MAT_NONE>, dim4(1 << 17, 16), dim4(1 << 20, 32)},
    };
}

}  // namespace kiln::bench
