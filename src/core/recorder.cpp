#include "core/recorder.hpp"

#include "core/recorded_library.hpp"

namespace kiln::core {
namespace {

/// Using a block again makes calls wait for each other, which only a small step would feel.
constexpr std::size_t bytesBeforeReuse = std::size_t{64} << 20U;

}  // namespace

/// Sees a call's addresses on its first run, and finds the earlier calls that it has to follow.
class Recorder::Witness final : public Addresses {
public:
    explicit Witness(Recorder& recorder) : recorder_(recorder) {}

    void* find(const void* address, bool isWritten) override {
        const auto& memory = recorder_.recording_.memory;
        const auto above = memory.upper_bound(address);
        const Buffer* buffer = above != memory.begin() ? std::prev(above)->second.get() : nullptr;
        if (buffer == nullptr || address >= static_cast<std::byte*>(buffer->data) + buffer->bytes)
            recorder_.refuse("uses memory that belongs to no array");
        if (const auto own = recorder_.blocks_.find(buffer->data); own != recorder_.blocks_.end()) {
            use(own->second, isWritten);
        } else if (isWritten) {
            recorder_.refuse("writes into an array that is not in its list");
        }
        return const_cast<void*>(address);
    }

    void use(Block& block, bool isWritten) { uses_.emplace_back(&block, isWritten); }

    /// Once the call has run.
    std::vector<std::size_t> enter(std::size_t call) const {
        std::vector<std::size_t> after;
        for (const auto& [block, isWritten] : uses_) {
            if (block->writer) after.push_back(*block->writer);
            if (isWritten) after.insert(after.end(), block->readers.begin(), block->readers.end());
        }
        for (const auto& [block, isWritten] : uses_) {
            if (isWritten) *block = {block->isReserved, call};
            if (!isWritten) block->readers.push_back(call);
        }
        std::ranges::sort(after);
        after.erase(std::unique(after.begin(), after.end()), after.end());
        return after;
    }

private:
    Recorder& recorder_;
    std::vector<std::pair<Block*, bool>> uses_;
};

Recorder::Recorder(Device& device) : device_(device), library_(makeRecordedLibrary(*this)) {
    forbid("captures another");
    current = this;
}

Recorder::~Recorder() {
    current = nullptr;
    const std::scoped_lock lock(graphMutex());
    for (const std::weak_ptr<Node>& weak : nodes_.items()) {
        if (const NodePtr node = weak.lock()) node->recorder = nullptr;
    }
}

void Recorder::noteNode(const NodePtr& node) {
    node->recorder = this;
    nodes_.add(node);
}

void Recorder::retain(const BufferPtr& buffer) {
    // Its user may write to it at any time, and it has to keep its address.
    if (buffer->isLocked()) refuse("reads a locked array that is not in its list");
    buffer->isFrozen = true;
    recording_.memory.try_emplace(buffer->data, buffer);
}

void Recorder::forbid(const char* what) {
    if (current != nullptr) current->refuse(what);
}

void Recorder::refuse(const std::string& what) {
    const Error error(Status::notSupported, "the step cannot be replayed: it " + what);
    if (!refusal_) refusal_ = std::make_exception_ptr(error);
    throw Error(error);
}

BufferPtr Recorder::reserveBlock(Index count, std::size_t elementSize) {
    const Pause pause;
    auto buffer = std::make_shared<Buffer>(device_, count, elementSize);
    // The address may be that of a block which its user has freed behind the pool's back.
    recording_.memory[buffer->data] = buffer;
    blocks_[buffer->data].isReserved = true;
    ownBytes_ += buffer->bytes;
    return buffer;
}

void* Recorder::takeBlock(Index count, std::size_t elementSize) {
    const std::size_t bytes = count * elementSize;
    const bool isLarge = ownBytes_ + bytes > bytesBeforeReuse;
    const auto fitting = spare_.lower_bound(bytes);
    void* block = nullptr;
    if (isLarge && fitting != spare_.end() && fitting->first <= (isExact_ ? bytes : 2 * bytes)) {
        block = spare_.extract(fitting).mapped();
    } else {
        // Room to grow, if the step seems to want a little more each time.
        const bool grows = isLarge && !isExact_ && spare_.lower_bound(bytes - bytes / 8) != fitting;
        block = reserveBlock(grows ? count + count / 4 : count, elementSize)->data;
        blocks_[block].isReserved = false;
    }
    device_.pool().adopt(block, bytes);
    return block;
}

void Recorder::giveBack(void* block) {
    const auto own = blocks_.find(block);
    if (own != blocks_.end() && !own->second.isReserved) spare_.emplace(ownBlockAt(block)->bytes, block);
}

BufferPtr Recorder::ownBlockAt(void* address) const {
    return blocks_.contains(address) ? recording_.memory.at(address) : nullptr;
}

void Recorder::record(std::function<void(Executor&, Addresses&)> call, bool usesLibraryState) {
    const Pause pause;
    Witness witness(*this);
    if (usesLibraryState) witness.use(libraryState_, true);
    call(device_.ownQueue(), witness);
    recording_.calls.push_back({std::move(call), witness.enter(recording_.calls.size())});
}

Recording Recorder::finish() {
    if (refusal_) std::rethrow_exception(refusal_);
    if (wasBypassed_) refuse("hands its arrays to another thread");
    for (const std::weak_ptr<Node>& weak : nodes_.items()) {
        if (const NodePtr node = weak.lock(); node && node->isHeld())
            refuse(concat("leaves a ", node->dims, ' ', node->type,
                          " result in an array that is not in its list"));
    }
    blocks_.clear();
    return std::move(recording_);
}

void Recorder::copy(void* to, const void* from, std::size_t bytes, Transfer transfer) {
    if (transfer == Transfer::toHost)
        refuse("reads a value back to the host, or needs one there, such as the size of a result");
    if (transfer == Transfer::toDevice) refuse("copies data from the host; make that array before the step");
    record(
        [=](Executor& queue, Addresses& at) { queue.copy(at.written(to), at.read(from), bytes, transfer); });
}

void Recorder::run(const Kernel& kernel) {
    record([kernel, isRead = kernel.accessesRead()](Executor& queue, Addresses& at) {
        Kernel placed = kernel;
        for (std::size_t slot = 0; slot < isRead.size(); ++slot) {
            void*& data = placed.accesses[slot].data;
            data = isRead[slot] ? at.read(data) : at.written(data);
        }
        if (auto* scatter = std::get_if<Scatter>(&placed.sink)) scatter->first = at.written(scatter->first);
        queue.run(placed);
    });
    ++recording_.launches;
}

std::unique_ptr<Marker> Recorder::mark() { refuse("marks an event"); }
void Recorder::waitFor(const Marker& /*marker*/) { refuse("waits for an event"); }
void* Recorder::nativeHandle() { refuse("asks for the stream; launch kernels through kiln::CudaKernel"); }

}  // namespace kiln::core
