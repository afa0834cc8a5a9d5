#include <thread>

#include "core/meter.hpp"
#include "library/signals.hpp"
#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::seq;
using State = std::vector<array>;

std::vector<array*> listOf(State& state) {
    std::vector<array*> list;
    for (array& each : state) list.push_back(&each);
    return list;
}

/// Whether replays do just what calls do, from one seed.
testing::AssertionResult replaysAsItRuns(const State& start, const std::function<void(State&)>& body,
                                         int steps = 5, const Tolerance& tolerance = {}) {
    State called = start;
    af::setSeed(7);
    for (int i = 0; i < steps; ++i) body(called);
    const array nextDraw = af::randu(4);

    State replayed = start;
    af::setSeed(7);
    const Step step = capture(listOf(replayed), [&] { body(replayed); });
    for (int i = 0; i < steps; ++i) step();
    for (std::size_t i = 0; i < start.size(); ++i) {
        if (auto same = matches(replayed[i], called[i], tolerance); !same) return same << " in array " << i;
    }
    return matches(af::randu(4), nextDraw);
}

array numbers(const af::dim4& dims, int seed = 1) { return Host::randomWhole(s32, dims, seed).upload(); }

KILN_SUITE(Capture, everyBackend());

TEST_P(Capture, CarriesStateFromStepToStep) {
    EXPECT_TRUE(replaysAsItRuns({numbers(5000), numbers(5000, 2), array()}, [](State& s) {
        s[0] = 3 * s[0] + af::shift(s[1], 1);
        s[1] = af::accum(s[0] % 5) - af::sum(s[1]);
        s[2] = af::max(s[1]) + s[0](seq(3));
    }));
}

TEST_P(Capture, TakesResultsThatAreOtherArraysOrViews) {
    const array given = numbers(6, 9);
    const State start{numbers(6), numbers(6, 2), numbers(6, 3), numbers(6, 4), array(), array(), array()};
    EXPECT_TRUE(replaysAsItRuns(start, [&](State& s) {
        std::swap(s[0], s[1]);
        s[2] = s[2](seq(5, 0, -1));
        s[3] = s[3] + s[0];
        s[3].eval();
        s[4] = s[3];
        s[5] = given;
    }));
}

TEST_P(Capture, WritesInPlace) {
    EXPECT_TRUE(replaysAsItRuns({af::constant(0, 9, s32), af::constant(0, 1, s32), numbers(9)}, [](State& s) {
        s[0](s[1]) = 10 + s[1];
        s[1] += 1;
        s[2](0) = s[2](8) + 1;
        s[2] = af::shift(s[2], 2);
    }));

    array large = af::constant(0, 1 << 20);
    const Step step = capture({&large}, [&] { large(3) += 1; });
    step();
    const array before = large(seq(2, 4));
    const Meter meter;
    step();
    step();
    EXPECT_LT(meter.peakBytes(), 1U << 16U);
    EXPECT_TRUE(matches(before, Host::column(f32, {0, 1, 0})));
    EXPECT_EQ(large(3).scalar<float>(), 3);
}

TEST_P(Capture, RandomDrawsGoOn) {
    const State start{af::constant(0, 5001), af::constant(0, 64, 100, f64), array()};
    EXPECT_TRUE(replaysAsItRuns(start,
                                [](State& s) {
                                    s[0] += af::randu(5001);
                                    const array normal = af::randn(64, 100, f64);
                                    s[1] += normal - af::max(normal, 0);
                                    s[2] = af::sum(af::randu(33, u8));
                                },
                                4, {.absolute = 1e-5}));

    af::randomEngine engine(AF_RANDOM_ENGINE_THREEFRY, 3);
    af::randomEngine twin(AF_RANDOM_ENGINE_THREEFRY, 3);
    array drawn;
    const Step step = capture({&drawn}, [&] { drawn = af::randu(7, f32, engine); });
    for (int round = 0; round < 3; ++round) {
        for (int i = 0; i < 2; ++i) {
            step();
            EXPECT_TRUE(matches(drawn, af::randu(7, f32, twin)));
        }
        for (af::randomEngine* each : {&engine, &twin})
            round == 0 ? each->setSeed(11) : af::randu(99, f32, *each).eval();
    }
}

TEST_P(Capture, ReplaysLibraryCalls) {
    KILN_NEEDS_FFT();
    const array filter = Host::random(f32, 5, 3, -0.3, 0.3).upload();
    const array sparse = af::sparse(af::lower(af::constant(0.01, 64, 64)));
    const array feedback = Host::column(f32, {1, -0.5}).upload();
    const State start{Host::random(f32, {64, 64}, 1, -1, 1).upload(), array(), array()};
    EXPECT_TRUE(replaysAsItRuns(
        start,
        [&](State& s) {
            const array smooth =
                af::convolve1(af::medfilt(s[0], 3, 3), filter) + af::iir(filter, feedback, s[0]);
            const array waves = af::fftC2R<1>(af::fftR2C<1>(smooth), false, 1.0 / 64);
            s[0] = af::sin(af::matmul(af::sort(waves), s[0]) / 64 + af::matmul(sparse, s[0]));
            s[1] = linear(s[0].as(f16), waves.as(f16), {}, KILN_ACTIVATION_RELU);
            s[2] = scan(s[0], [](const array& a, const array& b) { return af::max(a, b); });
        },
        3, {.absolute = 1e-3}));
}

TEST_P(Capture, UsesMemoryAgainInALargeStep) {
    const auto body = [](State& s) {
        for (int i = 0; i < 60; ++i) {
            s[i % 2] = af::shift(s[i % 2], 1) * 3 + (i % 7 == 0 ? s[1 - i % 2] : s[i % 2]);
            s[i % 2].eval();
        }
    };
    State state{numbers(1 << 20), numbers(1 << 20, 2)};
    EXPECT_TRUE(replaysAsItRuns(state, body, 3));
    const Meter meter;
    const Step step = capture(listOf(state), [&] { body(state); });
    EXPECT_LT(meter.peakBytes(), 25 * state[0].bytes());
}

TEST_P(Capture, UsesMemoryAgainForTemporariesOfChangingSizes) {
    constexpr int length = 1 << 20;
    for (const int change : {2000, -2000}) {
        const auto body = [&](State& s) {
            for (int i = 0; i < 100; ++i) {
                const seq part(length / 2.0 + i * change);
                s[0](part) = af::flip(s[0](part), 0) + i;
            }
            s[0] = af::accum(s[0]);
        };
        State state{numbers(length)};
        EXPECT_TRUE(replaysAsItRuns(state, body, 3));
        const Meter meter;
        const Step step = capture(listOf(state), [&] { body(state); });
        EXPECT_LT(meter.peakBytes(), 25 * state[0].bytes());
    }
}

TEST_P(Capture, ReadsALockedArrayOfItsListAfresh) {
    array input = af::constant(0, 2, s32);
    array out;
    input.lock();
    const Step step = capture({&input, &out}, [&] { out = 2 * input; });
    for (const int value : {3, 4}) {
        input(1) = value;
        step();
        EXPECT_TRUE(matches(out, Host::column(s32, {0, 2.0 * value})));
    }
    EXPECT_TRUE(input.isLocked());
    input.unlock();
}

TEST_P(Capture, ChangesNothingUntilItIsReplayed) {
    array x = Host::column(s32, {1, 2}).upload();
    array out;
    int calls = 0;
    const Step step = capture({&x, &out}, [&] { ++calls, x += 1, out = 2 * x; });
    EXPECT_TRUE(matches(x, Host::column(s32, {1, 2})));
    EXPECT_TRUE(out.isempty());
    step();
    const Meter meter;
    for (int i = 0; i < 9; ++i) step();
    EXPECT_EQ(calls, 1);
    EXPECT_EQ(meter.launches(), 9U);
    EXPECT_EQ(meter.peakBytes(), 0U);
    EXPECT_TRUE(matches(out, Host::column(s32, {22, 24})));
}

TEST_P(Capture, KeepsArraysValues) {
    array x = Host::column(s32, {1, 2}).upload();
    array input = x;
    array out;
    array given = af::constant(100, 2, s32) + x;
    const Step step = capture({&x, &input, &out}, [&] { x += input, out = x + given; });
    given(0) = -1;
    State history;
    for (int i = 1; i <= 4; ++i) {
        input = af::constant(i, 2, s32);
        step();
        history.insert(history.end(), {x, x(1), out * 1, input});
    }
    x(0) = 0;
    step();
    EXPECT_TRUE(matches(x, Host::column(s32, {4, 16})));
    for (int i = 1, total = 0; i <= 4; ++i) {
        total += i;
        EXPECT_TRUE(matches(history[4 * i - 4], Host::column(s32, {1.0 + total, 2.0 + total})));
        EXPECT_EQ(history[4 * i - 3].scalar<int>(), 2 + total);
        EXPECT_TRUE(matches(history[4 * i - 2], Host::column(s32, {102.0 + total, 104.0 + total})));
        EXPECT_TRUE(matches(history[4 * i - 1], af::constant(i, 2, s32)));
    }
}

TEST_P(Capture, EvaluatesWhatWasPendingOnlyOnce) {
    const array noise = af::randu(100);
    const array weights = af::exp(af::sum(af::randu(100, 9), 1));
    array x = af::constant(0, 100);
    const Step step = capture({&x}, [&] { x += noise * weights; });
    step();
    const Meter meter;
    step();
    EXPECT_EQ(meter.launches(), 1U);
    EXPECT_TRUE(matches(x, 2 * noise * weights, {.ulps = 2}));
}

TEST_P(Capture, StepsShareArrays) {
    array x = af::constant(1, 3, s32);
    array listed;
    array unlisted;
    Step doubling = capture({&x}, [&] { x *= 2; });
    doubling();
    const Step follows = capture({&x, &listed}, [&] { listed = x + 1; });
    const Step stays = capture({&unlisted}, [&] { unlisted = x + 1; });
    for (int i = 0; i < 3; ++i) {
        doubling();
        follows();
        stays();
        EXPECT_TRUE(matches(listed, af::constant((4 << i) + 1, 3, s32)));
        EXPECT_TRUE(matches(unlisted, af::constant(3, 3, s32)));
    }
    doubling();
    doubling = Step();
    EXPECT_TRUE(matches(x + af::constant(0, 3, s32).copy(), af::constant(32, 3, s32)));
}

TEST_P(Capture, LeavesOutOtherThreadsWork) {
    EXPECT_TRUE(replaysAsItRuns({numbers(3)}, [&](State& s) {
        const array pending = af::sum(s[0]) + af::randu(3, s32);
        std::thread([&] {
            af::setBackend(backend());
            af::randomEngine own;
            for (int i = 0; i < 9; ++i) af::sum(af::randu(af::dim4(5), f32, own)).eval();
            af::sync();
        }).join();
        s[0] += pending;
    }));

    array x = numbers(100);
    array theirs = numbers(100);
    const Step step = capture({&x}, [&] {
        x += 1;
        std::thread([&] { theirs = Host(theirs + 5).upload(), theirs = to(theirs, backend()); }).join();
    });
    step();
    step();
    EXPECT_TRUE(matches(theirs, x + 3));
}

TEST_P(Capture, RefusesWhatCannotBeReplayedAndLosesNothing) {
    const Host start = Host::random(f32, {4, 4}, 1);
    array x = start.upload();
    array unlisted = start.upload();
    const auto refuses = [&](const std::string& cause, const std::function<void()>& rest) {
        EXPECT_TRUE(throws(AF_ERR_NOT_SUPPORTED, {"cannot be replayed", cause}, [&] {
            capture({&x}, [&] {
                x(0) += 1;
                rest();
            });
        }));
        EXPECT_TRUE(matches(x, start)) << cause;
    };
    const array elsewhere = to(x, oracle);
    af::randomEngine mersenne(AF_RANDOM_ENGINE_MERSENNE);
    refuses("reads a value back", [&] { af::sum<float>(x); });
    refuses("size of a result", [&] { af::where(x); });
    refuses("factorizes", [&] { x = af::inverse(x); });
    refuses("reads a value back", [&] { EXPECT_THROW(x.scalar<float>(), af::exception); });
    refuses("from the host", [&] { x(af::span, 0) += array(4, {1.0F, 2.0F, 3.0F, 4.0F}); });
    refuses("from 4x4 f32 into 4x8 f32", [&] { x = af::join(1, x, x); });
    refuses("into 4x4 f16", [&] { x = x.as(f16); });
    refuses("takes its address", [&] { x.device<float>(); });
    refuses("Mersenne", [&] { x += af::randu(x.dims(), f32, mersenne); });
    refuses("another thread", [&] { std::thread([&] { x = x * 2; }).join(); });
    array locked = start.upload();
    locked.lock();
    refuses("locked array", [&] { x += locked; });
    refuses("sets a seed", [&] { af::setSeed(1); });
    refuses("captures another", [&] { capture({}, [] {}); });
    refuses("another device", [&] { (elsewhere + 1).eval(); });
    refuses("not in its list", [&] { unlisted(0) = 5; });
    EXPECT_TRUE(matches(unlisted, start));
    refuses("leaves a 4x4 f32 result in an array that is not in its list", [&] { unlisted = unlisted * 2; });
    EXPECT_TRUE(matches(unlisted, 2 * x));

    EXPECT_THROW(capture({&x}, [&] { x += 1, throw std::out_of_range("the user's own"); }),
                 std::out_of_range);
    EXPECT_TRUE(matches(x, start));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"kiln::capture", "0 and 1", "same variable"}, [&] {
        capture({&x, &x}, [] {});
    }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"kiln::Step", "null"}, Step()));

    const Step changesLocked = capture({&locked}, [&] { locked(0) += 1; });
    EXPECT_TRUE(throws(AF_ERR_ARG, {"array 0 of the list is locked"}, changesLocked));
    locked.unlock();

    array first;
    array second;
    const std::vector<array*> list{&first, &second, &x};
    const array sparse = af::sparse(x);
    EXPECT_TRUE(throws(AF_ERR_NOT_SUPPORTED, {"array 1", "empty"},
                       [&] { capture(list, [&] { second = af::join(0, second, x); }); }));
    EXPECT_TRUE(throws(AF_ERR_NOT_SUPPORTED, {"array 1", "empty"},
                       [&] { capture(list, [&] { first = second, second = x; }); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"sparse"}, [&] { capture(list, [&] { x += 1, first = sparse; }); }));
    EXPECT_TRUE(first.isempty() && second.isempty());
    EXPECT_TRUE(matches(x, start));

    const Step step = capture({&unlisted, &x}, [&] { unlisted += x; });
    refuses("replays another", step);
    x = x.col(0);
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"array 1 of the list is 4x1 f32", "4x4"}, step));
    EXPECT_TRUE(matches(unlisted, 2 * start.upload()));
}

TEST_P(Capture, IsCalledFromC) {
    std::array<af_array, 2> handles{};
    check(af_retain_array(handles.data(), Host::column(s32, {3}).upload().get()));
    const auto square = [](void* context) {
        auto& [x, previous] = *static_cast<std::array<af_array, 2>*>(context);
        af_release_array(std::exchange(previous, x));
        return af_mul(&x, previous, previous, false);
    };
    af_array* const list[] = {handles.data(), &handles[1]};
    kiln_step step = nullptr;
    check(kiln_capture(&step, list, 2, square, &handles));
    check(kiln_replay(step));
    check(kiln_replay(step));
    check(kiln_release_step(step));
    EXPECT_EQ(array(handles[0]).scalar<int>(), 81);
    EXPECT_EQ(array(handles[1]).scalar<int>(), 9);
}

}  // namespace
}  // namespace kiln::test
