// Making, converting and inspecting sparse arrays.
#include <kiln/kiln.h>

#include <climits>
#include <cmath>

#include "core/meter.hpp"
#include "library/sparse_host.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;

Host example() { return mostlyZero(f32, {7, 5}, 3); }

array fromPointers(const SparseHost& in, const void* values, const void* rows, const void* columns,
                   af::source source) {
    return af::sparse(in.dims[0], in.dims[1], in.values.elements(), values, static_cast<const int*>(rows),
                      static_cast<const int*>(columns), in.values.type(), in.storage, source);
}

array fromHostPointers(SparseHost in) {
    return fromPointers(in, in.values.data(), in.rowIndices.data(), in.columnIndices.data(), afHost);
}

/// Device memory that outlives its array, for the caller to free or to hand over.
void* deviceBlock(const Host& values) {
    const array owner = values.upload();
    void* block = nullptr;
    check(af_get_device_ptr(&block, owner.get()));
    return block;
}

KILN_SUITE_OVER(SparseOfType, everyBackend(), lapackTypes);

TEST_P(SparseOfType, KeepsTheElementsThatAreNotZero) {
    const Host in = mostlyZero(subject(), {13, 9}, 1);
    for (const af::storage storage : sparseStorages) {
        SCOPED_TRACE(nameOf(storage));
        EXPECT_TRUE(hasEntries(af::sparse(in.upload(), storage), orderly(in, storage)));
        EXPECT_TRUE(hasEntries(af::sparseConvertTo(in.upload(), storage), orderly(in, storage)));
    }
}

TEST_P(SparseOfType, OrdersAndMergesEntriesWhenTheStorageChanges) {
    const Host in = mostlyZero(subject(), {13, 9}, 2);
    for (const af::storage from : sparseStorages) {
        for (const SparseHost& given : {orderly(in, from), disorderly(in, from)}) {
            SCOPED_TRACE(nameOf(from));
            const array a = given.upload();
            for (const af::storage to : sparseStorages) {
                const array converted = af::sparseConvertTo(a, to);
                EXPECT_TRUE(to == from ? standsFor(converted, to, in)
                                       : hasEntries(converted, orderly(in, to)))
                    << "to " << nameOf(to);
            }
            EXPECT_TRUE(matches(af::sparseConvertTo(a, AF_STORAGE_DENSE), in));
            EXPECT_TRUE(matches(af::dense(a), in));
            EXPECT_TRUE(hasEntries(a, given));
        }
    }
}

KILN_SUITE(Sparse, everyBackend());

TEST_P(Sparse, LaysOutEachStorageAsItsNameSays) {
    const array in(dim4(2, 3), {0.0F, 5.0F, 0.0F, 0.0F, 6.0F, 7.0F});
    const auto expectLayout = [&](af::storage storage, const std::vector<Number>& values,
                                  const std::vector<Number>& rows, const std::vector<Number>& columns) {
        EXPECT_TRUE(
            hasEntries(af::sparse(in, storage), {in.dims(), storage, Host::column(f32, values),
                                                 Host::column(s32, rows), Host::column(s32, columns)}));
    };
    expectLayout(AF_STORAGE_CSR, {6, 5, 7}, {0, 1, 3}, {2, 0, 2});
    expectLayout(AF_STORAGE_CSC, {5, 6, 7}, {1, 0, 1}, {0, 1, 1, 3});
    expectLayout(AF_STORAGE_COO, {5, 6, 7}, {1, 0, 1}, {0, 2, 2});
}

TEST_P(Sparse, KeepsNaNAndImaginaryNumbersButNotMinusZero) {
    for (const Host& in :
         {Host(f32, {2, 2}, {NAN, -0.0, 0, INFINITY}), Host(c32, {2, 2}, {{0, 1}, 0, -0.0, 2})}) {
        EXPECT_TRUE(hasEntries(af::sparse(in.upload()), orderly(in, AF_STORAGE_CSR)));
    }
}

TEST_P(Sparse, TakesOverOneBlockAsBothItsIndices) {
    const SparseHost given = fromEntries(f32, {2, 2}, {{0, 0, 3}, {1, 1, 4}}, AF_STORAGE_COO);
    void* indices = deviceBlock(given.rowIndices);
    EXPECT_TRUE(
        hasEntries(fromPointers(given, deviceBlock(given.values), indices, indices, afDevice), given));
}

KILN_SUITE_OVER(SparseIn, everyBackend(), sparseStorages);

TEST_P(SparseIn, ConvertsAnyShape) {
    for (const dim4& dims : std::vector<dim4>{1, {1, 40}, {40, 1}, {33, 65}, {1030, 5}, {5, 1030}}) {
        SCOPED_TRACE(describe(f32, dims));
        for (const Host& in : {mostlyZero(f32, dims, 4), Host::randomWhole(f32, dims, 5, 1, 8)}) {
            const array a = af::sparse(in.upload(), subject());
            EXPECT_TRUE(hasEntries(a, orderly(in, subject())));
            for (const af::storage to : sparseStorages)
                EXPECT_TRUE(standsFor(af::sparseConvertTo(a, to), to, in));
        }
    }
}

TEST_P(SparseIn, MayHaveNoEntriesRowsOrColumns) {
    for (const dim4& dims : std::vector<dim4>{{4, 3}, {0, 3}, {4, 0, 1}, {0, 0, 1}}) {
        SCOPED_TRACE(describe(f64, dims));
        const Host zeros(f64, dims);
        const SparseHost none = orderly(zeros, subject());
        for (const array& a :
             {none.upload(), fromHostPointers(none), af::sparse(zeros.upload(), subject())}) {
            EXPECT_EQ(af::sparseGetNNZ(a), 0);
            EXPECT_TRUE(matches(af::dense(a), zeros));
            for (const af::storage to : sparseStorages) {
                EXPECT_TRUE(hasEntries(af::sparseConvertTo(a, to), orderly(zeros, to)));
            }
        }
    }
}

TEST_P(SparseIn, IsMadeFromViews) {
    const SparseHost given = disorderly(example(), subject());
    for (const View view : allViews) {
        SCOPED_TRACE(nameOf(view));
        const Operand in = makeOperand(example(), view);
        EXPECT_TRUE(hasEntries(af::sparse(in.array, subject()), orderly(in.host, subject())));
        if (view == View::broadcast) continue;
        const array a =
            af::sparse(7, 5, makeOperand(given.values, view).array, makeOperand(given.rowIndices, view).array,
                       makeOperand(given.columnIndices, view).array, subject());
        EXPECT_TRUE(hasEntries(a, given));
        EXPECT_TRUE(matches(af::dense(a), example()));
        EXPECT_TRUE(matches(af::matmul(a, identity(f32, {5, 5}).upload()), example()));
    }
}

TEST_P(SparseIn, CopiesHostMemory) {
    const SparseHost given = disorderly(example(), subject());
    EXPECT_TRUE(hasEntries(fromHostPointers(given), given));
}

TEST_P(SparseIn, TakesOverDeviceMemoryOnlyIfItSucceeds) {
    const SparseHost given = disorderly(example(), subject());
    const Meter meter;
    {
        void* values = deviceBlock(given.values);
        void* rows = deviceBlock(given.rowIndices);
        void* columns = deviceBlock(given.columnIndices);
        SparseHost tooSmall = given;
        tooSmall.dims[subject() == AF_STORAGE_CSR ? 1 : 0] = 1;
        EXPECT_TRUE(
            throws(AF_ERR_ARG, {"sparse"}, [&] { fromPointers(tooSmall, values, rows, columns, afDevice); }));
        EXPECT_EQ(meter.usedBuffers(), 3U);
        EXPECT_TRUE(hasEntries(fromPointers(given, values, rows, columns, afDevice), given));
    }
    EXPECT_EQ(meter.usedBuffers(), 0U);
}

TEST_P(SparseIn, DoesNotSeeLaterWritesToItsParts) {
    const SparseHost given = disorderly(example(), subject());
    std::array parts{given.values.upload(), given.rowIndices.upload(), given.columnIndices.upload()};
    const array a = af::sparse(7, 5, parts[0], parts[1], parts[2], subject());
    for (array& part : parts) part(1) = 1000;
    EXPECT_TRUE(hasEntries(a, given));

    af::storage storage = AF_STORAGE_DENSE;
    af::sparseGetInfo(parts[0], parts[1], parts[2], storage, a);
    const std::array<int, 2> rubbish{-1, -1};
    for (const array& part : parts) check(af_write_array(part.get(), rubbish.data(), sizeof rubbish, afHost));
    EXPECT_TRUE(hasEntries(a, given));
}

// Indices that changed after they were checked could send a product outside its operands.
TEST_P(SparseIn, DoesNotSeeLaterWritesThroughAPointer) {
    if (onGpu()) GTEST_SKIP() << "the host cannot write through a pointer to a GPU's memory";
    const SparseHost given = disorderly(example(), subject());
    const array rows = given.rowIndices.upload();
    int* const lockedRows = rows.device<int>();
    const array a = af::sparse(7, 5, given.values.upload(), rows, given.columnIndices.upload(), subject());
    lockedRows[1] = 1000;
    rows.unlock();
    EXPECT_TRUE(hasEntries(a, given));
}

TEST_P(SparseIn, TellsItsShapeTypeAndParts) {
    const SparseHost given = disorderly(example(), subject());
    const array a = given.upload();
    EXPECT_EQ(a.dims(), dim4(7, 5));
    EXPECT_EQ(a.numdims(), 2U);
    EXPECT_EQ(a.elements(), 35);
    EXPECT_EQ(a.type(), f32);
    EXPECT_TRUE(a.issparse() && a.issingle() && a.isreal() && a.isfloating());
    EXPECT_FALSE(a.isempty() || a.isvector() || a.isscalar() || af::dense(a).issparse());
    EXPECT_EQ(af::sparseGetNNZ(a), given.values.elements());

    array values, rows, columns;
    af::storage storage = AF_STORAGE_DENSE;
    af::sparseGetInfo(values, rows, columns, storage, a);
    EXPECT_TRUE(hasEntries(af::sparse(7, 5, values, rows, columns, storage), given));
    af_array onlyRows = nullptr;
    check(af_sparse_get_info(nullptr, &onlyRows, nullptr, nullptr, a.get()));
    EXPECT_TRUE(matches(array(onlyRows), given.rowIndices));
}

TEST_P(SparseIn, IsCopiedEvaluatedAndMoved) {
    const SparseHost given = disorderly(example(), subject());
    array a = given.upload(), twin = a, copy = a.copy();
    const array elsewhere = to(a, oracle);
    a.eval();
    af::eval(twin, copy);
    a = example().upload();
    EXPECT_FALSE(a.issparse());
    EXPECT_TRUE(hasEntries(twin, given));
    EXPECT_TRUE(hasEntries(copy, given));
    EXPECT_EQ(af::getBackendId(elsewhere), oracle);
    EXPECT_TRUE(hasEntries(to(elsewhere, backend()), given));
}

TEST_P(SparseIn, IsCastToAnyTypeThatItMayHave) {
    const SparseHost given = disorderly(example(), subject());
    for (const af::dtype type : lapackTypes) {
        EXPECT_TRUE(standsFor(given.upload().as(type), subject(), model::convert(type, example())));
    }
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"as", "s32"}, [&] { given.upload().as(s32); }));
}

TEST_P(SparseIn, IsTransposed) {
    const Host in = mostlyZero(c32, {7, 5}, 6);
    const array a = disorderly(in, subject()).upload();
    EXPECT_TRUE(matches(af::dense(a.T()), model::transpose(in)));
    EXPECT_TRUE(matches(af::dense(a.H()), adjoint(in)));
    EXPECT_TRUE(matches(af::dense(af::transpose(af::transpose(a, true))), model::transpose(adjoint(in))));
}

TEST_P(SparseIn, PrintsItsEntries) {
    const array a = fromEntries(f32, {40, 50}, {{37, 43, 1.25}}, subject()).upload();
    const char* printed = af::toString("matrix", a, 2);
    const std::string text = printed;
    af::freeHost(printed);
    for (const char* word : {"matrix", "40 50", "1.25", subject() == AF_STORAGE_CSR ? "43" : "37"}) {
        EXPECT_NE(text.find(word), std::string::npos) << text << "lacks " << word;
    }
}

TEST_P(SparseIn, RefusesMalformedIndices) {
    const SparseHost given = disorderly(example(), subject());
    const auto expectRefusal = [&](Host SparseHost::*list, const char* name, dim_t place, Number index) {
        SCOPED_TRACE(testing::Message() << name << '[' << place << "] = " << index.real());
        SparseHost bad = given;
        (bad.*list).set(place, index);
        EXPECT_TRUE(throws(AF_ERR_ARG, {"sparse", name}, [&] { bad.upload(); }));
        EXPECT_TRUE(throws(AF_ERR_ARG, {"sparse", name}, [&] { fromHostPointers(bad); }));
    };
    const dim_t count = given.values.elements();
    for (const auto& [list, name, extent, compressedIn] :
         {std::tuple{&SparseHost::rowIndices, "rowIdx", 7, AF_STORAGE_CSR},
          {&SparseHost::columnIndices, "colIdx", 5, AF_STORAGE_CSC}}) {
        const dim_t last = (given.*list).elements() - 1;
        const bool holdsOffsets = subject() == compressedIn;
        for (const dim_t place : {dim_t{0}, last / 2, last}) {
            const dim_t tooLarge = holdsOffsets ? count + 1 : extent;
            for (const dim_t index : std::array<dim_t, 4>{-1, INT_MIN, tooLarge, INT_MAX}) {
                expectRefusal(list, name, place, index);
            }
        }
        if (!holdsOffsets) continue;
        expectRefusal(list, name, 0, 1);
        expectRefusal(list, name, last, count - 1);
        expectRefusal(list, name, 1, count);
        expectRefusal(list, name, last - 1, 0);
    }
}

TEST_P(SparseIn, FindsOneBadIndexAmongMany) {
    SparseHost bad = orderly(Host::randomWhole(f32, {150, 150}, 7, 1, 8), subject());
    (subject() == AF_STORAGE_CSR ? bad.columnIndices : bad.rowIndices).set(20011, 150);
    EXPECT_TRUE(throws(AF_ERR_ARG, {"sparse"}, [&] { bad.upload(); }));
}

TEST_P(SparseIn, RefusesPartsOfTheWrongLengthOrType) {
    const SparseHost given = disorderly(example(), subject());
    const auto refuses = [&](af_err code, Host SparseHost::*part, const Host& replacement) {
        SparseHost bad = given;
        bad.*part = replacement;
        return throws(code, {"sparse"}, [&] { bad.upload(); });
    };
    for (const auto part : {&SparseHost::values, &SparseHost::rowIndices, &SparseHost::columnIndices}) {
        const Host& good = given.*part;
        EXPECT_TRUE(refuses(AF_ERR_SIZE, part, model::slice(good, {{{0, good.elements() - 1}}})));
        EXPECT_TRUE(refuses(AF_ERR_SIZE, part, model::join(0, good, Host(good.type(), 1))));
        EXPECT_TRUE(
            refuses(part == &SparseHost::values ? AF_ERR_TYPE : AF_ERR_ARG, part, model::convert(s64, good)));
    }
}

TEST_P(Sparse, RefusesOtherBadArguments) {
    const array one{1.0F}, zero{0}, matrix = af::constant(1, 2, 2);
    const int index = 0;
    const auto coo = AF_STORAGE_COO;
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"sparse", "-1"}, [&] { af::sparse(-1, 1, one, zero, zero, coo); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"sparse"}, [&] { af::sparse(1LL << 32, 1, one, zero, zero, coo); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"sparse"}, [&] { af::sparse(0, 1, one, zero, zero, coo); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"sparse"}, [&] { af::sparse(1, 1, one, zero, zero, AF_STORAGE_DENSE); }));
    EXPECT_TRUE(
        throws(AF_ERR_ARG, {"null"}, [&] { af::sparse(1, 1, 1, nullptr, &index, &index, f32, coo); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"sparse", "2x2x3"}, [] { af::sparse(af::constant(1, 2, 2, 3)); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"sparse", "s32"}, [&] { af::sparse(matrix.as(s32)); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"sparseGetNNZ"}, [&] { af::sparseGetNNZ(matrix); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"sparseGetValues"}, [&] { af::sparseGetValues(matrix); }));
}

}  // namespace
}  // namespace kiln::test
