// The real scheduler runs on a copy of the graph, on a device that only takes notes.
#include "core/rehearsal.hpp"

#include <unordered_map>

#include "core/library.hpp"
#include "core/recorder.hpp"
#include "core/runtime.hpp"
#include "core/scheduler.hpp"

namespace kiln::core {
namespace {

class NoteTaker final : public Queue {
public:
    explicit NoteTaker(std::vector<Kernel>& kernels) : kernels_(kernels) {}

    void* allocate(std::size_t bytes) override {
        return reinterpret_cast<void*>(std::exchange(next_, next_ + roundUp(static_cast<Index>(bytes), 256)));
    }
    void free(void* /*block*/) override {}
    void* allocatePinned(std::size_t bytes) override { return allocate(bytes); }
    void freePinned(void* /*block*/) override {}
    void copy(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/, Transfer /*transfer*/) override {}
    void run(const Kernel& kernel) override { kernels_.push_back(kernel); }
    Library& library() override { return library_; }
    void wait() override {}

private:
    std::vector<Kernel>& kernels_;
    /// Above every real address.
    std::uintptr_t next_ = std::uintptr_t{1} << 60U;
    Library library_;
};

class StandIn final : public Backend {
public:
    explicit StandIn(std::vector<Kernel>& kernels) : kernels_(kernels) {}

    const char* name() const override { return "rehearsal"; }
    int deviceCount() const override { return 1; }
    DeviceInfo describe(int /*device*/) const override { return {}; }
    std::unique_ptr<Queue> openQueue(int /*device*/, Services& /*services*/) override {
        return std::make_unique<NoteTaker>(kernels_);
    }

private:
    std::vector<Kernel>& kernels_;
};

/// Needs the graph's mutex.
class GraphCopier {
public:
    GraphCopier(Device& stage, const Nodes& storedMeanwhile)
        : stage_(stage), storedMeanwhile_(storedMeanwhile) {}

    NodePtr copyOf(const NodePtr& original) {
        NodePtr copy = place(original);
        while (!unlinked_.empty()) {
            Expression& expression = *unlinked_.back();
            unlinked_.pop_back();
            for (Operand& operand : expression.operands) operand.node = place(operand.node);
            if (const NodePtr sibling = expression.sibling.lock()) expression.sibling = place(sibling);
        }
        return copy;
    }

    /// Fusion asks whether anything else still refers to a node, so these must be kept alive.
    Nodes referredToFromOutside() const {
        Nodes nodes;
        for (const auto& [original, copy] : nodes_) {
            if (original.use_count() > copy.use_count()) nodes.push_back(copy);
        }
        return nodes;
    }

private:
    /// The copy's operands are the original's until it is linked.
    NodePtr place(const NodePtr& original) {
        NodePtr& copy = nodes_[original];
        if (copy) return copy;
        copy = std::make_shared<Node>(&stage_, original->type, original->dims);
        copy->handles = original->handles.load();
        if (!original->isPending()) {
            copy->buffer = copyOf(original->buffer);
            copy->layout = original->layout;
        } else if (std::ranges::count(storedMeanwhile_, original) > 0) {
            std::ignore = publish(copy, std::make_shared<Buffer>(stage_, copy->type, copy->dims.elements()));
        } else {
            copy->expression = std::make_unique<Expression>(*original->expression);
            copy->expression->reserved = nullptr;
            unlinked_.push_back(copy->expression.get());
        }
        return copy;
    }

    BufferPtr copyOf(const BufferPtr& original) {
        BufferPtr& copy = buffers_[original.get()];
        if (!copy) {
            copy = std::make_shared<Buffer>(stage_, original->bytes, original->data);
            copy->locker = original->locker.load();
        }
        return copy;
    }

    Device& stage_;
    const Nodes& storedMeanwhile_;
    std::unordered_map<NodePtr, NodePtr> nodes_;
    std::unordered_map<const Buffer*, BufferPtr> buffers_;
    std::vector<Expression*> unlinked_;
};

}  // namespace

std::vector<Kernel> rehearse(const Device& device, std::span<const Nodes> steps,
                             const Nodes& storedMeanwhile) {
    const Recorder::Pause pause;
    std::vector<Kernel> kernels;
    StandIn backend(kernels);
    Counters uncounted{};
    Device stage(device.backendId(), backend, 0, uncounted);

    std::vector<Nodes> copies(steps.size());
    Nodes keptAlive;
    {
        const std::scoped_lock lock(graphMutex());
        GraphCopier copier(stage, storedMeanwhile);
        for (std::size_t i = 0; i < steps.size(); ++i) {
            for (const NodePtr& node : steps[i]) {
                if (node->device == &device) copies[i].push_back(copier.copyOf(node));
            }
        }
        keptAlive = copier.referredToFromOutside();
    }
    for (Nodes& step : copies) evaluate(std::exchange(step, {}));
    return kernels;
}

}  // namespace kiln::core
