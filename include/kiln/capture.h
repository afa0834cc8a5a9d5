// A step that is recorded once and replayed. See docs/capture.md.
#pragma once

#include <af/array.h>
#include <af/defines.h>

/// Release each one once, with kiln_release_step.
typedef void* kiln_step;

KILN_BEGIN_C

/// See kiln::capture. `arrays` has the address of each variable, which may hold null for an empty array. The
/// step releases a variable's handle when it puts another there. Its error ends the capture.
AFAPI af_err kiln_capture(kiln_step* out, af_array* const* arrays, unsigned count, af_err (*step)(void*),
                          void* context);
/// See kiln::Step.
AFAPI af_err kiln_replay(kiln_step step);

AFAPI af_err kiln_release_step(kiln_step step);

KILN_END_C

#ifdef __cplusplus
#include <functional>
#include <memory>
#include <vector>

namespace kiln {

/// What kiln::capture has recorded. Copies share one recording, which one thread at a time may replay.
class AFAPI Step {
public:
    /// Changes the listed arrays as the captured function would, given their present values.
    void operator()() const;

private:
    friend Step capture(const std::vector<af::array*>& arrays, const std::function<void()>& step);

    std::shared_ptr<void> recording_;
};

/// Calls `step` once to record its work, and leaves the arrays and the random engines as they were.
///
/// `arrays` lists every array that `step` changes, or that changes between replays. They must outlive the
/// replays and keep their shapes and types, except that an empty one may receive a result. All other arrays,
/// and all numbers and decisions on the host, are taken as they are now. Random draws go on in each replay.
///
/// A step that cannot be replayed throws AF_ERR_NOT_SUPPORTED, with the cause.
AFAPI Step capture(const std::vector<af::array*>& arrays, const std::function<void()>& step);

}  // namespace kiln
#endif
