// How failures are reported.
#pragma once

#include <af/defines.h>

KILN_BEGIN_C

/// Hands over this thread's last message, to be freed with af_free_host, and clears it. With none, `len` is 0
/// and `msg` null, or empty if `len` is null. Without `msg`, the message is kept.
AFAPI void af_get_last_error(char** msg, dim_t* len);
/// Static text.
AFAPI const char* af_err_to_string(af_err err);

KILN_END_C

#ifdef __cplusplus
#include <exception>
#include <ostream>

namespace af {

/// All that the C++ interface throws. The message names the function, the argument and the cause.
class AFAPI exception : public std::exception {
public:
    exception();
    exception(const char* msg);
    exception(const char* msg, af_err err);
    exception(const char* file, unsigned line, af_err err);
    exception(const char* msg, const char* file, unsigned line, af_err err);
    exception(const char* msg, const char* func, const char* file, unsigned line, af_err err);

    af_err err() const { return m_err; }
    const char* what() const noexcept override { return m_msg; }
    friend std::ostream& operator<<(std::ostream& out, const exception& e) { return out << e.what(); }

private:
    char m_msg[1024];
    af_err m_err;
};

}  // namespace af
#endif
