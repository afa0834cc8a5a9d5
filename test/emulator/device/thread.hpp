// What an emulated thread can ask of the emulator.
#pragma once

#pragma GCC visibility push(default)
namespace kiln::emulator {

struct Triple {
    unsigned x, y, z;
};

struct Place {
    Triple thread, block, blockSize, gridSize;
};

/// Of the thread that is running.
const Place& place();

/// Says what went wrong and where, and aborts as a sanitizer does. Marked [[noreturn]], it would make
/// the address sanitizer warn of the fibre's stack.
void fault(const char* what);

/// Waits for the block's other threads, which must all make the same call.
void barrier();
/// Likewise for the 32 lanes of a warp. Gives the word that each has brought.
const unsigned* exchange(unsigned word);
void sleep();

void* dynamicShared();
/// Whether it is in a thread's stack or in static shared memory.
bool isDeclaredByKernel(const void* address);

/// A module lists its kernels in an array named `kiln_entries`, which ends with a null name.
struct Entry {
    const char* name;
    void (*call)(void** arguments);
};

}  // namespace kiln::emulator
#pragma GCC visibility pop
