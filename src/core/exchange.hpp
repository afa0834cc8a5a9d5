// Memory that Kiln shares with another library. While that may write to it, it counts as locked.
#pragma once

#include "core/array.hpp"

namespace kiln::core {

struct Buffer;

/// Another library's memory.
struct Offer {
    void* block;
    std::size_t bytes;
    bool lenderMayWrite;
    bool isReadOnly;
    /// The native handle of the queue on which the lender's work on it is.
    void* stream;
    /// Called once Kiln has finished with it, unless `borrow` throws.
    std::function<void()> giveBack;
};

Array borrow(Device& device, Type type, const Dims& dims, const Layout& layout, Offer offer);

/// Evaluates it, and keeps its memory from being lent.
Array frozen(Array array);

/// While it exists, another library may use an array's memory on a queue of its own.
class Lease {
public:
    /// The array is not empty. It is copied only if its elements repeat or run backwards, or if their memory
    /// is frozen or a step's.
    Lease(const Array& array, void* stream);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    void* data() const { return data_; }
    const Strides& strides() const { return strides_; }
    bool isCopy() const { return isCopy_; }
    bool isReadOnly() const;

private:
    std::shared_ptr<Buffer> buffer_;
    void* stream_;
    void* data_;
    Strides strides_{};
    bool isCopy_;
};

}  // namespace kiln::core
