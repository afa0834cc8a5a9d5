#include "peer.hpp"

#include <utility>

namespace kiln::bench {

void Peer::run() {
    for (const Call& call : calls_) call();
}

void Peer::runBeforehand() {
    run();
    af::sync();
    calls_.clear();
}

af::array Peer::copyOf(const af::array& in) {
    af::array out(in.dims(), in.type());
    append([this, to = keep(out), from = keep(in), bytes = in.bytes()] { copy(to, from, bytes); });
    return out;
}

void Peer::append(Call call) { calls_.push_back(std::move(call)); }

void* Peer::keep(const af::array& array) {
    if (array.isempty()) return nullptr;
    return addressOf<void>(kept_.emplace_back(array));
}

Extents::Extents(const af::array& array)
    : rows(static_cast<int>(array.dims(0))),
      columns(static_cast<int>(array.dims(1))),
      matrices(static_cast<int>(array.dims(2))) {}

Svd allocateSvd(const af::array& a, Vectors vectors) {
    const auto [m, n, matrices] = Extents(a);
    Svd svd;
    svd.s = af::array(n, 1, matrices);
    if (vectors != Vectors::none) {
        svd.u = af::array(m, vectors == Vectors::full ? m : n, matrices);
        svd.vt = af::array(n, n, matrices);
    }
    return svd;
}

char jobOf(Vectors vectors) {
    if (vectors == Vectors::none) return 'N';
    return vectors == Vectors::thin ? 'S' : 'A';
}

Transforms::Transforms(const af::array& out, const af::array& in, int rank) {
    // The spectrum of a real array has only half of its rows.
    const af::array& whole = in.iscomplex() ? out : in;
    dim_t points = 1;
    for (int axis = rank - 1; axis >= 0; --axis) {
        lengths.push_back(static_cast<int>(whole.dims(axis)));
        points *= whole.dims(axis);
    }
    count = static_cast<int>(whole.elements() / points);
    inDistance = static_cast<int>(in.elements() / count);
    outDistance = static_cast<int>(out.elements() / count);
}

}  // namespace kiln::bench
