// An array's elements where a wire can reach them: in place if it can, else in pinned host memory.
#pragma once

#include "mpi/courier.hpp"

namespace kiln::mpi {

struct FreePinned {
    void operator()(std::byte* block) const { af_free_pinned(block); }
};
using Pinned = std::unique_ptr<std::byte, FreePinned>;

class Outgoing {
public:
    Outgoing(const Wire& wire, const af::array& array);

    /// Dense, and only to be read. Null if there are no elements.
    std::byte* data() const { return data_; }

private:
    af::array dense_;
    Pinned pinned_;
    std::byte* data_ = nullptr;
};

class Incoming {
public:
    Incoming(const Wire& wire, const Form& form);

    std::byte* data() const { return data_; }
    /// Once the elements have arrived.
    af::array array() const;

private:
    Form form_;
    af::array inPlace_;
    Pinned pinned_;
    std::byte* data_ = nullptr;
};

}  // namespace kiln::mpi
