#pragma once

#include "support/support.hpp"

namespace kiln::test {

/// For what only a GPU has.
class GpuTest : public TargetTest {
protected:
    const Target& target() const override {
        static const Target cuda{"cuda", AF_BACKEND_CUDA};
        return cuda;
    }
};

}  // namespace kiln::test
