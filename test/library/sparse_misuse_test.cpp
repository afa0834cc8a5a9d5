// Whatever a sparse array is not meant for is refused, and harms neither it nor the other operands.
#include <af/internal.h>
#include <kiln/kiln.h>

#include "library/sparse_host.hpp"
#include "support/scratch_directory.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::span;

class SparseMisuse : public BackendTest {
protected:
    void SetUp() override {
        BackendTest::SetUp();
        if (IsSkipped() || HasFailure()) return;
        a = entries_.upload();
        dense = values_.upload();
    }

    void refuses(const std::string& function, const std::function<void()>& call) {
        SCOPED_TRACE(function);
        EXPECT_TRUE(throws(AF_ERR_ARG, {function, "sparse"}, call));
        expectNoHarm();
    }

    void refuses(const std::string& function, af_err returned) {
        SCOPED_TRACE(function);
        EXPECT_TRUE(failed(AF_ERR_ARG, {function, "sparse"}, returned));
        expectNoHarm();
    }

    array a;      // sparse f32 4x4
    array dense;  // f32 4x4
    af_array out = nullptr;

private:
    void expectNoHarm() {
        EXPECT_EQ(out, nullptr);
        EXPECT_TRUE(hasEntries(a, entries_));
        EXPECT_TRUE(matches(dense, values_));
    }

    Host values_ = Host::randomWhole(f32, {4, 4}, 1, 0, 3);
    SparseHost entries_ = orderly(values_, AF_STORAGE_CSR);
};
INSTANTIATE_TEST_SUITE_P(, SparseMisuse, testing::ValuesIn(everyBackend()),
                         testing::PrintToStringParamName());

TEST_P(SparseMisuse, ElementWiseWork) {
    refuses("sin", [&] { af::sin(a); });
    refuses("abs", [&] { af::abs(a); });
    refuses("pow", [&] { af::pow(a, 2); });
    refuses("max", [&] { af::max(dense, a); });
    refuses("clamp", [&] { af::clamp(a, 0.0, 1.0); });
    refuses("operator>", [&] { a > 0; });
    refuses("operator==", [&] { a == a; });
    refuses("operator&&", [&] { dense&& a; });
    refuses("operator%", [&] { a % dense; });
    refuses("operator!", [&] { !a; });
    refuses("select", [&] { af::select(dense > 0, a, dense); });
    refuses("replace", [&] { af::replace(a, dense > 0, 1.0); });
    refuses("af_exp", af_exp(&out, a.get()));
    refuses("af_lt", af_lt(&out, dense.get(), a.get(), true));
}

TEST_P(SparseMisuse, ReductionsAndSorts) {
    double real = 0, imaginary = 0;
    refuses("sum", [&] { af::sum(a); });
    refuses("sum", [&] { af::sum<float>(a); });
    refuses("mean", [&] { af::mean(a, 1); });
    refuses("median", [&] { af::median(a); });
    refuses("accum", [&] { af::accum(a); });
    refuses("where", [&] { af::where(a); });
    refuses("sort", [&] { af::sort(a); });
    refuses("groupBy", [&] { groupBy(dense, dense, dense.col(0), a); });
    refuses("af_sum", af_sum(&out, a.get(), 3));
    refuses("af_max_all", af_max_all(&real, &imaginary, a.get()));
}

TEST_P(SparseMisuse, Rearranging) {
    refuses("join", [&] { af::join(0, dense, a); });
    refuses("join", [&] { af::join(0, array(), a); });
    refuses("moddims", [&] { af::moddims(a, 4, 4); });
    refuses("flat", [&] { af::flat(a); });
    refuses("tile", [&] { af::tile(a, 1); });
    refuses("reorder", [&] { af::reorder(a, 0, 1); });
    refuses("diag", [&] { af::diag(a); });
    const std::array<af_array, 2> both{dense.get(), a.get()};
    refuses("af_join_many", af_join_many(&out, 1, 2, both.data()));
}

TEST_P(SparseMisuse, Indexing) {
    refuses("operator()", [&] { dense = a(0, 0); });
    refuses("operator()", [&] { dense = a(span, span); });
    refuses("col", [&] { dense = a.col(1); });
    refuses("lookup", [&] { af::lookup(a, array{0, 1}); });
    refuses("af_index", af_index(&out, a.get(), 1, &af_span));
}

TEST_P(SparseMisuse, ServingAsAnIndex) {
    af_index_t index{};
    index.idx.arr = a.get();
    refuses("", [&] { dense = dense(a); });
    refuses("", [&] { dense(a) = 1; });
    refuses("lookup", [&] { af::lookup(dense, a); });
    refuses("af_index_gen", af_index_gen(&out, dense.get(), 1, &index));
    refuses("af_assign_gen", af_assign_gen(&out, dense.get(), 1, &index, dense.get()));
}

TEST_P(SparseMisuse, Assignment) {
    refuses("", [&] { a(0, 0) = 1; });
    refuses("", [&] { a(span, span) = dense; });
    refuses("", [&] { a.col(0) *= 2; });
    refuses("operator=", [&] { a = 1; });
    refuses("operator=", [&] { dense(span, span) = a; });
    refuses("operator+=", [&] { dense(span, span) += a; });
    const std::array<af_seq, 2> all{af_span, af_span};
    af_array self = a.get();
    refuses("af_assign_seq", af_assign_seq(&self, self, 2, all.data(), dense.get()));
    refuses("af_assign_seq", af_assign_seq(&out, dense.get(), 2, all.data(), a.get()));
}

TEST_P(SparseMisuse, ReachingItsMemory) {
    const ScratchDirectory directory;
    std::array<float, 16> elements{};
    refuses("host", [&] { a.host<float>(); });
    refuses("host", [&] { a.host(elements.data()); });
    refuses("scalar", [&] { a.scalar<float>(); });
    refuses("device", [&] { a.device<float>(); });
    refuses("write", [&] { a.write(elements.data(), sizeof elements); });
    refuses("lock", [&] { a.lock(); });
    refuses("getStrides", [&] { af::getStrides(a); });
    refuses("saveArray", [&] { af::saveArray("a", a, (directory.path() / "a").c_str()); });
    refuses("af_get_data_ptr", af_get_data_ptr(elements.data(), a.get()));
    refuses("af_get_device_ptr", af_get_device_ptr(&out, a.get()));
    refuses("af_get_raw_ptr", af_get_raw_ptr(&out, a.get()));
}

TEST_P(SparseMisuse, AlgebraAndSignals) {
    const float one = 1;
    af_array self = a.get();
    refuses("solve", [&] { af::solve(a, dense); });
    refuses("inverse", [&] { af::inverse(a); });
    refuses("norm", [&] { af::norm(a); });
    refuses("choleskyInPlace", [&] { af::choleskyInPlace(a); });
    refuses("dot", [&] { af::dot(a, a); });
    refuses("fft", [&] { af::fft(a); });
    refuses("convolve2", [&] { af::convolve2(dense, a); });
    refuses("medfilt", [&] { af::medfilt(a); });
    refuses("af_gemm", af_gemm(&self, AF_MAT_NONE, AF_MAT_NONE, &one, dense.get(), dense.get(), &one));
    refuses("af_approx1_v2", af_approx1_v2(&self, dense.get(), dense.get(), AF_INTERP_LINEAR, 0));
}

}  // namespace
}  // namespace kiln::test
