// Work on locked memory runs at once. A function that reads its operand many times must copy it first, or it
// would store each read: for a window, many times the image.
#include "core/meter.hpp"
#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;

std::size_t bytesStoredBy(const std::function<array()>& compute) {
    const Meter meter;
    compute().eval();
    return meter.bytesStored();
}

struct Reader {
    const char* name;
    array (*read)(const array&);
};

const char* nameOf(const Reader& reader) { return reader.name; }

array orbDescriptors(const array& in) {
    af::features found;
    array descriptors;
    af::orb(found, descriptors, in);
    return descriptors;
}

const std::array<Reader, 8> readers{
    {{"resize", [](const array& in) { return af::resize(in, 70, 50, AF_INTERP_BILINEAR); }},
     {"rotate", [](const array& in) { return af::rotate(in, 1, true, AF_INTERP_BILINEAR); }},
     {"moments", [](const array& in) { return af::moments(in); }},
     {"bilateral", [](const array& in) { return af::bilateral(in, 2, 30); }},
     {"diffusion", [](const array& in) { return af::anisotropicDiffusion(in, 0.125, 1, 1); }},
     {"fast", [](const array& in) { return af::fast(in).getScore(); }},
     {"harris", [](const array& in) { return af::harris(in).getScore(); }},
     {"orb", orbDescriptors}}};

KILN_SUITE_OVER(LockedImage, everyBackend(), readers);

TEST_P(LockedImage, CostsOneCopy) {
    const array image = Host::randomWhole(f32, {64, 60}, 1, 0, 255).upload();
    const auto read = [&] { return subject().read(image); };
    const Host expected(read());
    const auto unlocked = bytesStoredBy(read);
    image.lock();
    EXPECT_LE(bytesStoredBy(read), unlocked + image.bytes());
    EXPECT_TRUE(matches(read(), expected));
    image.unlock();
}

KILN_SUITE(LockedPoints, everyBackend());

TEST_P(LockedPoints, CostOneCopyEach) {
    const array x = Host::random(f64, {50}, 1, 0, 99).upload(),
                y = Host::random(f64, {50}, 2, 0, 99).upload();
    const auto estimate = [&] {
        array map;
        int inliers = 0;
        af::homography(map, inliers, x, y, y, x);
        return map;
    };
    const auto unlocked = bytesStoredBy(estimate);
    x.lock();
    EXPECT_LE(bytesStoredBy(estimate), unlocked + 2 * x.bytes());
    x.unlock();
}

}  // namespace
}  // namespace kiln::test
