// Each mistake gives its code, and a message with the function, the argument and the cause.
#include <limits>
#include <thread>

#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;
using af::seq;
using af::span;

/// After each mistake, checks that the operands and outputs are as they were and that the library works.
class BadInput : public BackendTest {
protected:
    void SetUp() override {
        BackendTest::SetUp();
        if (IsSkipped() || HasFailure()) return;
        a = aValues_.upload();
        b = bValues_.upload();
    }

    /// The first word is the function's name.
    void refuses(af_err code, std::vector<std::string> words, const std::function<void()>& call) {
        words.front() += ": ";
        EXPECT_TRUE(throws(code, words, call));
        expectNoHarm(words.front());
    }

    void refuses(af_err code, std::vector<std::string> words, af_err returned) {
        words.front() += ": ";
        EXPECT_TRUE(failed(code, words, returned));
        expectNoHarm(words.front());
    }

    array a;  // f32 3x4
    array b;  // f32 5x2
    af_array out = nullptr;

private:
    void expectNoHarm(const std::string& function) {
        SCOPED_TRACE(function);
        EXPECT_EQ(out, nullptr);
        EXPECT_TRUE(matches(a, aValues_));
        EXPECT_TRUE(matches(b * 1, bValues_));
    }

    Host aValues_ = Host::randomWhole(f32, dim4(3, 4), 1);
    Host bValues_ = Host::randomWhole(f32, dim4(5, 2), 2);
};
INSTANTIATE_TEST_SUITE_P(, BadInput, testing::ValuesIn(everyBackend()), testing::PrintToStringParamName());

TEST_P(BadInput, MismatchedShapes) {
    refuses(AF_ERR_SIZE, {"operator+", "lhs is 3x4", "rhs is 5x2"}, [&] { a + b; });
    refuses(AF_ERR_SIZE, {"operator-=", "lhs is 3x4", "rhs is 5x2"}, [&] { a -= b; });
    refuses(AF_ERR_SIZE, {"operator>", "lhs is 3x4", "rhs is 3x1", "does not stretch"},
            [&] { a > a.col(0); });
    refuses(AF_ERR_SIZE, {"af_pow", "lhs is 3x4", "rhs is 5x2"}, af_pow(&out, a.get(), b.get(), true));
    refuses(AF_ERR_SIZE, {"clamp", "lo is 5x2"}, [&] { af::clamp(a, b, 1); });
    refuses(AF_ERR_SIZE, {"select", "cond is 5x2", "3x4"}, [&] { af::select(b > 0, a, 0.0); });
    refuses(AF_ERR_SIZE, {"replace", "a is 3x4", "b is 3x4x2"},
            [&] { af::replace(a, a > 0, af::tile(a, 1, 1, 2)); });
    refuses(AF_ERR_SIZE, {"operator=", "3x1", "rhs is 5x1"}, [&] { a.col(0) = b.col(0); });
    refuses(AF_ERR_SIZE, {"copy", "3x4", "rhs is 5x2"}, [&] { af::copy(a, b, span); });
    refuses(AF_ERR_SIZE, {"moddims", "in is 3x4", "dims is 5x2"}, [&] { af::moddims(a, 5, 2); });
    refuses(AF_ERR_SIZE, {"join", "3x4", "5x2"}, [&] { af::join(0, a, b); });
    refuses(AF_ERR_SIZE, {"matmul", "lhs is 3x4", "rhs is 5x2"}, [&] { af::matmul(a, b); });
    refuses(AF_ERR_SIZE, {"matmul", "b is 4x3", "c is 5x2"}, [&] { af::matmul(a, a.T(), b); });
    refuses(AF_ERR_BATCH, {"matmul", "a is 3x4x2", "d is 4x3x3"},
            [&] { af::matmul(af::tile(a, 1, 1, 2), a.T(), a, af::tile(a.T(), 1, 1, 3)); });
    refuses(AF_ERR_SIZE, {"dot", "3x1", "5x1"}, [&] { af::dot<float>(a.col(0), b.col(0)); });
    refuses(AF_ERR_SIZE, {"solve", "a is 3x4", "b is 5x2"}, [&] { af::solve(a, b); });
    refuses(AF_ERR_SIZE, {"transposeInPlace", "in is 3x4", "square"}, [&] { af::transposeInPlace(a); });
    refuses(AF_ERR_ARG, {"sumByKey", "keys is 5x1", "3x4"}, [&] { af::sumByKey(a, b, b.col(0).as(s32), a); });
    refuses(AF_ERR_SIZE, {"array", "list has 2", "3x1"}, [] { array(dim4(3), {1, 2}); });
    refuses(AF_ERR_SIZE, {"write", "bytes is 52", "48"}, [&] { a.write(std::vector<float>(13).data(), 52); });
}

TEST_P(BadInput, BadAxes) {
    refuses(AF_ERR_ARG, {"sum", "dim is 4", "0 to 3"}, [&] { af::sum(a, 4); });
    refuses(AF_ERR_ARG, {"product", "dim is -2"}, [&] { af::product(a, -2, 1.0); });
    refuses(AF_ERR_ARG, {"af_min", "dim is -1"}, af_min(&out, a.get(), -1));
    refuses(AF_ERR_ARG, {"max", "dim is 4"}, [&] { af::max(a, b, a, 4); });
    refuses(AF_ERR_ARG, {"mean", "dim is 4294967296"}, [&] { af::mean(a, 1LL << 32); });
    refuses(AF_ERR_ARG, {"accum", "dim is -1"}, [&] { af::accum(a, -1); });
    refuses(AF_ERR_ARG, {"sort", "dim is 4"}, [&] { af::sort(a, 4); });
    refuses(AF_ERR_ARG, {"flip", "dim is 4294967295"}, [&] { af::flip(a, -1); });
    refuses(AF_ERR_ARG, {"join", "dim is 4"}, [&] { af::join(4, a, a, a); });
    refuses(AF_ERR_ARG, {"range", "seq_dim is 4"}, [] { af::range(dim4(2), 4); });
    refuses(AF_ERR_ARG, {"reorder", "y is 4"}, [&] { af::reorder(a, 0, 4); });
    refuses(AF_ERR_ARG, {"dims", "dim is 4"}, [&] { a.dims(4); });
    refuses(AF_ERR_ARG, {"operator[]", "dim is 4"}, [&] { a.dims()[4]; });
}

TEST_P(BadInput, BadIndices) {
    refuses(AF_ERR_SIZE, {"operator()", "index 1", "extent of 4"}, [&] { b = a(0, 4); });
    refuses(AF_ERR_SIZE, {"col", "extent of 4"}, [&] { b = a.col(9); });
    refuses(AF_ERR_SIZE, {"slices", "extent of 1"}, [&] { b = a.slices(0, 1).row(0); });
    refuses(AF_ERR_SIZE, {"row", "extent of 3"}, [&] { b = a.col(0).row(3); });
    refuses(AF_ERR_SIZE, {"operator=", "index 0", "extent of 12"}, [&] { a(12) = 1; });
    refuses(AF_ERR_SIZE, {"operator+=", "index 0", "extent of 3"}, [&] { a.col(0).rows(1, 3) += 1; });
    refuses(AF_ERR_ARG, {"operator()", "index 0", "never"}, [&] { b = a(seq(af::end, 0)); });
    refuses(AF_ERR_ARG, {"operator()", "index 0", "not finite"}, [&] { b = a(seq(0, af::Inf)); });
    refuses(AF_ERR_ARG, {"seq", "step of -1", "from 1 to 3"}, [] { seq(1, 3, -1); });
    refuses(AF_ERR_ARG, {"seq", "span"}, [&] { b = span; });
    refuses(AF_ERR_ARG, {"af_index", "ndims is 5"}, af_index(&out, a.get(), 5, &af_span));
}

TEST_P(BadInput, NullPointers) {
    const dim_t extent = 2;
    double number = 0;
    refuses(AF_ERR_ARG, {"af_add", "out is null"}, af_add(nullptr, a.get(), a.get(), false));
    refuses(AF_ERR_ARG, {"af_add", "rhs is null"}, af_add(&out, a.get(), nullptr, false));
    refuses(AF_ERR_ARG, {"af_sin", "in is null"}, af_sin(&out, nullptr));
    refuses(AF_ERR_ARG, {"af_create_array", "data", "null"}, af_create_array(&out, nullptr, 1, &extent, f32));
    refuses(AF_ERR_ARG, {"af_device_array", "data", "null"}, af_device_array(&out, nullptr, 1, &extent, f32));
    refuses(AF_ERR_ARG, {"af_randu", "dims is null"}, af_randu(&out, 1, nullptr, f32));
    refuses(AF_ERR_ARG, {"af_get_data_ptr", "data is null"}, af_get_data_ptr(nullptr, a.get()));
    refuses(AF_ERR_ARG, {"af_write_array", "data", "null"}, af_write_array(a.get(), nullptr, 4, afHost));
    refuses(AF_ERR_ARG, {"af_get_elements", "arr is null"},
            af_get_elements(std::array<dim_t, 1>().data(), nullptr));
    refuses(AF_ERR_ARG, {"af_index", "index is null"}, af_index(&out, a.get(), 1, nullptr));
    refuses(AF_ERR_ARG, {"af_assign_seq", "rhs is null"}, af_assign_seq(&out, a.get(), 1, &af_span, nullptr));
    refuses(AF_ERR_ARG, {"af_join_many", "inputs is null"}, af_join_many(&out, 0, 2, nullptr));
    refuses(AF_ERR_ARG, {"af_eval_multiple", "arrays is null"}, af_eval_multiple(1, &out));
    refuses(AF_ERR_ARG, {"af_imin", "idx is null"}, af_imin(&out, nullptr, a.get(), 0));
    refuses(AF_ERR_ARG, {"af_imax_all", "idx is null"}, af_imax_all(&number, &number, nullptr, a.get()));
    refuses(AF_ERR_ARG, {"af_sum_all", "imag is null"}, af_sum_all(&number, nullptr, af::complex(a).get()));
    refuses(AF_ERR_ARG, {"af_qr", "tau is null"}, af_qr(&out, &out, nullptr, a.get()));
    refuses(AF_ERR_ARG, {"af_qr_inplace", "tau is null"}, af_qr_inplace(nullptr, a.get()));
    refuses(AF_ERR_ARG, {"kiln_to", "in is null"}, kiln_to(&out, nullptr, backend()));
    refuses(AF_ERR_ARG, {"host", "ptr is null"}, [&] { a.host(nullptr); });
    refuses(AF_ERR_ARG, {"write", "ptr is null"}, [&] { a.write<float>(nullptr, 4); });
    refuses(AF_ERR_ARG, {"array", "pointer is null"}, [] { array(2, static_cast<const float*>(nullptr)); });
    refuses(AF_ERR_ARG, {"min", "val is null"}, [&] { af::min<float>(nullptr, nullptr, a); });
    refuses(AF_ERR_ARG, {"print", "exp is null"}, [&] { af::print(nullptr, a); });
    refuses(AF_ERR_ARG, {"timeit", "fn is null"}, [] { af::timeit(nullptr); });
    EXPECT_EQ(number, 0);
}

TEST_P(BadInput, NegativeAndOverflowingSizes) {
    constexpr dim_t huge = 1LL << 32;
    const dim_t extents[] = {1, 0, 1, 1, 1};
    refuses(AF_ERR_SIZE, {"array", "dims is -1x1", "negative"}, [] { array(-1); });
    refuses(AF_ERR_SIZE, {"constant", "dims is -2x-3", "negative"}, [] { af::constant(1, -2, -3); });
    refuses(AF_ERR_SIZE, {"randn", "dims is 0x-1", "negative"}, [] { af::randn(0, -1); });
    // The product wraps to 0, which must not pass for an empty array.
    refuses(AF_ERR_SIZE, {"randu", "dims is", "too large"}, [&] { af::randu(huge, huge); });
    refuses(AF_ERR_SIZE, {"moddims", "dims is", "too large"}, [&] { af::moddims(array(), huge, huge); });
    refuses(AF_ERR_SIZE, {"tile", "too large"}, [&] { af::tile(a, 1U << 28U, 1U << 28U); });
    refuses(AF_ERR_SIZE, {"tile", "x is -1"}, [&] { af::tile(a, -1); });
    refuses(AF_ERR_SIZE, {"af_tile", "w is", "2147483647"}, af_tile(&out, a.get(), 1, 1, 1, 1U << 31U));
    EXPECT_EQ(af::tile(a, 1, 1, (1U << 31U) - 1).dims(2), (1LL << 31) - 1);
    refuses(AF_ERR_SIZE, {"iota", "tile_dims is 0x1", "at least 1"}, [] { af::iota(dim4(2), dim4(0)); });
    refuses(AF_ERR_SIZE, {"tile", "negative"}, [&] { af::tile(a, dim4(-1)); });
    refuses(AF_ERR_SIZE, {"operator*", "too large"}, [&] { af::range(huge) * af::range(1, huge); });
    refuses(AF_ERR_SIZE, {"af_constant", "dims has 5", "at most 4"}, af_constant(&out, 1, 5, extents, f32));
    refuses(AF_ERR_SIZE, {"af_randu", "dims is 1x0"}, af_randu(&out, 2, extents, f32));
    refuses(AF_ERR_SIZE, {"af_alloc_device_v2", "bytes is -1"}, af_alloc_device_v2(&out, -1));
    refuses(AF_ERR_ARG, {"af_eval_multiple", "num is -1"}, af_eval_multiple(-1, &out));
    refuses(AF_ERR_ARG, {"toString", "precision is -1"}, [&] { af::toString("a", a, -1); });
    refuses(AF_ERR_ARG, {"setMemStepSize", "step is 0"}, [] { af::setMemStepSize(0); });
}

TEST_P(BadInput, AllocationsThatCannotSucceed) {
    constexpr dim_t count = 1LL << 54;
    const std::string bytes = std::to_string(4 * count);
    refuses(AF_ERR_NO_MEM, {"array", bytes}, [&] { a = array(count); });
    refuses(AF_ERR_NO_MEM, {"randu", bytes}, [&] { a = af::randu(count); });
    refuses(AF_ERR_NO_MEM, {"eval", bytes}, [&] { af::range(count).eval(); });
    refuses(AF_ERR_NO_MEM, {"host", bytes}, [&] { af::range(count).host<float>(); });
    refuses(AF_ERR_NO_MEM, {"print", "memory"}, [&] { af_print(af::range(count)); });
    refuses(AF_ERR_NO_MEM, {"af_alloc_device_v2", bytes}, af_alloc_device_v2(&out, 4 * count));
    refuses(AF_ERR_NO_MEM, {"pinned", bytes}, [&] { af::pinned<float>(count); });
    refuses(AF_ERR_NO_MEM, {"allocHost", "overflows"}, [] { af::allocHost<double>(std::size_t{1} << 61U); });
}

TEST_P(BadInput, WrongTypes) {
    const auto noType = static_cast<af::dtype>(15);
    refuses(AF_ERR_TYPE, {"as", "type is 15"}, [&] { a.as(noType); });
    refuses(AF_ERR_TYPE, {"host", "T is f64", "f32"}, [&] { a.host<double>(); });
    refuses(AF_ERR_TYPE, {"scalar", "T is s32", "f32"}, [&] { a(0).scalar<int>(); });
    refuses(AF_ERR_TYPE, {"operator&", "lhs is f32"}, [&] { a & 1; });
    refuses(AF_ERR_TYPE, {"operator=", "rhs is c32"}, [&] { a(span, span) = af::complex(a); });
    refuses(AF_ERR_TYPE, {"af_constant_complex", "type is f32"},
            af_constant_complex(&out, 1, 1, 0, nullptr, f32));
    refuses(AF_ERR_ARG, {"replace", "cond is f32", "b8"}, [&] { af::replace(a, a, 1.0); });
    refuses(AF_ERR_DIFF_TYPE, {"matmulNT", "f32", "f64"}, [&] { af::matmulNT(a, a.as(f64)); });
    refuses(AF_ERR_ARG, {"scalar", "empty"}, [] { array().scalar<float>(); });
}

TEST_P(BadInput, WhatIsNotBuiltSaysSo) {
    refuses(AF_ERR_NOT_SUPPORTED, {"matmul", "optRhs", "AF_MAT_TRANS"},
            [&] { af::matmul(a, a, AF_MAT_NONE, AF_MAT_SYM); });
    refuses(AF_ERR_NOT_SUPPORTED, {"dot", "optLhs", "AF_MAT_CONJ"}, [&] { af::dot(a, a, AF_MAT_TRANS); });
    refuses(AF_ERR_NOT_SUPPORTED, {"solve", "options", "AF_MAT_UPPER"},
            [&] { af::solve(a, a, AF_MAT_POSDEF); });
}

TEST(LastError, BelongsToItsThreadAndIsClearedByReading) {
    const auto take = [] {
        char* message = nullptr;
        dim_t length = -1;
        af_get_last_error(&message, &length);
        std::string text = message ? message : "";
        EXPECT_EQ(length, std::ssize(text));
        af_free_host(message);
        return text;
    };
    EXPECT_EQ(af_eval(nullptr), AF_ERR_ARG);
    std::thread([&] {
        EXPECT_EQ(take(), "");
        EXPECT_EQ(af_get_seed(nullptr), AF_ERR_ARG);
    }).join();
    EXPECT_EQ(take(), "af_eval: in is null");
    EXPECT_EQ(take(), "");
}

TEST(LastError, AnExceptionCutsALongMessage) {
    const af::exception error(std::string(5000, 'x').c_str(), AF_ERR_SIZE);
    EXPECT_EQ(error.what(), std::string(1023, 'x'));
    EXPECT_EQ(error.err(), AF_ERR_SIZE);
}

}  // namespace
}  // namespace kiln::test
