// af::array, but for its operators and indexing.
#include <boost/container/small_vector.hpp>
#include <memory>
#include <utility>

#include "api/cpp/call.hpp"

using namespace kiln;
using namespace kiln::api;

Handle& kiln::api::emptyHandle() {
    static auto* const empty = new Handle();  // never destroyed: users keep arrays in statics
    return *empty;
}

namespace af {
namespace {

af_array fromPointer(const dim4& dims, dtype type, const void* pointer, source src) {
    const core::Transfer transfer = checked("array", [&] {
        if (dimsOf(AF_MAX_DIMS, dims.get()).elements() > 0) required(pointer, "pointer");
        return transferFrom(src);
    });
    if (transfer == core::Transfer::toDevice) {
        return query("array", af_create_array, pointer, AF_MAX_DIMS, dims.get(), type);
    }
    return query("array", af_device_array, const_cast<void*>(pointer), AF_MAX_DIMS, dims.get(), type);
}

void checkElementType(const char* function, const array& in, dtype wanted) {
    checked(function, [&] {
        if (wanted != in.type())
            fail(Status::type, "T is ", typeOf(wanted), ", but the array is ", contentsOf(in).type());
    });
}

void* copyToHost(const array& in, dtype type) {
    checkElementType("host", in, type);
    std::unique_ptr<void, decltype(&af_free_host)> elements(
        query("host", af_alloc_host, static_cast<dim_t>(in.bytes())), af_free_host);
    in.host(elements.get());
    return elements.release();
}

}  // namespace

array::array() : arr(CHECKED(newHandle(Handle()))) {}
array::array(af_array handle) : arr(handle) {}
array::array(const array& in) : arr(CHECKED(newHandle(contentsOf(in)))) {}
array::array(array&& other) noexcept : arr(std::exchange(other.arr, nullptr)) {}
array::~array() { delete static_cast<Handle*>(arr); }

array& array::operator=(const array& value) {
    CHECKED(void(handleOf(*this) = contentsOf(value)));
    return *this;
}

array& array::operator=(array&& other) noexcept {
    set(std::exchange(other.arr, nullptr));
    return *this;
}

void array::set(af_array handle) {
    if (handle != arr) delete static_cast<Handle*>(std::exchange(arr, handle));
}

af_array array::get() { return arr; }
af_array array::get() const { return arr; }

array::array(const dim4& dims, dtype ty) : arr(QUERY(af_create_handle, AF_MAX_DIMS, dims.get(), ty)) {}
array::array(dim_t dim0, dtype ty) : array(dim4(dim0), ty) {}
array::array(dim_t dim0, dim_t dim1, dtype ty) : array(dim4(dim0, dim1), ty) {}
array::array(dim_t dim0, dim_t dim1, dim_t dim2, dtype ty) : array(dim4(dim0, dim1, dim2), ty) {}
array::array(dim_t dim0, dim_t dim1, dim_t dim2, dim_t dim3, dtype ty)
    : array(dim4(dim0, dim1, dim2, dim3), ty) {}

template <class Element>
array::array(const dim4& dims, const Element* pointer, source src)
    : arr(fromPointer(dims, dtypeOf<Element>, pointer, src)) {}
template <class Element>
array::array(dim_t dim0, const Element* pointer, source src) : array(dim4(dim0), pointer, src) {}
template <class Element>
array::array(dim_t dim0, dim_t dim1, const Element* pointer, source src)
    : array(dim4(dim0, dim1), pointer, src) {}
template <class Element>
array::array(dim_t dim0, dim_t dim1, dim_t dim2, const Element* pointer, source src)
    : array(dim4(dim0, dim1, dim2), pointer, src) {}
template <class Element>
array::array(dim_t dim0, dim_t dim1, dim_t dim2, dim_t dim3, const Element* pointer, source src)
    : array(dim4(dim0, dim1, dim2, dim3), pointer, src) {}

af_array array::fromList(const dim4& dims, dtype type, const void* elements, size_t count) {
    checked("array", [&] {
        const Dims shape = dimsOf(AF_MAX_DIMS, dims.get());
        if (std::cmp_less(count, shape.elements()))
            fail(Status::size, "list has ", count, " elements, too few for dims of ", shape);
    });
    return fromPointer(dims, type, elements, afHost);
}

array::array(const array& input, const dim4& dims) : arr(QUERY(af_moddims, input, AF_MAX_DIMS, dims.get())) {}
array::array(const array& input, dim_t dim0, dim_t dim1, dim_t dim2, dim_t dim3)
    : array(input, dim4(dim0, dim1, dim2, dim3)) {}

dtype array::type() const { return static_cast<dtype>(contentsOf(*this).type()); }
dim_t array::dims(unsigned dim) const { return CHECKED(contentsOf(*this).dims()[ops::checkAxis(dim)]); }
unsigned array::numdims() const { return contentsOf(*this).dims().rank(); }
dim_t array::elements() const { return contentsOf(*this).elements(); }
size_t array::bytes() const { return contentsOf(*this).elements() * sizeOf(contentsOf(*this).type()); }
size_t array::allocated() const { return CHECKED(valueOf(*this).allocatedBytes()); }

dim4 array::dims() const {
    const Dims& shape = contentsOf(*this).dims();
    return {shape[0], shape[1], shape[2], shape[3]};
}

#define PREDICATE(name) \
    bool array::is##name() const { return QUERY(af_is_##name, *this); }
PREDICATES(PREDICATE)

void array::eval() const { CALL(af_eval(toC(*this))); }
array array::copy() const { return MAKE(af_copy_array, *this); }
const array array::as(dtype type) const { return MAKE(af_cast, *this, type); }
array array::T() const { return MAKE(af_transpose, *this, false); }
array array::H() const { return MAKE(af_transpose, *this, true); }

void array::host(void* ptr) const {
    if (!isempty()) CHECKED(valueOf(*this).copyToHost(required(ptr, "ptr")));
}

void array::lock() const { CALL(af_lock_array(toC(*this))); }
void array::unlock() const { CALL(af_unlock_array(toC(*this))); }
bool array::isLocked() const { return QUERY(af_is_locked_array, *this); }

template <class Element>
Element* array::host() const {
    return static_cast<Element*>(copyToHost(*this, dtypeOf<Element>));
}

template <class Element>
Element array::scalar() const {
    checkElementType(__func__, *this, dtypeOf<Element>);
    Element first{};
    CALL(af_get_scalar(&first, toC(*this)));
    return first;
}

template <class Element>
void array::write(const Element* ptr, size_t bytes, source src) {
    if (bytes > 0) CHECKED(required(ptr, "ptr"));
    CALL(af_write_array(&handleOf(*this), ptr, bytes, src));
}

template <class Element>
Element* array::device() const {
    return arr ? static_cast<Element*>(QUERY(af_get_device_ptr, arr)) : nullptr;
}

#define INSTANTIATE_POINTERS(T)                 \
    template AFAPI T* array::device<T>() const; \
    template AFAPI void array::write(const T*, size_t, source);
#define INSTANTIATE(T)                                                         \
    template AFAPI array::array(const dim4&, const T*, source);                \
    template AFAPI array::array(dim_t, const T*, source);                      \
    template AFAPI array::array(dim_t, dim_t, const T*, source);               \
    template AFAPI array::array(dim_t, dim_t, dim_t, const T*, source);        \
    template AFAPI array::array(dim_t, dim_t, dim_t, dim_t, const T*, source); \
    template AFAPI T* array::host<T>() const;                                  \
    template AFAPI T array::scalar<T>() const;                                 \
    INSTANTIATE_POINTERS(T)
ELEMENT_TYPES(INSTANTIATE)
INSTANTIATE_POINTERS(void)

void eval(int num, array** arrays) {
    boost::container::small_vector<af_array, 8> handles;
    checked(__func__, [&] {
        for (int i = 0; i < num; ++i)
            handles.push_back(toC(*required(required(arrays, "arrays")[i], "one of arrays")));
    });
    CALL(af_eval_multiple(num, handles.data()));
}

void setManualEvalFlag(bool flag) { CALL(af_set_manual_eval_flag(flag)); }
bool getManualEvalFlag() { return QUERY(af_get_manual_eval_flag); }

}  // namespace af
