// Loops whose rounds all run at once, side by side along axis 3.
#pragma once

#include <af/defines.h>
#include <af/seq.h>

#ifdef __cplusplus
namespace af {

/// This thread's batch flag. While it is set, every element-wise function stretches axes of extent 1.
AFAPI bool gforGet();
AFAPI void gforSet(bool val);
/// Returns the new value.
AFAPI bool gforToggle();

/// See af::batchFunc.
typedef array (*batchFunc_t)(const array& lhs, const array& rhs);
/// `func(lhs, rhs)` with the batch flag set. Throws if it already is.
AFAPI array batchFunc(const array& lhs, const array& rhs, batchFunc_t func);

}  // namespace af

namespace kiln {

/// What `gfor` is made of. It sets the batch flag, and clears it however the loop is left.
class AFAPI BatchScope {
public:
    /// Throws, in the name of `function`, if the flag is already set.
    explicit BatchScope(const char* function);
    BatchScope(const BatchScope&) = delete;
    BatchScope& operator=(const BatchScope&) = delete;
    ~BatchScope();

    bool hasRun() const { return ran; }
    /// True the first time only.
    bool run() {
        const bool isFirst = !ran;
        ran = true;
        return isFirst;
    }

private:
    bool ran = false;
};

}  // namespace kiln

/// `gfor(seq i, n) c(span, i) = a(span, i) * b;` takes the arguments of a `seq`, and runs its body once. The
/// axis that `i` indexes trades places with axis 3, and as an array `i` lies along axis 3. Loops do not nest.
#define gfor(var, ...)                                               \
    for (::kiln::BatchScope kilnBatch("gfor"); !kilnBatch.hasRun();) \
        for (var = ::af::seq(::af::seq(__VA_ARGS__), true); kilnBatch.run();)
#endif
