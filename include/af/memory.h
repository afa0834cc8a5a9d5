// Replacing the pool that arrays, workspaces and af_alloc_* take their memory from.
//
// A manager is a set of callbacks. It serves every device of the backend that was active when it was set.
//
// - Kiln calls one manager from one thread at a time, but from any thread, its own workers included. During
//   a call, the device that it concerns is the active one.
// - A callback may call Kiln, which may call the manager in turn. It must not use linear algebra, sorts,
//   Fourier transforms or random engines: one of them may be waiting for the memory.
// - A callback's error is that of the Kiln function which needed it. An error in unlocking or in
//   shutting down is ignored.
// - A block always goes back to the manager that gave it, even one that has since been unset or released.
//   So the payload has to outlive the arrays and pointers that the manager supplied.
// - Queued work may still be using a block that comes back. It can be given out again at once for the same
//   device, or passed to af_memory_manager_native_free.
#pragma once

#include <af/defines.h>
#include <af/event.h>
#include <stddef.h>

KILN_BEGIN_C

typedef void* af_memory_manager;

/// Called when the manager is set, unless it has not yet been shut down since the last time.
typedef af_err (*af_memory_manager_initialize_fn)(af_memory_manager handle);
/// Called once the manager is unset and no array holds a block of it: for each device, or once if it is a
/// manager of pinned memory.
typedef af_err (*af_memory_manager_shutdown_fn)(af_memory_manager handle);

/// Required. Gives dims[0] * element_size bytes; `ndims` is 1. `user_lock` is set for af_alloc_*. Any
/// alignment will do: where it is too little, Kiln asks for more and skips the first bytes. After
/// AF_ERR_NO_MEM or a null block, Kiln signals a cleanup and asks once more.
typedef af_err (*af_memory_manager_alloc_fn)(af_memory_manager handle, void** ptr, int user_lock,
                                             unsigned ndims, dim_t* dims, unsigned element_size);
/// Required. Ends the arrays' use of a block, or with `user_unlock` the user's. It is free when both are
/// over.
typedef af_err (*af_memory_manager_unlock_fn)(af_memory_manager handle, void* ptr, int user_unlock);
/// The size of a block, or 0 if it is not the manager's. That also decides whether the manager or the device
/// gets a pointer that was passed to af_device_array.
typedef af_err (*af_memory_manager_allocated_fn)(af_memory_manager handle, size_t* size, void* ptr);
/// Asks for the idle blocks to be freed: from af_device_gc, and when memory has run out.
typedef af_err (*af_memory_manager_signal_memory_cleanup_fn)(af_memory_manager handle);
/// Stands in for af_print_mem_info, whose message `buffer` holds.
typedef af_err (*af_memory_manager_print_info_fn)(af_memory_manager handle, char* buffer, int id);

/// An array's block has been locked or unlocked. Unless both are set, Kiln keeps it until it is unlocked.
typedef af_err (*af_memory_manager_user_lock_fn)(af_memory_manager handle, void* ptr);
typedef af_err (*af_memory_manager_user_unlock_fn)(af_memory_manager handle, void* ptr);

/// Asked at each operation that stays pending. From the threshold on, Kiln asks the next question too.
typedef af_err (*af_memory_manager_get_memory_pressure_fn)(af_memory_manager handle, float* pressure);
/// Whether to evaluate an operation now, so that it lets go of its inputs, which take at most `size` bytes.
typedef af_err (*af_memory_manager_jit_tree_exceeds_memory_pressure_fn)(af_memory_manager handle, int* out,
                                                                        size_t size);

/// Never called: Kiln knows what it has locked.
typedef af_err (*af_memory_manager_is_user_locked_fn)(af_memory_manager handle, int* out, void* ptr);
/// Never called: a backend's devices do not change.
typedef void (*af_memory_manager_add_memory_management_fn)(af_memory_manager handle, int id);
typedef void (*af_memory_manager_remove_memory_management_fn)(af_memory_manager handle, int id);

/// With no callbacks and a null payload.
AFAPI af_err af_create_memory_manager(af_memory_manager* out);
/// Does not unset it. Its callbacks can use the handle for as long as they are called.
AFAPI af_err af_release_memory_manager(af_memory_manager handle);

/// Replaces the pool, or the manager that was set before. A manager serves one backend and one kind of
/// memory at a time. While it is set, there is no step size, and af_device_mem_info counts no idle memory.
AFAPI af_err af_set_memory_manager(af_memory_manager handle);
AFAPI af_err af_set_memory_manager_pinned(af_memory_manager handle);
/// Gives the active backend its pool again.
AFAPI af_err af_unset_memory_manager(void);
AFAPI af_err af_unset_memory_manager_pinned(void);

/// The callbacks' own state. Kiln only keeps the pointer.
AFAPI af_err af_memory_manager_get_payload(af_memory_manager handle, void** payload);
AFAPI af_err af_memory_manager_set_payload(af_memory_manager handle, void* payload);

// Setting the callbacks. A null `fn` takes one away.
AFAPI af_err af_memory_manager_set_initialize_fn(af_memory_manager handle,
                                                 af_memory_manager_initialize_fn fn);
AFAPI af_err af_memory_manager_set_shutdown_fn(af_memory_manager handle, af_memory_manager_shutdown_fn fn);
AFAPI af_err af_memory_manager_set_alloc_fn(af_memory_manager handle, af_memory_manager_alloc_fn fn);
AFAPI af_err af_memory_manager_set_allocated_fn(af_memory_manager handle, af_memory_manager_allocated_fn fn);
AFAPI af_err af_memory_manager_set_unlock_fn(af_memory_manager handle, af_memory_manager_unlock_fn fn);
AFAPI af_err af_memory_manager_set_signal_memory_cleanup_fn(af_memory_manager handle,
                                                            af_memory_manager_signal_memory_cleanup_fn fn);
AFAPI af_err af_memory_manager_set_print_info_fn(af_memory_manager handle,
                                                 af_memory_manager_print_info_fn fn);
AFAPI af_err af_memory_manager_set_user_lock_fn(af_memory_manager handle, af_memory_manager_user_lock_fn fn);
AFAPI af_err af_memory_manager_set_user_unlock_fn(af_memory_manager handle,
                                                  af_memory_manager_user_unlock_fn fn);
AFAPI af_err af_memory_manager_set_is_user_locked_fn(af_memory_manager handle,
                                                     af_memory_manager_is_user_locked_fn fn);
AFAPI af_err af_memory_manager_set_get_memory_pressure_fn(af_memory_manager handle,
                                                          af_memory_manager_get_memory_pressure_fn fn);
AFAPI af_err af_memory_manager_set_jit_tree_exceeds_memory_pressure_fn(
    af_memory_manager handle, af_memory_manager_jit_tree_exceeds_memory_pressure_fn fn);
AFAPI af_err af_memory_manager_set_add_memory_management_fn(af_memory_manager handle,
                                                            af_memory_manager_add_memory_management_fn fn);
AFAPI af_err af_memory_manager_set_remove_memory_management_fn(
    af_memory_manager handle, af_memory_manager_remove_memory_management_fn fn);

// Memory pressure.
/// The threshold starts at 1.
AFAPI af_err af_memory_manager_get_memory_pressure_threshold(af_memory_manager handle, float* value);
AFAPI af_err af_memory_manager_set_memory_pressure_threshold(af_memory_manager handle, float value);

// For the callbacks' use. These need a manager that has been set at some time, and act on the backend and
// memory that it served.

/// Always 0 for pinned memory, which all devices share.
AFAPI af_err af_memory_manager_get_active_device_id(af_memory_manager handle, int* id);
/// Memory straight from the active device, aligned to 256 bytes.
AFAPI af_err af_memory_manager_native_alloc(af_memory_manager handle, void** ptr, size_t size);
/// Waits for the active device's work first.
AFAPI af_err af_memory_manager_native_free(af_memory_manager handle, void* ptr);
/// The bytes of memory that device `id` has, or for pinned memory the host.
AFAPI af_err af_memory_manager_get_max_memory_size(af_memory_manager handle, size_t* size, int id);

KILN_END_C
