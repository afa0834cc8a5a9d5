// For the tests that need a process of their own. Prints a sum from the GPU and the number of kernels that
// it took compiling, or else why there is no GPU.
#include <arrayfire.h>
#include <kiln/kiln.h>

#include <iostream>

int main() {
    try {
        af::setBackend(AF_BACKEND_CUDA);
        const af::array odd = 2 * af::range(af::dim4(100), 0, s32) + 1;
        odd.eval();
        std::cout << "sum " << af::sum<int>(odd);
        std::cout << ", compiled " << kiln::counters().compilations;
    } catch (const af::exception& error) {
        std::cout << error.what();
    }
}
