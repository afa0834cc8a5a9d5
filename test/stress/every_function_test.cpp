// Each kind of fault that can be put as one rule for the whole catalogue.
#include <gmock/gmock.h>

#include <cmath>
#include <optional>

#include "stress/catalogue.hpp"

namespace kiln::test {
namespace {

using af::dim4;

constexpr dim_t order = 6;

Outcome run(const Call& call, Operands in, int axis) { return outcomeOf(call(in, axis), in); }

/// The same elements, with `a` and `b` in another shape and the outcome as columns.
Outcome runReshaped(const Call& call, const Host& a, const Host& b, const dim4& dims, int axis) {
    Outcome outcome = run(call, {model::reshape(a, dims).upload(), model::reshape(b, dims).upload()}, axis);
    for (Host& each : outcome) each = model::reshape(each, dim4(each.elements()));
    return outcome;
}

/// What a sum, a product, an extreme or a mean of nothing can be.
bool isOfNothing(Number value) { return value == 0.0L || value == 1.0L || !std::isfinite(value.real()); }

/// Nothing if the call is refused, which it must be by name and as the caller's mistake.
std::optional<Outcome> runOrBeRefused(const Call& call, const Host& a, const Host& b, int axis) {
    try {
        return run(call, {a.upload(), b.upload()}, axis);
    } catch (const af::exception& error) {
        EXPECT_THAT(error.err(), testing::AnyOf(AF_ERR_ARG, AF_ERR_SIZE, AF_ERR_BATCH, AF_ERR_NOT_SUPPORTED))
            << error.what();
        EXPECT_THAT(error.what(), testing::ContainsRegex("^[^ ]+: ."));
        return std::nullopt;
    }
}

std::vector<dim4> emptyShapes() {
    return {dim4(0), dim4(0, 0, 1), dim4(0, order), dim4(order, 0), dim4(order, order, 0)};
}

KILN_SUITE_OVER_FAMILIES(EveryFunction, everyFamily());
KILN_SUITE_OVER_FAMILIES(EveryWrite, everyFamilyOfWrites());

// So positions are counted in a view, and a write to the last owner of a buffer lands in the right place.
TEST_P(EveryFunction, GivesForViewsAndPendingOperandsWhatItGivesForStoredCopies) {
    const Host matrix = wellConditioned(type(), order);
    // A GPU would compile most kernels anew for each form.
    const std::vector forms = onGpu() ? std::vector{pendingForm, steppedForm} : everyLazyForm();
    for (const Call& call : calls()) {
        for (const int axis : call.axesOfAMatrix()) {
            SCOPED_TRACE(testing::Message() << call.text << " with axis " << axis);
            const Outcome expected = run(call, storedForm.make(matrix), axis);
            for (const Form& form : forms)
                EXPECT_TRUE(sameOutcome(run(call, form.make(matrix), axis), expected)) << form.name;
        }
    }
}

TEST_P(EveryWrite, ShowsInItsTargetAndNowhereElse) {
    const Host matrix = wellConditioned(type(), order);
    for (const Call& call : calls()) {
        for (const Form& form : {storedForm, pendingForm, steppedForm}) {
            SCOPED_TRACE(testing::Message() << call.text << ", " << form.name);
            Operands in = form.make(matrix);
            const af::array earlier = in.a * 1;
            call(in, 0);
            EXPECT_FALSE(matches(in.a, matrix));
            EXPECT_TRUE(matches(in.b, model::transpose(matrix)));
            EXPECT_TRUE(matches(earlier, matrix));
        }
    }
}

TEST_P(EveryFunction, IgnoresAxesOfExtentOne) {
    const Host a = Host::randomWhole(type(), {order}, 1, 1, 8);
    const Host b = Host::randomWhole(type(), {order}, 2, 1, 8);
    for (const Call& call : calls()) {
        if (!call.takesAxis()) continue;
        SCOPED_TRACE(call.text);
        const Outcome along = runReshaped(call, a, b, {order}, 0);
        const Outcome across = runReshaped(call, a, b, {order}, 3);
        for (int axis = 1; axis < 4; ++axis) {
            dim4 dims(1, 1, 1, 1);
            dims[axis] = order;
            EXPECT_TRUE(sameOutcome(runReshaped(call, a, b, dims, axis), along)) << "along " << axis;
            if (axis < 3) {
                EXPECT_TRUE(sameOutcome(runReshaped(call, a, b, dims, axis + 1), across))
                    << "across " << axis;
            }
        }
    }
}

TEST_P(EveryFunction, MakesNothingOfEmptyOperands) {
    for (const Call& call : calls()) {
        for (const dim4& dims : emptyShapes()) {
            for (const int axis : call.axesOfAMatrix()) {
                SCOPED_TRACE(testing::Message() << call.text << " on " << dims << " with axis " << axis);
                const Host empty(type(), dims);
                for (const Host& result : runOrBeRefused(call, empty, empty, axis).value_or(Outcome())) {
                    if (result.type() == u8) continue;  // text
                    for (dim_t i = 0; i < result.elements(); ++i) ASSERT_PRED1(isOfNothing, result[i]);
                }
            }
        }
    }
}

TEST_P(EveryFunction, TakesOrRefusesOneEmptyOperand) {
    const Host full = wellConditioned(type(), order);
    for (const Call& call : calls()) {
        for (const dim4& dims : emptyShapes()) {
            SCOPED_TRACE(testing::Message() << call.text << " with one operand of " << dims);
            const Host empty(type(), dims);
            runOrBeRefused(call, full, empty, 0);
            if (const auto outcome = runOrBeRefused(call, empty, full, 0)) {
                EXPECT_TRUE(matches(outcome->back(), full));
            }
        }
    }
}

}  // namespace
}  // namespace kiln::test
