// af/gfor.h
#include "api/cpp/call.hpp"

using namespace kiln::api;

namespace {

thread_local bool isBatching = false;

}  // namespace

kiln::BatchScope::BatchScope(const char* function) {
    checked(function, [] {
        if (isBatching)
            fail(Status::argument, "the batch flag is already set: gfor and batchFunc do not nest");
    });
    isBatching = true;
}

kiln::BatchScope::~BatchScope() { isBatching = false; }

namespace af {

bool gforGet() { return isBatching; }
void gforSet(bool val) { isBatching = val; }
bool gforToggle() { return isBatching = !isBatching; }

array batchFunc(const array& lhs, const array& rhs, batchFunc_t func) {
    CHECKED(required(func, "func"));
    const kiln::BatchScope batching(__func__);
    return func(lhs, rhs);
}

}  // namespace af
