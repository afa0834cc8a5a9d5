// The files of af/image.h
#include <map>
#include <mutex>

#include "api/c/call.hpp"
#include "ops/image/files.hpp"

using namespace kiln;
using namespace kiln::api;
using ops::LoadAs;
using ops::SaveAs;

namespace {

/// The images that are saved in memory. A pointer comes without a length, so only these can be read safely.
class SavedImages {
public:
    using Bytes = std::shared_ptr<std::string>;

    void* add(std::string file) {
        const Bytes bytes = std::make_shared<std::string>(std::move(file));
        const std::scoped_lock lock(mutex_);
        images_.emplace(bytes->data(), bytes);
        return bytes->data();
    }

    Bytes at(const void* ptr) {
        const std::scoped_lock lock(mutex_);
        return find(ptr)->second;
    }

    void remove(const void* ptr) {
        const std::scoped_lock lock(mutex_);
        images_.erase(find(ptr));
    }

private:
    std::map<const void*, Bytes>::iterator find(const void* ptr) {
        const auto found = images_.find(REQUIRED(ptr));
        if (found == images_.end())
            fail(Status::argument, "ptr is not from saveImageMem, or has been deleted");
        return found;
    }

    std::mutex mutex_;
    std::map<const void*, Bytes> images_;
};

/// Never destroyed, since a static's destructor may delete an image.
SavedImages& savedImages() {
    ops::codec::checkBuiltIn();
    static auto* const images = new SavedImages;
    return *images;
}

const ops::codec::Format& formatOf(af_image_format format) {
    using ops::codec::formatOfName;
    switch (format) {
        case AF_FIF_PNG: return *formatOfName("image.png");
        case AF_FIF_JPEG: return *formatOfName("image.jpg");
        case AF_FIF_BMP: return *formatOfName("image.bmp");
        case AF_FIF_PPM:
        case AF_FIF_PPMRAW: return *formatOfName("image.ppm");
        default:
            fail(Status::notSupported, "format is ", static_cast<int>(format),
                 ", but must be AF_FIF_PNG, AF_FIF_JPEG, AF_FIF_BMP, AF_FIF_PPM or AF_FIF_PPMRAW");
    }
}

}  // namespace

af_err af_load_image(af_array* out, const char* filename, bool isColor) {
    return PRODUCE(out, ops::loadImage(REQUIRED(filename), isColor ? LoadAs::colour : LoadAs::grey));
}

af_err af_save_image(const char* filename, af_array in) {
    return GUARD(ops::saveImage(REQUIRED(filename), ARRAY(in), SaveAs::bytes));
}

af_err af_load_image_native(af_array* out, const char* filename) {
    return PRODUCE(out, ops::loadImage(REQUIRED(filename), LoadAs::native));
}

af_err af_save_image_native(const char* filename, af_array in) {
    return GUARD(ops::saveImage(REQUIRED(filename), ARRAY(in), SaveAs::native));
}

af_err af_load_image_memory(af_array* out, const void* ptr) {
    return PRODUCE(out, ops::decodeImage({"the image at ptr", *savedImages().at(ptr)}, LoadAs::floats));
}

af_err af_save_image_memory(void** ptr, af_array in, af_image_format format) {
    return PRODUCE(ptr, savedImages().add(ops::encodeImage(ARRAY(in), formatOf(format), SaveAs::bytes)));
}

af_err af_delete_image_memory(void* ptr) { return GUARD(savedImages().remove(ptr)); }

af_err af_is_image_io_available(bool* out) { return PRODUCE(out, ops::codec::isBuiltIn()); }
