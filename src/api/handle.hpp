// What an af_array points to.
#pragma once

#include <af/defines.h>

#include <memory>

#include "ops/sparse.hpp"

namespace kiln::api {

/// A dense array or a sparse matrix. Whatever asks for the wrong one gets an error that names the argument.
class Handle {
public:
    Handle(core::Array dense = {}) : dense_(std::move(dense)) {}
    Handle(ops::Sparse sparse) : sparse_(std::make_shared<const ops::Sparse>(std::move(sparse))) {}

    /// What is left of one that was lent, once its owner has gone.
    static Handle withdrawn() {
        Handle handle;
        handle.isWithdrawn_ = true;
        return handle;
    }

    bool isWithdrawn() const { return isWithdrawn_; }
    bool isSparse() const { return sparse_ != nullptr; }
    core::Type type() const { return sparse_ ? sparse_->type() : dense_.type(); }
    const core::Dims& dims() const { return sparse_ ? sparse_->dims : dense_.dims(); }
    core::Index elements() const { return dims().elements(); }
    /// Null if it has no memory.
    core::Device* device() const { return sparse_ ? sparse_->device() : dense_.device(); }
    /// The elements, or those that a sparse matrix stores.
    const core::Array& values() const { return sparse_ ? sparse_->values : dense_; }

    core::Array& dense(const char* name) {
        if (sparse_)
            core::fail(core::Status::argument, name,
                       " is sparse, but must be dense here; af::dense converts it");
        return dense_;
    }

    const ops::Sparse& sparse(const char* name) const {
        if (!sparse_) core::fail(core::Status::argument, name, " is dense, but must be sparse");
        return *sparse_;
    }

    /// Calls a function that has a form for each.
    template <class Function>
    Handle transformed(const Function& function) const {
        return sparse_ ? Handle(function(*sparse_)) : Handle(function(dense_));
    }

    /// Applies a function of an array to each of those that it consists of.
    template <class Function>
    Handle map(const Function& function) const {
        return sparse_ ? Handle(sparse_->map(function)) : Handle(function(dense_));
    }

private:
    core::Array dense_;
    std::shared_ptr<const ops::Sparse> sparse_;
    bool isWithdrawn_ = false;
};

}  // namespace kiln::api
