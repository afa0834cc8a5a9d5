// The processes that share the work: one alone, or the ranks that mpirun has started.
#pragma once

#include <kiln/kiln.h>

#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace regress {

/// This is a process alone. With several, all call each function, as in kiln/mpi.h.
class Team {
public:
    virtual ~Team() = default;

    virtual int rank() const { return 0; }
    virtual int size() const { return 1; }
    /// Whether mpirun started it.
    virtual bool isLaunched() const { return false; }

    /// If `work` throws on one rank, this throws on all.
    virtual void together(const std::function<void()>& work) const { work(); }
    virtual void selectDevice() const {}
    virtual af::array allReduce(const af::array& own, af::binaryOp /*op*/) const { return own; }
    virtual kiln::LeastSquares merge(const kiln::LeastSquares& own) const { return own; }
    /// The ranks' bytes, end to end.
    virtual std::string concatenate(std::string_view own) const { return std::string(own); }

    /// Each rank's value.
    template <class T>
    std::vector<T> gather(const T& own) const {
        const std::string bytes = concatenate({reinterpret_cast<const char*>(&own), sizeof own});
        std::vector<T> all(size());
        std::memcpy(all.data(), bytes.data(), bytes.size());
        return all;
    }
};

std::unique_ptr<Team> joinTeam();

}  // namespace regress
