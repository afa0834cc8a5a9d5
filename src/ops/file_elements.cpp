#include "ops/file_elements.hpp"

#include <algorithm>
#include <vector>

#include "core/runtime.hpp"

namespace kiln::ops {

void inPieces(std::size_t bytes, const std::function<void(Piece, std::size_t)>& move) {
    constexpr std::size_t pieceBytes = 1 << 20;
    std::vector<std::byte> buffer(std::min(bytes, pieceBytes));
    for (std::size_t done = 0; done < bytes; done += pieceBytes)
        move(Piece(buffer).first(std::min(pieceBytes, bytes - done)), done);
}

Array readElements(const File& file, File::Offset offset, Type type, const Dims& dims, const Recode& recode) {
    if (dims.elements() == 0) return Array::empty(type, dims);
    Array out = Array::allocate(core::activeDevice(), type, dims);
    const core::Storage storage = out.storage();
    inPieces(out.bytes(), [&](Piece piece, std::size_t done) {
        file.read(offset + done, piece.data(), piece.size());
        if (recode) recode(piece);
        out.device()->queue().copy(static_cast<std::byte*>(storage.data()) + done, piece.data(), piece.size(),
                                   core::Transfer::toDevice);
    });
    return out;
}

void writeElements(File& file, File::Offset offset, const Array& dense, const Recode& recode) {
    const core::Storage storage = dense.storage();
    inPieces(dense.bytes(), [&](Piece piece, std::size_t done) {
        dense.device()->queue().copy(piece.data(), static_cast<std::byte*>(storage.data()) + done,
                                     piece.size(), core::Transfer::toHost);
        if (recode) recode(piece);
        file.write(offset + done, piece.data(), piece.size());
    });
}

}  // namespace kiln::ops
