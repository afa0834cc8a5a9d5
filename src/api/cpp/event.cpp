// af/event.h
#include <utility>

#include "api/cpp/call.hpp"

namespace af {

event::event() : e_(QUERY(af_create_event)) {}
event::event(af_event e) : e_(e) {}
event::event(event&& other) noexcept : e_(std::exchange(other.e_, nullptr)) {}
event::~event() { af_delete_event(e_); }

event& event::operator=(event&& other) noexcept {
    af_delete_event(std::exchange(e_, std::exchange(other.e_, nullptr)));
    return *this;
}

af_event event::get() const { return e_; }
void event::mark() { CALL(af_mark_event(e_)); }
void event::enqueue() { CALL(af_enqueue_wait_event(e_)); }
void event::block() const { CALL(af_block_event(e_)); }

}  // namespace af
