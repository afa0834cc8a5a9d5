#pragma once

#include <nvtx3/nvToolsExt.h>

namespace kiln::cuda {

/// Names what this thread queues while it exists, in the NVTX domain "Kiln". Without a profiler it does
/// nothing.
class ProfilerRange {
public:
    explicit ProfilerRange(const char* name) {
        nvtxEventAttributes_t attributes{};
        attributes.version = NVTX_VERSION;
        attributes.size = sizeof attributes;
        attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
        attributes.message.ascii = name;
        nvtxDomainRangePushEx(domain(), &attributes);
    }
    ProfilerRange(const ProfilerRange&) = delete;
    ProfilerRange& operator=(const ProfilerRange&) = delete;
    ~ProfilerRange() { nvtxDomainRangePop(domain()); }

private:
    static nvtxDomainHandle_t domain() {
        static auto* const handle = nvtxDomainCreateA("Kiln");
        return handle;
    }
};

}  // namespace kiln::cuda
