#include "ops/npy.hpp"

#include <algorithm>

#include "ops/file_elements.hpp"
#include "ops/host.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops::npy {
namespace {

/// The elements in C order are those of this in Fortran order, and the reverse.
Array reverseAxes(const Array& in) { return reorder(in, {3, 2, 1, 0}); }

template <class Word>
void reverseBytesOfEach(Piece piece) {
    for (auto word = piece.begin(); word != piece.end(); word += sizeof(Word))
        std::reverse(word, word + sizeof(Word));
}

/// The same in both directions.
Recode recoding(const Header& header) {
    if (header.type == Type::b8) return makeZeroOrOne;
    if (header.byteOrder == std::endian::native) return {};
    return dispatch(info(header.type).part,
                    []<class Part>(Part) { return Recode(reverseBytesOfEach<Part>); });
}

}  // namespace

Array load(const std::string& path) {
    const File file = File::toRead(path);
    const auto [header, elements] = examine(file);
    Dims stored = header.dims;
    if (header.order == Order::c) std::ranges::reverse(stored.extents);
    const Array asStored = readElements(file, elements, header.type, stored, recoding(header));
    return header.order == Order::c ? reverseAxes(asStored) : asStored;
}

void save(const std::string& path, const Array& in, Order order, int ndims, std::endian byteOrder) {
    const Header header{in.type(), byteOrder, order, in.dims(), axesToShow(in.dims(), ndims)};
    const std::string start = encode(header);
    const Array dense = (order == Order::c ? reverseAxes(in) : in).contiguous();
    File::replace(path, [&](File& file) {
        file.write(0, start.data(), start.size());
        writeElements(file, std::ssize(start), dense, recoding(header));
    });
}

}  // namespace kiln::ops::npy
