// Loading a .npy file. What it holds is judged by saving it again, which test/python compares with NumPy.
#include <arrayfire.h>
#include <kiln/npy.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "fuzz/readers.hpp"
#include "support/scratch_directory.hpp"

namespace kiln::fuzz {
namespace {

const std::string& path() {
    static const test::ScratchDirectory scratch;
    static const std::string file = scratch.path() / "array.npy";
    return file;
}

std::optional<af::array> load(std::string_view input) {
    overwrite(path(), input);
    try {
        return loadNpy(path());
    } catch (af::exception& error) {
        const std::string_view message = error.what();
        require(error.err() == AF_ERR_ARG || error.err() == AF_ERR_NOT_SUPPORTED,
                "an error has the documented code");
        require(message.find(path()) != std::string_view::npos, "an error names the file");
        require(std::ranges::none_of(message, [](unsigned char each) { return each < ' '; }),
                "an error prints on one line");
        return std::nullopt;
    }
}

std::size_t startOfElements(std::string_view file) {
    const std::size_t lengthBytes = file.at(6) == 1 ? 2 : 4;
    std::uint32_t length = 0;
    std::memcpy(&length, file.data() + 8, lengthBytes);
    return 8 + lengthBytes + length;
}

std::vector<std::string> everyFormOf(const af::array& array) {
    std::vector<std::string> files;
    for (const kiln_order order : {KILN_ORDER_FORTRAN, KILN_ORDER_C}) {
        for (const kiln_byte_order byteOrder : {KILN_LITTLE_ENDIAN, KILN_BIG_ENDIAN}) {
            saveNpy(path(), array, order, -1, byteOrder);
            files.push_back(contentsOf(path()));
        }
    }
    return files;
}

bool read(std::string_view input) {
    af::deviceGC();
    const std::optional<af::array> array = load(input);
    std::size_t pooled = 0, blocks = 0, inUse = 0, blocksInUse = 0;
    af::deviceMemInfo(&pooled, &blocks, &inUse, &blocksInUse);
    require(pooled <= (array ? input.size() + af::getMemStepSize() : 0),
            "reading takes no more memory than the file holds, and a refusal takes none");
    if (!array) return false;

    const std::size_t start = startOfElements(input);
    require(!load(input.substr(0, start + array->bytes() - 1)), "a cut is noticed");
    std::string elements(input.substr(start, array->bytes()));
    if (array->isbool())
        std::ranges::replace_if(
            elements, [](char each) { return each != 0; }, 1);
    const auto hasElements = [&](const std::string& file) {
        return file.substr(startOfElements(file)) == elements;
    };
    require(std::ranges::any_of(everyFormOf(*array), hasElements), "the array has the file's elements");
    return true;
}

std::vector<std::string> seeds() {
    using namespace std::string_literals;
    af::setBackend(AF_BACKEND_CPU);
    std::vector<std::string> files{
        "\x93NUMPY\2\0\x34\0\0\0{\"shape\":(2L,1L),\"fortran_order\":True,u'descr':'=h'}abcd"s,
        "\x93NUMPY\3\0\x32\0\0\0{'descr':'uint8','fortran_order':False,'shape':()}a"s,
    };
    for (const af::array& array : {af::iota(af::dim4(3, 2)) > 2, af::iota(af::dim4(2, 1, 3, 2)).as(c32),
                                   af::range(5).as(u16), af::array(af::dim4(0, 4), f64)}) {
        for (const std::string& file : everyFormOf(array)) files.push_back(file);
    }
    return files;
}

}  // namespace

const Reader npyFile{"npy_file", seeds, read};

}  // namespace kiln::fuzz
