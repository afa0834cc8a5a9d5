// Random programs of index maps, arithmetic, reductions and assignments, run on Kiln and on the host model.
// Most results are never evaluated by themselves, so this tests how the scheduler composes and cuts them.
#include <algorithm>
#include <random>
#include <sstream>

#include "ops/reductions.hpp"

namespace kiln::test {
namespace {

using model::Region;

/// Works in s32, where every result is exact.
class RandomProgram {
public:
    RandomProgram(std::uint64_t seed, dim_t longestAxis) : engine_(seed), longestAxis_(longestAxis) {}

    testing::AssertionResult run(int steps) {
        live_.push_back(source(randomDims()));
        for (int i = 0; i < steps; ++i) step();
        Batch batch;
        while (!live_.empty()) {
            const auto chosen = live_.begin() + below(std::ssize(live_));
            batch.add(chosen->name, chosen->array, chosen->host);
            live_.erase(chosen);
        }
        return batch.allMatch() << "\n" << listing_.str();
    }

private:
    struct Value {
        std::string name;
        Host host;
        af::array array;
    };

    static constexpr std::size_t mostLive = 4;

    dim_t below(dim_t limit) { return static_cast<dim_t>(engine_() % limit); }
    int randomAxis() { return static_cast<int>(below(5) % 4); }
    dim_t mostElements() const { return 8 * longestAxis_ * longestAxis_; }

    template <class... Parts>
    Value define(Host host, af::array array, const Parts&... parts) {
        const std::string name = "v" + std::to_string(names_++);
        listing_ << name << " =";
        ((listing_ << ' ' << parts), ...);
        listing_ << "  // " << describe(host.type(), host.dims()) << "\n";
        return {name, std::move(host), std::move(array)};
    }

    af::dim4 randomDims() {
        return {1 + below(longestAxis_), 1 + below(longestAxis_), 1 + below(3), 1 + below(2)};
    }

    Region randomRegion(const af::dim4& dims) {
        Region region;
        for (int axis = 0; axis < 4; ++axis) {
            const dim_t extent = dims[axis];
            const dim_t step = below(3) == 0 ? 1 + below(3) : 1;
            const dim_t first = below(2) == 0 ? below(extent) / 2 : 0;
            const dim_t fitting = (extent - 1 - first) / step + 1;
            const dim_t count = below(3) == 0 ? 1 + below(fitting) : fitting;
            const bool backwards = below(5) == 0;
            region[axis] = {backwards ? first + (count - 1) * step : first, count, backwards ? -step : step};
        }
        return region;
    }

    static std::string print(const Region& region) {
        std::ostringstream text;
        for (const model::Pick& pick : region)
            text << '[' << pick.count << " from " << pick.first << " by " << pick.step << ']';
        return text.str();
    }

    Value source(const af::dim4& dims) {
        const Host shape(u8, dims);
        const int axis = randomAxis();
        switch (below(8)) {
            case 0:
                return define(
                    Host::generate(s32, dims, [&](dim_t i) { return shape.coordinatesOf(i)[axis]; }),
                    af::range(dims, axis, s32), "range", axis);
            case 1:
                return define(Host::generate(s32, dims, [](dim_t i) { return i; }), af::iota(dims, {1}, s32),
                              "iota");
            case 2: {
                const std::uint64_t seed = engine_();
                af::setSeed(seed);
                const Host drawn(af::randu(dims, s32));
                af::setSeed(seed);
                return define(drawn, af::randu(dims, s32), "randu");
            }
            default: {
                const View view = allViews[below(allViews.size())];
                auto [host, array] = makeOperand(Host::randomWhole(s32, dims, engine_(), -999, 999), view);
                return define(host, array, test::nameOf(view));
            }
        }
    }

    /// A live value that broadcasts against `dims` if there is one, so that the graph gets diamonds.
    Value partner(af::dim4 dims, bool mayStretch) {
        const auto fits = [&](const af::dim4& other) {
            for (int axis = 0; axis < 4; ++axis) {
                if (other[axis] != dims[axis] && !(mayStretch && other[axis] == 1)) return false;
            }
            return true;
        };
        const auto found =
            std::ranges::find_if(live_, [&](const Value& value) { return fits(value.host.dims()); });
        if (found != live_.end() && below(4) != 0) return *found;
        if (mayStretch && below(2) == 0) dims[randomAxis()] = 1;
        return source(dims);
    }

    Value slice(const Value& in, const Region& r) {
        return define(model::slice(in.host, r), in.array(r[0].seq(), r[1].seq(), r[2].seq(), r[3].seq()),
                      "slice", in.name, print(r));
    }

    Value reshape(const Value& in) {
        af::dim4 dims = in.host.dims();
        for (dim_t moves = 1 + below(3); moves > 0; --moves) {
            dim_t& from = dims[randomAxis()];
            dim_t factor = 1 + below(from);
            while (from % factor != 0) ++factor;
            from /= factor;
            dims[randomAxis()] *= factor;
        }
        return define(model::reshape(in.host, dims), af::moddims(in.array, dims), "moddims", in.name);
    }

    Value moved(const Value& in) {
        const auto& [name, host, array] = in;
        const int axis = randomAxis();
        switch (below(7)) {
            case 0: return define(model::transpose(host), array.T(), "transpose", name);
            case 1: return define(model::flip(host, axis), af::flip(array, axis), "flip", name, axis);
            case 2: {
                std::array<unsigned, 4> to{0, 1, 2, 3};
                for (dim_t turns = below(24); turns > 0; --turns) std::ranges::next_permutation(to);
                return define(model::reorder(host, to), af::reorder(array, to[0], to[1], to[2], to[3]),
                              "reorder", name, testing::PrintToString(to));
            }
            case 3: {
                std::array<int, 4> by{};
                for (int i = 0; i < 2; ++i) by[randomAxis()] = static_cast<int>(below(21) - 10);
                return define(model::shift(host, by), af::shift(array, by[0], by[1], by[2], by[3]), "shift",
                              name, testing::PrintToString(by));
            }
            case 4: {
                if (host.elements() > mostElements() / 3) break;
                af::dim4 repeats(1, 1, 1, 1);
                repeats[axis] = 2 + below(2);
                return define(model::tile(host, repeats), af::tile(array, repeats), "tile", name);
            }
            case 5: return reshape(in);
            default: break;
        }
        return slice(in, randomRegion(host.dims()));
    }

    Value computed(const Value& in) {
        const Value other = partner(in.host.dims(), true);
        const auto both = [&](const char* symbol, af::array array,
                              const std::function<Number(Number, Number)>& f) {
            return define(model::map(s32, in.host, other.host, f), std::move(array), symbol, in.name,
                          other.name);
        };
        switch (below(5)) {
            case 0: return both("+", in.array + other.array, std::plus());
            case 1: return both("-", in.array - other.array, std::minus());
            case 2: return both("*", in.array * other.array, std::multiplies());
            case 3:
                return both("max", af::max(in.array, other.array),
                            [](Number a, Number b) { return std::max(a.real(), b.real()); });
            default:
                return define(
                    model::convert(
                        s32, model::convert(
                                 s16, model::map(s32, in.host, [](Number a) { return a * 3.0L + 7.0L; }))),
                    (in.array * 3 + 7).as(s16).as(s32), "narrowed", in.name);
        }
    }

    Value combined(const Value& in) {
        const auto& [name, host, array] = in;
        const int axis = randomAxis();
        const dim_t choice = below(5);
        if (choice == 0)
            return define(model::accumulate(host, axis), af::accum(array, axis), "accum", name, axis);
        if (choice == 1 && host.elements() <= mostElements() / 2) {
            const Value other = partner(host.dims(), false);
            return define(model::join(axis, host, other.host), af::join(axis, array, other.array), "join",
                          name, other.name, axis);
        }
        const Reduction reduction = std::array{Reduction::sum, Reduction::min, Reduction::max}[below(3)];
        return define(model::reduce(reduction, host, axis), reduce(reduction, array, axis), nameOf(reduction),
                      name, axis);
    }

    /// Half of the time the value is another part of the target, which may overlap the region.
    void assignTo(Value& target) {
        const Region r = randomRegion(target.host.dims());
        Region corner;
        for (int axis = 0; axis < 4; ++axis) corner[axis].count = r[axis].count;
        Value value = below(2) == 0 ? slice(target, corner) : partner(model::dimsOf(r), false);
        if (below(2) == 0) value = computed(value);
        listing_ << target.name << print(r) << " = " << value.name << "\n";
        target.host = model::assign(target.host, r, value.host);
        target.array(r[0].seq(), r[1].seq(), r[2].seq(), r[3].seq()) = value.array;
    }

    void step() {
        // Mostly the newest value, so that chains grow long.
        Value& in = below(3) == 0 ? live_[below(std::ssize(live_))] : live_.back();
        const dim_t choice = below(20);
        if (choice == 0) {
            listing_ << "eval " << in.name << "\n";
            in.array.eval();
        } else if (choice < 3) {
            assignTo(in);
        } else {
            live_.push_back(choice < 5 ? combined(in) : choice < 11 ? computed(in) : moved(in));
        }
        if (live_.size() > mostLive || (live_.size() > 1 && below(2) == 0)) {
            const auto dropped = live_.begin() + below(std::ssize(live_) - 1);
            listing_ << "drop " << dropped->name << "\n";
            live_.erase(dropped);
        }
    }

    std::mt19937_64 engine_;
    dim_t longestAxis_;
    std::vector<Value> live_;
    std::ostringstream listing_;
    int names_ = 0;
};

struct Seed {
    std::uint64_t value;
};

std::string nameOf(Seed seed) { return "seed" + std::to_string(seed.value); }

constexpr std::array<Seed, 16> seeds{
    {{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}, {8}, {9}, {10}, {11}, {12}, {13}, {14}, {15}}};

KILN_SUITE_OVER(Composition, everyTarget(), seeds);

// Nearly every program is a new set of kernels, which a GPU has to compile, so it gets fewer of them.
TEST_P(Composition, SmallArrays) {
    for (std::uint64_t round = 0; round < (onGpu() ? 3 : 150); ++round) {
        const std::uint64_t seed = round * seeds.size() + subject().value;
        ASSERT_TRUE(RandomProgram(seed, 9).run(14)) << "seed " << seed;
    }
}

TEST_P(Composition, ArraysOfSeveralTiles) {
    for (std::uint64_t round = 0; round < (onGpu() ? 1 : 8); ++round) {
        const std::uint64_t seed = 1000000 + round * seeds.size() + subject().value;
        ASSERT_TRUE(RandomProgram(seed, 200).run(14)) << "seed " << seed;
    }
}

}  // namespace
}  // namespace kiln::test
