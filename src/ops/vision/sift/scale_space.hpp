// An image at ever coarser scales: section 3 of Lowe, "Distinctive image features from scale-invariant
// keypoints" (2004).
#pragma once

#include <vector>

#include "ops/common.hpp"

namespace kiln::ops::sift {

/// No keypoint lies nearer than this to the edge of its octave.
inline constexpr Index margin = 5;

/// A layer holds its image of each octave end to end, and the layers follow each other. So one number, its
/// place, names any pixel at any scale, and a kernel can work on the keypoints of all octaves.
class ScaleSpace {
public:
    struct Octave {
        /// Its first place in layer 0.
        Index start;
        Index rows;
        Index columns;
    };

    /// Where some places lie. All have their shape and type.
    struct Sites {
        Array places;
        Array octave, row, column;
        /// Those of the octave.
        Array rows, columns;

        /// Whether the pixel at these offsets has `room` pixels on each side.
        Array hasRoom(const Array& down, const Array& right, Index room) const;
        Array placesAt(const Array& down, const Array& right) const;
    };

    /// `image` is f32 or f64, larger than its margins, and already blurred by `blur`. Layer 0 is blurred by
    /// `sigma`, which doubles in `intervals` layers.
    ScaleSpace(const Array& image, double blur, double sigma, Index intervals);

    /// Keypoints lie in layers 1 to this.
    Index intervals() const { return intervals_; }
    Index layerSize() const { return layerSize_; }
    /// In pixels of the octave.
    double sigmaOf(Index layer) const;
    const std::vector<Octave>& octaves() const { return octaves_; }
    /// s32, or s64 if need be.
    Type placeType() const { return table_.type(); }
    /// The differences of Gaussians, each layer subtracted from the next: an f32 column with a layer to spare
    /// on each side of the keypoints'.
    const Array& differences() const { return differences_; }

    /// `places` has extent 1 along axis 3.
    Sites locate(const Array& places) const;
    /// Of the blurred image, in the keypoints' layers only. Pending.
    Array intensityAt(const Array& places) const;
    /// Pending.
    Array differenceAt(const Array& places) const;

private:
    /// `base` is layer 0 of octave 0.
    void fill(Array base);

    double sigma_;
    Index intervals_;
    Index layerSize_ = 0;
    std::vector<Octave> octaves_;
    /// `octaves_` on the device, a column each.
    Array table_;
    Array differences_;
    Array intensities_;
};

}  // namespace kiln::ops::sift
