#include <af/exception.h>

#include <cstdio>

namespace af {
namespace {

const char* orEmpty(const char* text) { return text ? text : ""; }

}  // namespace

exception::exception() : exception("unknown exception") {}
exception::exception(const char* msg) : exception(msg, AF_ERR_UNKNOWN) {}
exception::exception(const char* file, unsigned line, af_err err)
    : exception(af_err_to_string(err), file, line, err) {}

exception::exception(const char* msg, af_err err) : m_err(err) {
    std::snprintf(m_msg, sizeof m_msg, "%s", orEmpty(msg));
}

exception::exception(const char* msg, const char* file, unsigned line, af_err err) : m_err(err) {
    std::snprintf(m_msg, sizeof m_msg, "%s (%s:%u)", orEmpty(msg), orEmpty(file), line);
}

exception::exception(const char* msg, const char* func, const char* file, unsigned line, af_err err)
    : m_err(err) {
    std::snprintf(m_msg, sizeof m_msg, "%s: %s (%s:%u)", orEmpty(func), orEmpty(msg), orEmpty(file), line);
}

}  // namespace af
