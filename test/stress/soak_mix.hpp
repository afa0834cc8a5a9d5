// A seeded stream of calls from every family, on arrays of changing shapes.
#pragma once

#include <array>
#include <functional>
#include <random>
#include <thread>
#include <vector>

#include "support/scratch_directory.hpp"
#include "support/support.hpp"

namespace kiln::test {

/// Each operation reads stored matrices, mostly small ones, so that a GPU has few kernels to compile.
class SoakMix {
public:
    SoakMix() {
        addArrayWork();
        addReductions();
        addLibraryCalls();
        addHousekeeping();
        choose_ = {weights_.begin(), weights_.end()};
        for (af::array& matrix : matrices_) matrix = freshMatrix();
        // Even the rarest has then loaded what it needs.
        for (int round = 0; round < 4; ++round) {
            for (const Operation& operation : operations_) perform(operation);
        }
    }
    SoakMix(const SoakMix&) = delete;
    SoakMix& operator=(const SoakMix&) = delete;

    void step() { perform(operations_[choose_(random_)]); }

    /// Leaves the same arrays alive at each call. Those that live all along stay, with whatever has gathered
    /// around them.
    void settle() {
        results_.fill(af::array());
        for (af::array& matrix : matrices_) matrix = af::randu(8, 8);
        EXPECT_EQ(af::sum<int>(counter_), increments_);
        counter_.eval();
        af::sync();
    }

private:
    using In = const af::array&;
    using Operation = std::function<af::array(In)>;

    static constexpr double common = 100;
    static constexpr double occasional = 10;
    static constexpr double rare = 1;

    dim_t between(dim_t low, dim_t high) { return low + static_cast<dim_t>(random_() % (high - low + 1)); }
    int anyAxis() { return static_cast<int>(between(0, 1)); }
    af::array& anyOf(std::array<af::array, 16>& arrays) { return arrays[random_() % arrays.size()]; }

    static af::array stored(const af::array& array) { return array.eval(), array; }
    af::array freshMatrix() { return stored(af::randu(between(4, 40), between(4, 40))); }
    static af::array keysFor(In x) { return stored(af::range(af::dim4(x.dims(0)), 0, s32) / 3); }
    static af::array positiveDefinite(In x) {
        return stored(af::matmulTN(x, x) + af::identity(x.dims(1), x.dims(1)));
    }

    void perform(const Operation& operation) { anyOf(results_) = operation(af::array(anyOf(matrices_))); }

    void addUnevaluated(double weight, Operation operation) {
        weights_.push_back(weight);
        operations_.push_back(std::move(operation));
    }
    void add(double weight, const Operation& operation) {
        addUnevaluated(weight, [operation](In x) { return stored(operation(x)); });
    }

    void addArrayWork() {
        add(common, [&](In) { return anyOf(matrices_) = freshMatrix(); });
        add(common, [&](In x) { return af::exp(x) * between(1, 1000) + x; });
        add(common, [](In x) { return af::select(x > 0.5, x, 0.0).as(f16); });
        add(common, [](In x) { return af::join(1, x, af::flip(x, 0)); });
        add(common, [&](In x) { return af::shift(x.T(), static_cast<int>(between(1, 3))); });
        add(common, [](In x) { return af::lookup(x, keysFor(x), 0); });
        add(common, [&](In) { return parent_(af::seq(between(1, 1000))); });
        add(common, [&](In x) {
            af::array copy = x;
            copy.col(static_cast<int>(between(0, 3))) = 1;
            return copy;
        });
        add(common, [](In x) {
            std::vector<float> onHost(x.elements());
            x.host(onHost.data());
            return af::array(x.dims(), onHost.data());
        });
        addUnevaluated(common, [](In x) { return af::sqrt(x) - af::tile(x.col(0), 1, x.dims(1)); });
        addUnevaluated(common, [](In x) { return af::randn(x.dims()); });
        addUnevaluated(common, [&](In) {
            ++increments_;
            counter_ += 1;
            return af::array();
        });
    }

    void addReductions() {
        addUnevaluated(common, [&](In x) { return af::sum(x, anyAxis()); });
        add(common, [&](In x) { return af::accum(x, anyAxis()); });
        add(common, [](In x) { return x - af::mean(x, 0); });
        add(common, [](In x) { return af::where(x > 0.5); });
        add(common, [](In x) { return kiln::scatter(x, keysFor(x), x, AF_BINARY_ADD, 0); });
        add(common, [](In x) {
            af::array value;
            af::array position;
            af::max(value, position, x, 0);
            return position;
        });
        add(occasional, [](In x) {
            af::array keys;
            af::array sums;
            af::sumByKey(keys, sums, keysFor(x), x.col(0));
            return sums;
        });
        add(occasional, [](In x) { return af::var(x, AF_VARIANCE_SAMPLE, 0); });
        add(occasional, [](In x) { return kiln::scan(x, std::plus<af::array>(), 0); });
        add(occasional, [&](In) { return af::sum(af::randu(8 * between(1000, 50000))); });
    }

    void addLibraryCalls() {
        add(common, [](In x) { return af::matmulNT(x, x); });
        add(common, [](In x) { return af::sort(x); });
        add(occasional, [](In x) { return af::setUnique(af::flat(x)); });
        add(occasional, [](In x) { return kiln::einsum("ij,ik->jk", x, x); });
        add(occasional, [](In x) { return kiln::linear(x.T(), x); });
        add(occasional, [](In x) { return af::convolve2(x, x(af::seq(3), af::seq(3))); });
        add(occasional, [](In x) { return af::medfilt(x); });
        add(occasional, [](In x) { return af::approx1(x, x.col(0)); });
        add(occasional, [](In x) { return af::matmul(af::sparse(x), x.T()); });
        add(rare, [](In x) { return af::solve(positiveDefinite(x), x.T()); });
        add(rare, [](In x) { return kiln::eigh(positiveDefinite(x)); });
        add(rare, [](In x) { return kiln::singularValues(x); });
        // A GPU takes tens of milliseconds over a plan.
        const bool plansSlowly = backend_ == AF_BACKEND_CUDA;
        add(plansSlowly ? rare : common, [this, plansSlowly](In) {
            return af::fft(stored(af::randu(between(2, plansSlowly ? 25 : 200), between(1, 2), c32)));
        });
    }

    void addHousekeeping() {
        // Hardly any two have one size, so the pool has to let go of old blocks.
        add(occasional, [&](In) {
            const af::array large(between(1, 4 << 20));
            return af::array();
        });
        add(occasional, [](In x) {
            EXPECT_THROW(af::moddims(x, x.elements() + 1), af::exception);
            EXPECT_FALSE(kiln::explain(x + 1).empty());
            return x;
        });
        add(occasional, [&](In x) {
            af::freePinned(af::pinned(between(1, 10000), f32));
            af::array copy = x;
            copy.device<float>();
            copy.unlock();
            return copy;
        });
        add(occasional, [](In x) {
            af::event event;
            event.mark();
            event.block();
            return kiln::to(kiln::to(x, oracle), af::getActiveBackend());
        });
        add(occasional, [&](In x) {
            af::randomEngine engine(AF_RANDOM_ENGINE_THREEFRY, random_());
            return af::randu(x.dims(), f32, engine);
        });
        add(occasional, [&](In x) {
            af::array result;
            std::thread([&] { af::setBackend(backend_), result = af::matmulTN(x, x + 1); }).join();
            return result;
        });
        add(rare, [](In x) {
            af::array state = x;
            capture({&state}, [&] { state = state * 0.5 + 1; })();
            return state;
        });
        add(rare, [&](In x) {
            const std::string file = directory_.path() / "matrix";
            af::saveArray("x", x, file.c_str());
            return af::readArray(file.c_str(), "x");
        });
    }

    af::Backend backend_ = af::getActiveBackend();
    ScratchDirectory directory_;
    std::mt19937_64 random_{1};
    std::vector<Operation> operations_;
    std::vector<double> weights_;
    std::discrete_distribution<std::size_t> choose_;

    std::array<af::array, 16> matrices_;
    std::array<af::array, 16> results_;
    /// One is sliced, and the other added to with no `eval`, for the whole run.
    af::array parent_ = stored(af::randu(1000));
    af::array counter_ = af::constant(0, 1, s32);
    int increments_ = 0;
};

}  // namespace kiln::test
