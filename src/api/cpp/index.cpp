// af::index, af::array::array_proxy, and the functions that make proxies.
#include <memory>
#include <optional>
#include <utility>

#include "api/cpp/call.hpp"

using namespace kiln;
using namespace kiln::api;

namespace af {

using Proxy = array::array_proxy;

/// Holds no handle on the parent's value, which would make every assignment copy it.
struct [[gnu::visibility("hidden")]] array::array_proxy::array_proxy_impl {
    /// The function that made the part, under whose name a bad index is reported when it is read.
    const char* maker;
    array& parent;
    ops::Selection selection;
    /// In a part of a part, such as `a.col(1).row(2)`, what `selection` picks from instead of the parent.
    std::shared_ptr<const array_proxy_impl> outer;

    Array read() const { return ops::pick(outer ? outer->read() : valueOf(parent), selection); }

    array toArray() const {
        const auto partOf = [&](const array& whole) {
            return computed(maker, [&] { return ops::pick(valueOf(whole), selection); });
        };
        return outer ? partOf(outer->toArray()) : partOf(parent);
    }

    template <class Value>
    void write(const Value& value, std::optional<Op> op = {}) const {
        if (!outer) return ops::assign(targetOf(parent), selection, value, op);
        Array part = outer->read();
        ops::assign(part, selection, value, op);
        outer->write(part);
    }

    static Array operand(const array& value) { return valueOf(value); }
    static Array operand(const array_proxy& value) { return value.impl->read(); }
    static Scalar operand(const Scalar& value) { return value; }

    /// Writes `value`, or with an op, the part combined with `value`.
    template <class Value>
    [[gnu::noinline]] void assign(const char* name, std::optional<Op> op, const Value& value) const {
        checked(name, [&] { write(operand(value), op); });
    }

    /// Some rows, columns or slices of `outer`, or of `parent` if that is null.
    static array_proxy make(const char* name, const array& parent, const array_proxy_impl* outer, int axis,
                            const af_seq& positions);
};

namespace {

af_seq between(int first, int last) { return af_make_seq(first, last, 1); }

af_index_t indexOwning(const Array& indices) {
    if (indices.type() == Type::b8 && gforGet()) {
        fail(Status::runtime, "idx0 is a mask, which cannot index inside gfor or batchFunc; use select");
    }
    return {{.arr = newHandle(indices)}, false, false};
}

Proxy part(const array& parent, const index& s0, const index& s1, const index& s2, const index& s3,
           bool linear = false) {
    af_index_t indices[] = {s0.get(), s1.get(), s2.get(), s3.get()};
    return {const_cast<array&>(parent), indices, linear};
}

}  // namespace

index::index() : index(af_span) {}
index::index(int idx) : index(between(idx, idx)) {}
index::index(const af_seq& s0) : impl{{.seq = s0}, true, false} {}
index::index(const seq& s0) : impl{{.seq = s0.s}, true, s0.m_gfor} {}

index::index(const array& idx0) : impl(CHECKED(indexOwning(valueOf(idx0)))) {}

index::index(const index& idx0) : impl(idx0.impl) {
    if (!impl.isSeq) impl.idx.arr = query("index", af_retain_array, impl.idx.arr);
}

index::index(index&& idx0) noexcept : index() { std::swap(impl, idx0.impl); }
index& index::operator=(const index& idx0) { return *this = index(idx0); }

index& index::operator=(index&& idx0) noexcept {
    std::swap(impl, idx0.impl);
    return *this;
}

index::~index() {
    if (!impl.isSeq) af_release_array(impl.idx.arr);
}

bool index::isspan() const { return impl.isSeq && isSpan(impl.idx.seq); }
const af_index_t& index::get() const { return impl; }

array lookup(const array& in, const array& idx, int dim) {
    return COMPUTE(ops::lookup(valueOf(in), valueOf(idx), axisOf(in, dim)));
}

void copy(array& dst, const array& src, const index& idx0, const index& idx1, const index& idx2,
          const index& idx3) {
    const af_index_t indices[] = {idx0.get(), idx1.get(), idx2.get(), idx3.get()};
    CHECKED(ops::assign(targetOf(dst), selectionOf(AF_MAX_DIMS, indices, true), valueOf(src)));
}

Proxy array::operator()(const index& s0) { return part(*this, s0, s0, s0, s0, true); }
const Proxy array::operator()(const index& s0) const { return part(*this, s0, s0, s0, s0, true); }

Proxy array::operator()(const index& s0, const index& s1, const index& s2, const index& s3) {
    return part(*this, s0, s1, s2, s3);
}

const Proxy array::operator()(const index& s0, const index& s1, const index& s2, const index& s3) const {
    return part(*this, s0, s1, s2, s3);
}

Proxy Proxy::array_proxy_impl::make(const char* name, const array& parent, const array_proxy_impl* outer,
                                    int axis, const af_seq& positions) {
    return array_proxy(checked(name, [&] {
        std::array sequences{af_span, af_span, af_span, af_span};
        sequences[axis] = positions;
        return new array_proxy_impl{name, const_cast<array&>(parent),
                                    selectionOf(AF_MAX_DIMS, sequences.data()),
                                    outer ? std::make_shared<array_proxy_impl>(*outer) : nullptr};
    }));
}

#define PARTS_OF(Const, one, several, axis)                                                          \
    Const Proxy array::one(int index) Const {                                                        \
        return Proxy::array_proxy_impl::make(__func__, *this, nullptr, axis, between(index, index)); \
    }                                                                                                \
    Const Proxy array::several(int first, int last) Const {                                          \
        return Proxy::array_proxy_impl::make(__func__, *this, nullptr, axis, between(first, last));  \
    }                                                                                                \
    Const Proxy Proxy::one(int index) Const {                                                        \
        return array_proxy_impl::make(__func__, impl->parent, impl, axis, between(index, index));    \
    }                                                                                                \
    Const Proxy Proxy::several(int first, int last) Const {                                          \
        return array_proxy_impl::make(__func__, impl->parent, impl, axis, between(first, last));     \
    }
#define PARTS(...) PARTS_OF(, __VA_ARGS__) PARTS_OF(const, __VA_ARGS__)
PARTS(row, rows, 0)
PARTS(col, cols, 1)
PARTS(slice, slices, 2)

Proxy::array_proxy(array_proxy_impl* state) : impl(state) {}

Proxy::array_proxy(array& parent, af_index_t* indices, bool linear)
    : impl(checked("operator()", [&] {
          return new array_proxy_impl{"operator()", parent,
                                      selectionOf(linear ? 1 : AF_MAX_DIMS, indices, true), nullptr};
      })) {}

Proxy::array_proxy(const array_proxy& other) : impl(CHECKED(new array_proxy_impl(*other.impl))) {}

// NOLINTNEXTLINE(performance-*move-constructor*): copies, so that a proxy is never left without a parent
Proxy::array_proxy(array_proxy&& other) : array_proxy(std::as_const(other)) {}
Proxy::~array_proxy() { delete impl; }

Proxy::operator array() const { return impl->toArray(); }
Proxy::operator array() { return std::as_const(*this); }
af_array Proxy::get() const { return CHECKED(newHandle(asResult(impl->read()))); }
af_array Proxy::get() { return std::as_const(*this).get(); }

// NOLINTNEXTLINE(performance-noexcept-move-constructor): writes elements
Proxy& Proxy::operator=(array_proxy&& other) { return *this = std::as_const(other); }

#define ASSIGN_FROM(name, op, T, operand)    \
    Proxy& Proxy::name(const T& value) {     \
        impl->assign(__func__, op, operand); \
        return *this;                        \
    }
#define ASSIGN_SCALAR(name, op, T) ASSIGN_FROM(name, op, T, toScalar(value))
#define ASSIGN(name, op)                      \
    ASSIGN_FROM(name, op, array, value)       \
    ASSIGN_FROM(name, op, array_proxy, value) \
    KILN_SCALARS(ASSIGN_SCALAR, name, op)
ASSIGN(operator=, std::nullopt)  // NOLINT(bugprone-unhandled-self-assignment): writes elements
ASSIGN(operator+=, Op::add)
ASSIGN(operator-=, Op::sub)
ASSIGN(operator*=, Op::mul)
ASSIGN(operator/=, Op::div)

#define FORWARD(Result, name) \
    Result Proxy::name() const { return operator array().name(); }
#define PREDICATE(name) FORWARD(bool, is##name)
PREDICATES(PREDICATE)
FORWARD(dtype, type)
FORWARD(dim4, dims)
FORWARD(unsigned, numdims)
FORWARD(dim_t, elements)
FORWARD(size_t, bytes)
FORWARD(size_t, allocated)
FORWARD(void, eval)
FORWARD(array, copy)
FORWARD(array, T)
FORWARD(array, H)

dim_t Proxy::dims(unsigned dim) const { return operator array().dims(dim); }
array Proxy::as(dtype type) const { return operator array().as(type); }
void Proxy::host(void* ptr) const { operator array().host(ptr); }

void Proxy::lock() const { impl->parent.lock(); }
void Proxy::unlock() const { impl->parent.unlock(); }
bool Proxy::isLocked() const { return impl->parent.isLocked(); }

template <class Element>
Element* Proxy::host() const {
    return operator array().host<Element>();
}
template <class Element>
Element Proxy::scalar() const {
    return operator array().scalar<Element>();
}
template <class Element>
Element* Proxy::device() const {
    return copy().device<Element>();
}

#define INSTANTIATE(T)                         \
    template AFAPI T* Proxy::host<T>() const;  \
    template AFAPI T Proxy::scalar<T>() const; \
    template AFAPI T* Proxy::device<T>() const;
ELEMENT_TYPES(INSTANTIATE)

}  // namespace af
