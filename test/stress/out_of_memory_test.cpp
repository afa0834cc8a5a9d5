// Each allocation fails in turn. The call says so, harms and leaks nothing, and succeeds when it is repeated.
#include <cmath>

#include "library/signals.hpp"
#include "stress/catalogue.hpp"
#include "stress/rationing_manager.hpp"
#include "support/scratch_directory.hpp"

namespace kiln::test {
namespace {

using af::array;
using Action = std::function<void()>;

enum class Pressure : bool { none, high };

/// One run of a program, in which the allocation of a given number fails.
class Trial {
public:
    Trial(int failing, Pressure pressure) : failing_(failing) {
        if (pressure == Pressure::high) manager_.applyPressure();
    }
    Trial(const Trial&) = delete;
    Trial& operator=(const Trial&) = delete;
    ~Trial() { EXPECT_EQ(manager_.blocksInUse(), 0U); }

    /// Allocations count from here.
    void begin() { manager_.refuseAfter(failing_); }

    /// If the failure falls in `action`, checks the damage and repeats it.
    void attempt(
        const Action& action, const Action& expectNoHarm = [] {}) {
        try {
            action();
            EXPECT_FALSE(manager_.hasRefused()) << "the failure was swallowed";
        } catch (const af::exception& error) {
            EXPECT_EQ(error.err(), AF_ERR_NO_MEM) << error.what();
            EXPECT_TRUE(manager_.hasRefused()) << error.what();
            hasFailed_ = manager_.hasRefused();
            end();
            expectNoHarm();
            action();
        }
    }

    void end() { manager_.relent(); }
    bool hasFailed() const { return hasFailed_; }

private:
    RationingManager manager_;
    int failing_;
    bool hasFailed_ = false;
};

/// Returns how many allocations there were.
int failEachAllocation(const std::function<void(Trial&)>& program, Pressure pressure = Pressure::none) {
    for (int failing = 0;; ++failing) {
        SCOPED_TRACE(testing::Message() << "when allocation " << failing << " fails");
        Trial trial(failing, pressure);
        program(trial);
        if (!trial.hasFailed()) return failing;
    }
}

int failEachAllocation(const Call& call, const Form& form, const Host& matrix,
                       Pressure pressure = Pressure::none) {
    SCOPED_TRACE(testing::Message() << call.text << ", " << form.name << " " << matrix.dims());
    Operands undisturbed = form.make(matrix);
    const Outcome given = outcomeOf({}, form.make(matrix));
    const Outcome expected = outcomeOf(call(undisturbed, 0), undisturbed);
    const auto program = [&](Trial& trial) {
        Operands in = form.make(matrix);
        Results results;
        trial.begin();
        trial.attempt([&] { results = call(in, 0); },
                      [&] { EXPECT_TRUE(sameOutcome(outcomeOf({}, in), given)) << "an operand was harmed"; });
        trial.attempt([&] { evaluateTogether(results); });
        trial.attempt([&] { in.a.eval(); });
        trial.end();
        EXPECT_TRUE(sameOutcome(outcomeOf(results, in), expected));
    };
    return failEachAllocation(program, pressure);
}

KILN_SUITE_OVER_FAMILIES(OutOfMemoryIn, everyFamily());

TEST_P(OutOfMemoryIn, EachCall) {
    const Host matrix = wellConditioned(type(), 6);
    for (const Call& call : calls()) {
        int allocations = 0;
        for (const Form& form : {storedForm, pendingForm, steppedForm})
            allocations += failEachAllocation(call, form, matrix);
        EXPECT_GT(allocations, 0) << call.text;
    }
}

// These take workspaces, and on a GPU go to the libraries.
TEST_P(OutOfMemoryIn, EachCallOnLargerOperands) {
    const Host matrix = wellConditioned(type(), 130);
    int allocations = 0;
    for (const Call& call : calls()) allocations += failEachAllocation(call, storedForm, matrix);
    EXPECT_GT(allocations, 0);
}

KILN_SUITE_OVER_FAMILIES(OutOfMemoryInAWrite, everyFamilyOfWrites());

// Then even a step that would stay pending can fail, and so must come before the write.
TEST_P(OutOfMemoryInAWrite, UnderPressure) {
    for (const Call& call : calls())
        EXPECT_GT(failEachAllocation(call, steppedForm, wellConditioned(type(), 6), Pressure::high), 0);
}

// A factorization clears such a matrix beforehand, and fills it with NaN afterwards.
TEST_P(OutOfMemoryInAWrite, ToAMatrixThatHasNoAnswer) {
    Host matrix = wellConditioned(type(), 6);
    matrix.set(0, NAN);
    int allocations = 0;
    for (const Call& call : calls()) allocations += failEachAllocation(call, storedForm, matrix);
    EXPECT_GT(allocations, 0);
}

KILN_SUITE(OutOfMemory, everyBackend());

TEST_P(OutOfMemory, AWriteKeepsTheArraysThatShareItsTarget) {
    const Host matrix = wellConditioned(f32, 6);
    const Host negated = model::map(f32, matrix, std::negate());
    const Host identity(af::identity(6, 6));
    const int allocations = failEachAllocation([&](Trial& trial) {
        array target = matrix.upload();
        const array factor = identity.upload();
        const array reader = -target;
        const array readerOfASlice = 0 - target.cols(0, 5);
        const float alpha = -1;
        const float beta = 0;
        af_array handle = target.get();
        trial.begin();
        trial.attempt(
            [&] { check(af_gemm(&handle, AF_MAT_NONE, AF_MAT_NONE, &alpha, handle, factor.get(), &beta)); });
        trial.end();
        EXPECT_TRUE(matches(target, negated));
        EXPECT_TRUE(matches(reader, negated));
        EXPECT_TRUE(matches(readerOfASlice, negated));
    });
    EXPECT_GT(allocations, 1);
}

TEST_P(OutOfMemory, ADrawDoesNotChangeTheNumbersThatFollow) {
    for (const auto kind : {AF_RANDOM_ENGINE_PHILOX, AF_RANDOM_ENGINE_THREEFRY, AF_RANDOM_ENGINE_MERSENNE}) {
        SCOPED_TRACE(kind);
        const std::array<std::function<array(af::randomEngine&)>, 3> draws{
            [](af::randomEngine& engine) { return af::randu(5, f32, engine); },
            [](af::randomEngine& engine) { return af::randn(7, f16, engine); },
            [](af::randomEngine& engine) { return af::randu(3, u64, engine); }};
        af::randomEngine undisturbed(kind, 7);
        Outcome expected;
        for (const auto& draw : draws) expected.emplace_back(draw(undisturbed));

        const auto program = [&](Trial& trial) {
            af::randomEngine engine(kind, 7);
            Results drawn;
            trial.begin();
            for (const auto& draw : draws) trial.attempt([&] { drawn.push_back(draw(engine)); });
            trial.attempt([] { af::sync(); });
            trial.end();
            EXPECT_TRUE(sameOutcome({drawn.begin(), drawn.end()}, expected));
        };
        for (const Pressure pressure : {Pressure::none, Pressure::high})
            EXPECT_GE(failEachAllocation(program, pressure), 3);
    }
}

TEST_P(OutOfMemory, AStepGoesOnAsIfNothingHadHappened) {
    KILN_NEEDS_FFT();
    const Host matrix = wellConditioned(f32, 130);
    const auto train = [&](Operands state, const std::function<void(const Action&)>& attempt) {
        af::randomEngine engine(AF_RANDOM_ENGINE_PHILOX, 7);
        Step step;
        attempt([&] {
            step = capture({&state.a, &state.b}, [&] {
                const array noise = af::randu(matrix.dims(), f32, engine);
                state.a = af::sort(af::real(af::fft2(state.a)) / 1e4 + noise, 1);
                state.b(0, 0) += state.a(0, 0);
            });
        });
        // Whatever is kept has to move out before a later replay overwrites it.
        Results kept;
        for (int round = 0; round < 3; ++round) {
            attempt(step);
            kept.insert(kept.end(), {state.a, state.b});
        }
        attempt([&] { kept.push_back(af::randu(4, f32, engine)); });
        return kept;
    };
    const Outcome expected =
        outcomeOf(train(steppedForm.make(matrix), [](const Action& action) { action(); }), {});
    const int allocations = failEachAllocation([&](Trial& trial) {
        const Operands start = steppedForm.make(matrix);
        trial.begin();
        const Results kept = train(start, [&](const Action& action) { trial.attempt(action); });
        trial.end();
        EXPECT_TRUE(sameOutcome(outcomeOf(kept, {}), expected));
    });
    EXPECT_GT(allocations, 3);
}

TEST_P(OutOfMemory, ASaveKeepsTheArraysThatTheFileHad) {
    const Host matrix = wellConditioned(f32, 6);
    for (const bool appends : {false, true}) {
        const int allocations = failEachAllocation([&](Trial& trial) {
            const ScratchDirectory directory;
            const std::string file = directory.path() / "arrays";
            af::saveArray("old", matrix.upload(), file.c_str());
            const Operands in = pendingForm.make(matrix);
            trial.begin();
            trial.attempt(
                [&] { EXPECT_EQ(af::saveArray("new", in.b, file.c_str(), appends), appends ? 1 : 0); },
                [&] {
                    EXPECT_TRUE(matches(af::readArray(file.c_str(), "old"), matrix));
                    EXPECT_EQ(af::readArrayCheck(file.c_str(), "new"), -1);
                });
            trial.end();
            EXPECT_TRUE(matches(af::readArray(file.c_str(), "new"), model::transpose(matrix)));
        });
        EXPECT_GT(allocations, 0);
    }
}

}  // namespace
}  // namespace kiln::test
