// The bare library calls that Kiln is timed against.
#pragma once

#include <arrayfire.h>

#include <memory>
#include <vector>

#include "measure.hpp"

namespace kiln::bench {

enum class Triangle { upper, lower };
enum class Vectors { none, thin, full };
enum class Direction { forward, backward };

/// c = alpha op(a) op(b) + beta c.
struct GemmOptions {
    bool transposeBoth = false;
    float alpha = 1;
    float beta = 0;
};

struct Svd {
    af::array u;
    af::array s;
    /// Empty with Vectors::none, as `u` is.
    af::array vt;
    /// AF_MAT_TRANS if the routine leaves V in `vt`, rather than its transpose.
    af::matProp vtOption = AF_MAT_NONE;
};

/// As geev leaves them: `values` has a column of real parts and one of imaginary parts, and a conjugate pair
/// has the two parts of its vector in two columns of `vectors`.
struct PackedEigenpairs {
    af::array values;
    af::array vectors;
};

/// Of a square matrix.
struct Csr {
    af::array values;
    af::array offsets;
    af::array columns;
};

/// A list of library calls. A method computes nothing: it makes the plan, the workspace and the outputs of a
/// call, and appends the call to the list, for `run`.
///
/// Arrays serve as plain memory here, so that both sides get theirs from one pool. The calls overwrite them
/// as the routines that they are named after do. They are f32, and no matrix is wide, unless a method says
/// so.
class Peer {
public:
    Peer() = default;
    Peer(const Peer&) = delete;
    Peer& operator=(const Peer&) = delete;
    virtual ~Peer() = default;

    /// Makes the calls. On CUDA that only queues them.
    void run();
    /// Makes the calls so far and drops them, which leaves them out of the timing.
    void runBeforehand();

    /// Of any type.
    af::array copyOf(const af::array& in);
    /// A triangle of the top square of `in`. Only the CPU zeroes the other one: CUDA has no call for that.
    virtual af::array triangleOf(const af::array& in, Triangle triangle) = 0;
    /// `x` is c32.
    virtual void scale(const af::array& x, float factor) = 0;
    virtual void scaleColumns(const af::array& a, const af::array& factors) = 0;

    /// Takes a batch, and on CUDA f16.
    virtual void gemm(const af::array& c, const af::array& a, const af::array& b, GemmOptions options) = 0;
    /// Solves with the upper triangle of `a`, in as many rows of `b` as `a` has columns.
    virtual void trsm(const af::array& a, const af::array& b) = 0;

    /// Returns the pivots. On CUDA this, `potrf`, `svd` and `eigh` take a batch of small matrices.
    virtual af::array getrf(const af::array& a) = 0;
    virtual void getrs(const af::array& factors, const af::array& pivots, const af::array& b) = 0;
    /// Preserves `a`.
    virtual af::array inverseOf(const af::array& a) = 0;
    virtual void potrf(const af::array& a, Triangle triangle) = 0;
    /// Returns tau.
    virtual af::array geqrf(const af::array& a) = 0;
    virtual void orgqr(const af::array& packed, const af::array& tau) = 0;
    /// Multiplies `b` by the transpose of Q.
    virtual void ormqr(const af::array& packed, const af::array& tau, const af::array& b) = 0;

    virtual Svd svd(const af::array& a, Vectors vectors) = 0;
    /// Reads the upper triangle, returns the values, and leaves the vectors in `a`.
    virtual af::array eigh(const af::array& a) = 0;
    virtual PackedEigenpairs geev(const af::array& a) = 0;

    /// Along the first `rank` axes, unscaled. Either array may be f32 while the other is c32. A real `out`
    /// spoils `in`.
    virtual void fft(const af::array& out, const af::array& in, int rank, Direction direction) = 0;

    virtual af::array sparseProduct(const Csr& a, af::matProp option, const af::array& dense) = 0;

protected:
    virtual void copy(void* to, const void* from, std::size_t bytes) = 0;

    void append(Call call);

    /// The elements of a dense array, which stay for as long as the peer does. Null if there are none.
    template <class T = float>
    T* memoryOf(const af::array& array) {
        return static_cast<T*>(keep(array));
    }

    template <class T = float>
    T* workspace(std::size_t count) {
        // Never null, which a library may refuse even where it needs no room.
        return memoryOf<T>(af::array(static_cast<dim_t>(count * sizeof(T) + 1), u8));
    }

private:
    void* keep(const af::array& array);

    std::vector<af::array> kept_;
    std::vector<Call> calls_;
};

std::unique_ptr<Peer> makeCpuPeer();
std::unique_ptr<Peer> makeCudaPeer();

/// An array's extents, as the libraries take them.
struct Extents {
    explicit Extents(const af::array& array);

    int rows;
    int columns;
    int matrices;
};

/// Room for the SVD of `a`.
Svd allocateSvd(const af::array& a, Vectors vectors);
/// LAPACK's and cuSOLVER's letter.
char jobOf(Vectors vectors);

/// A batch of Fourier transforms, as FFTW and cuFFT take it.
struct Transforms {
    Transforms(const af::array& out, const af::array& in, int rank);

    /// From the slowest axis to the fastest.
    std::vector<int> lengths;
    int count;
    int inDistance;
    int outDistance;
};

}  // namespace kiln::bench
