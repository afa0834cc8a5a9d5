// test/python has the versioned tensors of NumPy and PyTorch themselves.
#include <af/internal.h>
#include <gmock/gmock.h>

#include "core/meter.hpp"
#include "ops/dlpack_abi.hpp"
#include "support/tensor.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::span;
using ops::dlpack::Versioned;
using testing::ElementsAre;

Host counting(dim_t count) {
    return Host::generate(s32, count, [](dim_t i) { return Number(i); });
}

/// The 2 x 3 array that a row-major tensor in `counting(6)` is.
Host rowMajor() { return {s32, {2, 3}, {0, 3, 1, 4, 2, 5}}; }

std::vector<std::int64_t> shapeOf(const Taken& taken) {
    return {taken->dl_tensor.shape, taken->dl_tensor.shape + taken->dl_tensor.ndim};
}

/// What the borrower sees now.
Host contentsOf(const Taken& taken) {
    DLManagedTensor alias = *taken;
    alias.deleter = nullptr;
    return Host(fromDLPack(&alias));
}

/// Adds the product to `target`, in its memory.
void multiplyInto(array& target, const array& lhs, const array& rhs) {
    af_array out = target.get();
    const float one = 1;
    check(af_gemm(&out, AF_MAT_NONE, AF_MAT_NONE, &one, lhs.get(), rhs.get(), &one));
}

KILN_SUITE(DLPack, everyBackend());

TEST_P(DLPack, AnImportHasTheTensorsIndicesAndAddress) {
    Offered tensor(counting(6), {2, 3});
    const Meter meter;
    const array a = fromDLPack(&tensor.managed);
    EXPECT_EQ(meter.launches() + meter.peakBytes(), 0U);
    EXPECT_EQ(af::getRawPtr(a), tensor.managed.dl_tensor.data);
    EXPECT_TRUE(matches(a, rowMajor()));
    EXPECT_TRUE(matches(af::sum(a, 1), Host::column(s32, {3, 12})));
}

TEST_P(DLPack, AnImportTakesAnyStrides) {
    Offered backwards(counting(12), {2, 2}, {-1, 5}, 3);
    EXPECT_TRUE(matches(fromDLPack(&backwards.managed), Host(s32, {2, 2}, {3, 2, 8, 7})));
    Offered repeating(counting(2), {2, 2}, {0, 1});
    EXPECT_TRUE(matches(fromDLPack(&repeating.managed), Host(s32, {2, 2}, {0, 0, 1, 1})));
    Offered number(counting(3), {}, {}, 2);
    EXPECT_TRUE(matches(fromDLPack(&number.managed), Host::column(s32, {2})));
    Offered empty(counting(1), {3, 0});
    EXPECT_EQ(fromDLPack(&empty.managed).dims(), af::dim4(3, 0, 1));
    EXPECT_EQ(empty.deletions, 1);
}

TEST_P(DLPack, ALibraryTakesAnImportWhoseUnitAxesHaveOddStrides) {
    Offered column(Host::column(f32, {1, 2, 3}), {3, 1}, {1, 0});
    column.managed.dl_tensor.dtype.code = kDLFloat;
    const array a = fromDLPack(&column.managed);
    EXPECT_TRUE(matches(af::matmulTN(a, a), Host::column(f32, {14})));
}

TEST_P(DLPack, TheDeleterRunsOnceWhenTheLastUserHasGone) {
    for (const bool isConstant : {false, true}) {
        Offered tensor(counting(6), {6});
        array a = fromDLPack(&tensor.managed, nullptr, isConstant);
        a.lock();
        array copy = a;
        std::optional<array> again = fromDLPack(toDLPackVersioned(a));
        a = copy = array();
        EXPECT_EQ(tensor.deletions, 0);
        again.reset();
        EXPECT_EQ(tensor.deletions, 1);
    }
}

TEST_P(DLPack, ResultsKeepTheValuesThatAnImportHadAtTheCall) {
    Offered tensor(counting(6), {2, 3});
    const array a = fromDLPack(&tensor.managed);
    a.unlock();
    const array doubled = a + a;
    const array part = a(1, span);
    tensor.memory()(span) = 9;
    EXPECT_TRUE(matches(doubled / 2, rowMajor()));
    EXPECT_TRUE(matches(part, Host(s32, {1, 3}, {3, 4, 5})));
    EXPECT_EQ(af::sum<int>(a), 54);
}

TEST_P(DLPack, EveryKindOfWriteReachesTheTensor) {
    using Write = std::function<void(array&)>;
    const std::vector<int> values{9, 8, 7, 6};
    for (const Write& write : std::vector<Write>{
             [](array& a) { a(1, 2) = 9; },
             [](array& a) { a(af::seq(1, 4)) = 9; },
             [](array& a) { a(span, af::seq(1, 2)) = a(span, af::seq(0, 1)); },
             [](array& a) { a(a > 3) = 9; },
             [](array& a) {
                 a(Host::column(u32, {4, 1}).upload()) = 9;
             },
             [&](array& a) { a.write(values.data(), sizeof(int) * values.size()); },
         }) {
        for (const std::vector<std::int64_t>& strides : {std::vector<std::int64_t>{3, 1}, {1, 2}, {2, 4}}) {
            Offered tensor(counting(12), {2, 3}, strides);
            array a = fromDLPack(&tensor.managed);
            const Host before(a);
            const array copy = a;
            array expected = before.upload();
            write(expected);
            write(a);
            EXPECT_TRUE(matches(fromDLPack(&tensor.managed), expected));
            EXPECT_TRUE(matches(a, expected));
            EXPECT_TRUE(matches(copy, before));
        }
    }
}

TEST_P(DLPack, AssigningAnElementOfAnImportCostsThatElement) {
    Offered tensor(counting(1000), {10, 100});
    array a = fromDLPack(&tensor.managed);
    const Meter meter;
    a(3, 4) = 1;
    EXPECT_EQ(meter.bytesStored(), sizeof(int));
}

TEST_P(DLPack, AWriteFromAnOverlappingImportReadsOldValues) {
    constexpr int side = 200;
    using Write = std::function<void(array&, const array&)>;
    for (const Write& write : std::vector<Write>{
             [](array&a, const array&b) { a(span, span) = b; },
             [](array&a, const array&b) { a(af::flip(af::range(side), 0), span) = b; },
             [](array&a, const array&b) { multiplyInto(a, b, b); },
         }) {
        Offered tensor(Host::randomWhole(f32, side * side, 1), {side, side}, {1, side});
        tensor.managed.dl_tensor.dtype.code = kDLFloat;
        DLManagedTensor turned = tensor.managed;
        turned.dl_tensor.strides = nullptr;
        array a = fromDLPack(&tensor.managed);
        const array b = fromDLPack(&turned);
        array expected = a.copy();
        write(expected, b.copy());
        write(a, b);
        EXPECT_TRUE(matches(a, expected));
    }
}

TEST_P(DLPack, AConstantImportFusesAndIsNeverWritten) {
    Offered tensor(Host::column(f32, {1, 2, 3, 4}), {2, 2}, {1, 2});
    tensor.managed.dl_tensor.dtype.code = kDLFloat;
    const auto imported = [&] { return fromDLPack(&tensor.managed, nullptr, true); };
    EXPECT_EQ(launchesOf([a = imported()] { return af::sum((a - 1) * (a.T() + 1)); }), 1U);

    array assigned = imported();
    assigned(0) = 7;
    array factors = imported();
    array pivots;
    af::luInPlace(pivots, factors);
    array product = imported();
    multiplyInto(product, assigned, assigned);
    EXPECT_TRUE(matches(product, Host(f32, {2, 2}, {56, 24, 36, 26})));
    EXPECT_TRUE(matches(tensor.memory(), Host::column(f32, {1, 2, 3, 4})));
}

TEST_P(DLPack, ABadTensorIsRefusedByNameAndStaysTheCallers) {
    const auto refuses = [](af_err code, const char* cause, const std::function<void(DLTensor&)>& spoil) {
        Offered tensor(counting(6), {2, 3}, {3, 1});
        spoil(tensor.managed.dl_tensor);
        EXPECT_TRUE(throws(code, {"fromDLPack", cause}, [&] { fromDLPack(&tensor.managed); }));
        EXPECT_EQ(tensor.deletions, 0);
    };
    refuses(AF_ERR_SIZE, "5 dimensions", [](DLTensor& tensor) { tensor.ndim = 5; });
    refuses(AF_ERR_SIZE, "shape", [](DLTensor& tensor) { tensor.shape[1] = -3; });
    refuses(AF_ERR_SIZE, "strides[0]", [](DLTensor& tensor) { tensor.strides[0] = INT64_MIN; });
    refuses(AF_ERR_TYPE, "4 lanes", [](DLTensor& tensor) { tensor.dtype.lanes = 4; });
    refuses(AF_ERR_TYPE, "32 bits", [](DLTensor& tensor) { tensor.dtype.code = kDLComplex; });
    refuses(AF_ERR_ARG, "aligned", [](DLTensor& tensor) { tensor.byte_offset = 2; });
    refuses(AF_ERR_ARG, "data is null", [](DLTensor& tensor) { tensor.data = nullptr; });
    refuses(AF_ERR_NOT_SUPPORTED, "device_type 8",
            [](DLTensor& tensor) { tensor.device.device_type = kDLMetal; });
    EXPECT_TRUE(
        throws(AF_ERR_ARG, {"tensor is null"}, [] { fromDLPack(static_cast<DLManagedTensor*>(nullptr)); }));

    Versioned future{};
    future.major = 2;
    EXPECT_TRUE(throws(AF_ERR_NOT_SUPPORTED, {"DLPack 2"},
                       [&] { fromDLPack(reinterpret_cast<DLManagedTensorVersioned*>(&future)); }));
}

TEST_P(DLPack, AnExportDescribesTheArraysOwnMemory) {
    const array a = Host::randomWhole(f64, {6, 5}, 1).upload();
    const array part = a(af::seq(1, 5, 2), af::seq(2, 3));
    const Meter meter;
    const Taken taken(toDLPack(part));
    EXPECT_EQ(meter.launches(), 0U);
    const DLTensor& tensor = taken->dl_tensor;
    EXPECT_EQ(tensor.data, static_cast<double*>(af::getRawPtr(a)) + 13);
    EXPECT_EQ(tensor.device.device_type, onGpu() ? kDLCUDA : kDLCPU);
    EXPECT_EQ(std::tuple(tensor.dtype.code, tensor.dtype.bits, tensor.dtype.lanes),
              std::tuple(kDLFloat, 64, 1));
    EXPECT_THAT(shapeOf(taken), ElementsAre(3, 2));
    EXPECT_THAT(std::vector(tensor.strides, tensor.strides + 2), ElementsAre(2, 6));
}

TEST_P(DLPack, EveryTypeAndViewComesBackAsItWas) {
    std::vector<af::dtype> types(allTypes.begin(), allTypes.end());
    types.insert(types.end(), {bf16, f8e4m3, f8e5m2});
    for (const af::dtype type : types) {
        const Host values = Host::randomWhole(type, {3, 2, 2}, 1);
        EXPECT_TRUE(matches(fromDLPack(toDLPackVersioned(values.upload())), values));
    }
    for (const View view : allViews) {
        const Operand in = makeOperand(Host::randomWhole(s32, {5, 4, 3}, 1), view);
        const Taken taken(toDLPack(in.array));
        EXPECT_THAT(std::vector(taken->dl_tensor.strides, taken->dl_tensor.strides + 3),
                    testing::Each(testing::Gt(0)));
        EXPECT_TRUE(matches(contentsOf(taken), in.host)) << nameOf(view);
    }
}

TEST_P(DLPack, AnExportHasTheDimensionsThatAreAskedFor) {
    const array column = counting(3).upload();
    EXPECT_THAT(shapeOf(Taken(toDLPack(column))), ElementsAre(3));
    EXPECT_THAT(shapeOf(Taken(toDLPack(column, nullptr, 3))), ElementsAre(3, 1, 1));
    EXPECT_THAT(shapeOf(Taken(toDLPack(column(1), nullptr, 0))), ElementsAre());
    EXPECT_THAT(shapeOf(Taken(toDLPack(array(3, 0, s32)))), ElementsAre(3, 0));
    EXPECT_TRUE(
        throws(AF_ERR_ARG, {"toDLPack", "ndims is 1", "1x3"}, [&] { toDLPack(column.T(), nullptr, 1); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"toDLPack", "sparse"}, [] { toDLPack(af::sparse(af::identity(2, 2))); }));
}

TEST_P(DLPack, AnExportOutlivesItsArrayAndThenFreesTheMemory) {
    const Meter meter;
    Taken taken(toDLPack(counting(6).upload() + 0));
    const array other = Host(s32, 6).upload();
    EXPECT_TRUE(matches(contentsOf(taken), counting(6)));
    taken.reset();
    EXPECT_EQ(meter.usedBuffers(), 1U);
}

TEST_P(DLPack, AnExportSharesWritesUntilItIsDeleted) {
    array a = counting(3).upload();
    const array before = a * 2;
    Taken taken(toDLPack(a));
    const array meanwhile = a * 3;
    a(0) = 7;
    EXPECT_TRUE(matches(contentsOf(taken), Host::column(s32, {7, 1, 2})));

    DLManagedTensor alias = *taken;
    alias.deleter = nullptr;
    {
        array borrowers = fromDLPack(&alias);
        borrowers(2) = 8;
    }
    taken.reset();
    EXPECT_TRUE(matches(a, Host::column(s32, {7, 1, 8})));
    EXPECT_TRUE(matches(before + meanwhile, Host::column(s32, {0, 5, 10})));
    EXPECT_FALSE(a.isLocked());
    EXPECT_EQ(launchesOf([&] { return a * 2 + 1; }), 1U);
}

TEST_P(DLPack, AnExportedSliceKeepsItsMemoryAndItsParentMoves) {
    for (const bool writesParent : {false, true}) {
        array parent = counting(6).upload();
        array slice = parent(af::seq(1, 5, 2));
        const Taken taken(toDLPack(slice));
        if (writesParent) parent(3) = 8;
        slice(0) = 9;
        EXPECT_TRUE(matches(contentsOf(taken), Host::column(s32, {9, 3, 5})));
        EXPECT_TRUE(matches(parent, Host::column(s32, {0, 1, 2, writesParent ? 8.0L : 3.0L, 4, 5})));
    }
}

TEST_P(DLPack, ABorrowerCannotChangeWhatAStepOrASparseMatrixCountsOn) {
    const auto spoil = [](const array& in) {
        array borrowers = fromDLPack(toDLPack(in));
        borrowers(span) = 2;
    };
    const array given = counting(3).upload();
    array out;
    const Step step = capture({&out}, [&] { out = given * 2; });
    spoil(given);
    step();
    EXPECT_TRUE(matches(out, Host::column(s32, {0, 2, 4})));

    const array columns = counting(3).upload();
    const array made = af::sparse(3, 3, af::constant(1, 3), counting(4).upload(), columns);
    const array converted = af::sparse(af::identity(3, 3));
    spoil(columns);
    spoil(af::sparseGetColIdx(converted));
    EXPECT_TRUE(matches(af::dense(made), af::identity(3, 3)));
    EXPECT_TRUE(matches(af::dense(converted), af::identity(3, 3)));
}

TEST_P(DLPack, ReadOnlyMemoryIsFlaggedOrElseCopied) {
    Offered tensor(counting(6), {6});
    const array a = fromDLPack(&tensor.managed, nullptr, true);
    DLManagedTensorVersioned* flagged = toDLPackVersioned(a);
    EXPECT_EQ(reinterpret_cast<Versioned*>(flagged)->flags, Versioned::readOnly);
    array again = fromDLPack(flagged);
    EXPECT_EQ(af::getRawPtr(again), tensor.managed.dl_tensor.data);
    again(0) = 7;
    EXPECT_TRUE(matches(tensor.memory(), counting(6)));
    EXPECT_NE(Taken(toDLPack(a))->dl_tensor.data, tensor.managed.dl_tensor.data);

    auto* reversed = reinterpret_cast<Versioned*>(toDLPackVersioned(a(af::seq(5, 0, -1))));
    EXPECT_EQ(std::pair(reversed->flags, reversed->tensor.strides[0]), std::pair(Versioned::copied, 1L));
    reversed->deleter(reversed);
}

TEST_P(DLPack, AStepsVariableIsExportedAsItIsNow) {
    array a = counting(3).upload();
    const Step step = capture({&a}, [&] { a += 1; });
    step();
    const Taken taken(toDLPack(a));
    step();
    step();
    EXPECT_TRUE(matches(contentsOf(taken), Host::column(s32, {1, 2, 3})));
    EXPECT_TRUE(
        throws(AF_ERR_NOT_SUPPORTED, {"another library"}, [&] { capture({&a}, [&] { toDLPack(a); }); }));
}

TEST_P(DLPack, AStepReadsAListedImportAtEachReplay) {
    Offered tensor(counting(3), {3});
    array in = fromDLPack(&tensor.managed);
    array out;
    const Step step = capture({&in, &out}, [&] { out = in * 2; });
    tensor.memory()(span) = 5;
    step();
    EXPECT_TRUE(matches(out, Host::column(s32, {10, 10, 10})));
}

}  // namespace
}  // namespace kiln::test
