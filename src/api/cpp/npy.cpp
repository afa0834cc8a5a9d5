// kiln/npy.h
#include <kiln/npy.h>

#include "api/cpp/call.hpp"

using namespace kiln::api;

namespace kiln {

af::array loadNpy(const std::string& path) {
    return af::array(query("kiln::loadNpy", kiln_load_npy, path.c_str()));
}

void saveNpy(const std::string& path, const af::array& in, kiln_order order, int ndims,
             kiln_byte_order byte_order) {
    check("kiln::saveNpy", kiln_save_npy(path.c_str(), toC(in), order, ndims, byte_order));
}

}  // namespace kiln
