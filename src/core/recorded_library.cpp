#include "core/recorded_library.hpp"

namespace kiln::core {
namespace {

class RecordedLibrary final : public Library {
public:
    explicit RecordedLibrary(Recorder& recorder) : recorder_(recorder) {}

    bool multiplies(Type type) const override { return real().multiplies(type); }
    bool hasLinear() const override { return real().hasLinear(); }
    bool hasFft() const override { return real().hasFft(); }
    void keepFftPlans(std::size_t count) override { real().keepFftPlans(count); }
    std::shared_ptr<const UserKernel> compile(const KernelSource& source) override {
        return real().compile(source);
    }

    void gemm(MatrixForm formA, const Matrices& a, MatrixForm formB, const Matrices& b, const Matrices& c,
              const Blend& blend) override {
        record([=](Library& library, Addresses& at) {
            library.gemm(formA, at.read(a), formB, at.read(b), at.written(c), blend);
        });
    }

    bool linear(MatrixForm formA, const Matrices& a, MatrixForm formB, const Matrices& b, const Matrices& c,
                const Epilogue& epilogue) override {
        // A call that is declined queues nothing, then and in every replay.
        const auto wasQueued = std::make_shared<bool>();
        recorder_.record([=](Executor& queue, Addresses& at) {
            Epilogue placed = epilogue;
            for (const void** address : {&placed.scaleA, &placed.scaleB, &placed.bias})
                *address = at.read(*address);
            *wasQueued = queue.library().linear(formA, at.read(a), formB, at.read(b), at.written(c), placed);
        });
        return *wasQueued;
    }

    void trsm(Triangle triangle, MatrixForm form, const Matrices& a, const Matrices& b) override {
        if (a.count > 1) recorder_.refuse("solves a batch, whose addresses may have to come from the host");
        record([=](Library& library, Addresses& at) {
            library.trsm(triangle, form, at.read(a), at.written(b));
        });
    }

    void spmm(MatrixForm form, const SparseRows& a, const Matrices& b, const Matrices& c) override {
        record([=](Library& library, Addresses& at) {
            const SparseRows placed{
                a.type,           a.rows, a.columns, a.entries, at.read(a.offsets), at.read(a.indices),
                at.read(a.values)};
            library.spmm(form, placed, at.read(b), at.written(c));
        });
    }

    void sort(const Lines& lines, Order order, const void* in, void* out, scalar::u32* positions) override {
        record([=](Library& library, Addresses& at) {
            library.sort(lines, order, at.read(in), at.written(out), at.written(positions));
        });
    }

    void fft(const Transform& transform, const void* in, void* out) override {
        const bool destroysIn = !isComplex(transform.type) && transform.direction == Direction::inverse;
        record([=](Library& library, Addresses& at) {
            library.fft(transform, at.find(in, destroysIn), at.written(out));
        });
    }

    void convolve(Type type, const scalar::Convolution& convolution) override {
        record([=](Library& library, Addresses& at) {
            const auto& [x, y, z, w, signal, filter, out] = convolution;
            library.convolve(type, {x, y, z, w, at.read(signal), at.read(filter), at.written(out)});
        });
    }

    void recur(const Lines& lines, Index order, const void* feedback, void* values) override {
        record([=](Library& library, Addresses& at) {
            library.recur(lines, order, at.read(feedback), at.written(values));
        });
    }

    void rankFilter(const RankFilter& filter, const void* in, void* out) override {
        record([=](Library& library, Addresses& at) {
            library.rankFilter(filter, at.read(in), at.written(out));
        });
    }

    void launch(const UserKernel& kernel, const KernelGrid& grid,
                std::span<const KernelArgument> arguments) override {
        recorder_.record(
            [=, given = std::vector(arguments.begin(), arguments.end())](Executor& queue, Addresses& at) {
                std::vector<KernelArgument> placed = given;
                for (std::size_t i = 0; i < placed.size(); ++i) {
                    void*& array = placed[i].array;
                    array = kernel.parameters[i].mayWrite ? at.written(array) : at.read(array);
                }
                queue.library().launch(kernel, grid, placed);
            });
    }

private:
    Library& real() const { return recorder_.device().ownQueue().library(); }

    template <class Call>
    void record(const Call& call) {
        recorder_.record([call](Executor& queue, Addresses& at) { call(queue.library(), at); }, true);
    }

    void refuse(const char* call) const override {
        recorder_.refuse(
            std::string_view(call) == "setMathMode"
                ? "sets the math mode"
                : concat("factorizes a matrix (", call, "), and the host has to read the outcome"));
    }

    Recorder& recorder_;
};

}  // namespace

std::unique_ptr<Library> makeRecordedLibrary(Recorder& recorder) {
    return std::make_unique<RecordedLibrary>(recorder);
}

}  // namespace kiln::core
