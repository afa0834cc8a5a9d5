// Kiln's additions to the array language, and its counters.
#pragma once

#include <af/array.h>
#include <af/defines.h>

#define KILN_VERSION "0.1.0"

/// Totals over all devices and threads since the process began.
typedef enum {
    /// Fused kernels run. Library calls and plain copies are not counted.
    KILN_COUNTER_LAUNCHES = 0,
    /// Kernels compiled from source: found neither in memory nor on disk.
    KILN_COUNTER_COMPILATIONS = 1,
    /// Bytes of array memory that those launches wrote.
    KILN_COUNTER_BYTES_STORED = 2,
    /// Blocks that the memory pools have asked of a driver or of the system, rather than reused.
    KILN_COUNTER_ALLOCATIONS = 3
} kiln_counter;

/// What kiln::groupBy makes of the values of a group.
typedef enum {
    /// With the type of af::sumByKey. A NaN makes its group's sum NaN.
    KILN_GROUP_SUM = 0,
    /// Keeps the values' type and skips NaN, as af::minByKey does.
    KILN_GROUP_MIN = 1,
    /// Likewise.
    KILN_GROUP_MAX = 2,
    /// The rows of the group as u32, whatever they hold. af::countByKey differs: it leaves out zeros.
    KILN_GROUP_COUNT = 3,
    /// The sum over the count, with the type of af::mean.
    KILN_GROUP_MEAN = 4
} kiln_group_op;

KILN_BEGIN_C

/// Sets what AF_BACKEND_DEFAULT means on this thread; AF_BACKEND_DEFAULT itself restores Kiln's choice. If
/// that is a change, it also becomes the active backend. Where it turns out to be unavailable the CPU serves,
/// and a line on stderr says why, once a process. Inside a callback from Kiln it does nothing. libaf,
/// libafcpu and libafcuda call it before each of their functions.
AFAPI af_err kiln_prefer_backend(af_backend backend);
/// The same values on the active device of `backend`. The active backend does not change.
AFAPI af_err kiln_to(af_array* out, af_array in, af_backend backend);

AFAPI af_err kiln_get_counter(unsigned long long* value, kiln_counter counter);
/// See kiln::explain. Free the text with af_free_host.
AFAPI af_err kiln_explain(char** text, af_array in);

/// See kiln::groupBy, kiln::searchSorted and kiln::scatter. Here `dim` is 0 to 3.
AFAPI af_err kiln_group_by(af_array* keys_out, af_array* vals_out, af_array keys, af_array vals,
                           kiln_group_op op, int dim);
AFAPI af_err kiln_search_sorted(af_array* out, af_array sorted, af_array values, bool right);
AFAPI af_err kiln_scatter(af_array* out, af_array in, af_array indices, af_array values, af_binary_op op,
                          int dim);

KILN_END_C

#ifdef __cplusplus
#include <string>

namespace kiln {

/// The same values on the active device of `backend`. The active backend does not change.
AFAPI af::array to(const af::array& in, af::Backend backend);

/// Combines the slices of `vals` along `dim` that have equal keys, wherever they stand. `keys` is a vector of
/// any real type, with a key for each slice. `keys_out` is a column that holds each key once, ascending: -0
/// and +0 are one key, and so are all NaNs, which come last. `vals_out` has a slice for each of them. The
/// same input gives the same bits on every run. A `dim` of -1 is the first axis of `vals` that is longer
/// than 1.
AFAPI void groupBy(af::array& keys_out, af::array& vals_out, const af::array& keys, const af::array& vals,
                   kiln_group_op op = KILN_GROUP_SUM, int dim = -1);

/// Where each of `values` would go in the ascending vector `sorted`: before its equals, or after them if
/// `right`. The result is u32, with the shape of `values`. NaN counts as the largest value, as in af::sort.
/// The two may have any real types, and are compared by their exact values. That `sorted` is sorted is not
/// checked.
AFAPI af::array searchSorted(const af::array& sorted, const af::array& values, bool right = false);

/// The inverse of af::lookup: `in`, with slice j of `values` along `dim` combined into its slice indices[j]
/// by AF_BINARY_ADD, AF_BINARY_MIN or AF_BINARY_MAX. An index that repeats counts each time. If `values` has
/// one element, that serves for all. A `dim` of -1 is the first axis of `in` that is longer than 1.
///
/// It adds a value at a time in the type of `in`, so count in an integer type: f32 stops at 2^24. On a GPU
/// the order, and so the last bits of a sum, may differ between runs, and f32 subnormals count as 0. Min and
/// max skip a NaN in `values`, and keep one in `in`.
AFAPI af::array scatter(const af::array& in, const af::array& indices, const af::array& values,
                        af::binaryOp op = AF_BINARY_ADD, int dim = -1);

/// What `in.eval()` would do now: each kernel that it would launch, what is fused into it, and what it would
/// read and store. Runs nothing, and changes nothing. The text is for people, and its wording may change.
AFAPI std::string explain(const af::array& in);

/// See kiln_counter.
struct Counters {
    unsigned long long launches;
    unsigned long long compilations;
    unsigned long long bytesStored;
    unsigned long long allocations;
};

/// The totals so far. Inline, so that the struct can grow without breaking compiled programs.
inline Counters counters() {
    Counters now{};
    kiln_get_counter(&now.launches, KILN_COUNTER_LAUNCHES);
    kiln_get_counter(&now.compilations, KILN_COUNTER_COMPILATIONS);
    kiln_get_counter(&now.bytesStored, KILN_COUNTER_BYTES_STORED);
    kiln_get_counter(&now.allocations, KILN_COUNTER_ALLOCATIONS);
    return now;
}

}  // namespace kiln
#endif
