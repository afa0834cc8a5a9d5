// A plug-in from some other release. The loader must not call into it.
#include "core/backend.hpp"

extern "C" __attribute__((visibility("default"))) const kiln::core::Plugin kiln_plugin{999, nullptr};
