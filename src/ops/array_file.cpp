#include "ops/array_file.hpp"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "ops/file_elements.hpp"

namespace kiln::ops {
namespace {

using Offset = File::Offset;
using Count = std::int32_t;

/// Far below what four bytes of text read as, so that text is never taken for the start of an array.
constexpr Count longestKey = 1 << 24;

struct [[gnu::packed]] FileHeader {
    std::uint8_t version = 1;
    Count arrays = 0;
};

/// Lies between an array's key and its elements.
struct [[gnu::packed]] Description {
    /// Of the fields below and the elements.
    std::int64_t bytes;
    std::uint8_t type;
    std::int64_t extents[maxDims];
};

template <class T>
constexpr Offset bytesOf = sizeof(T);
constexpr Offset describingBytes = bytesOf<Description> - bytesOf<decltype(Description::bytes)>;

template <class T>
T readValue(const File& file, Offset offset) {
    T value;
    file.read(offset, &value, sizeof value);
    return value;
}

template <class T>
void writeValue(File& file, Offset offset, const T& value) {
    file.write(offset, &value, sizeof value);
}

/// One array of a file. Its parts are consistent, and lie inside the file.
struct Entry {
    Offset key;
    Count keyLength;
    Type type;
    Dims dims;
    Offset elements;
    Offset end;
};

/// Steps through a file's arrays, reading only what describes them, and trusting none of it.
class Reader {
public:
    explicit Reader(const File& file) : file_(file), count_(readCount(file)), size_(file.size()) {}

    Count count() const { return count_; }
    /// Those of the next array.
    Count position() const { return position_; }
    Offset offset() const { return offset_; }

    Entry next() {
        const std::optional<Entry> entry = peek();
        if (!entry)
            file_.refuse("is cut short or corrupt: array ", position_, " of ", count_,
                         " runs past its end, at byte ", size_);
        offset_ = entry->end;
        ++position_;
        return *entry;
    }

    /// Stops after the first array of that key.
    std::optional<Entry> find(std::string_view key) {
        std::string found(key.size(), '\0');
        while (position_ < count_) {
            const Entry entry = next();
            if (std::cmp_not_equal(entry.keyLength, key.size())) continue;
            file_.read(entry.key, found.data(), found.size());
            if (found == key) return entry;
        }
        return std::nullopt;
    }

    /// Goes past the last array. What follows may be overwritten: it is no more than the part of one array
    /// that an interrupted append leaves, or the zeros that a power failure can leave in its place.
    void skipAll() {
        while (position_ < count_) next();
        if (offset_ == size_ || (count_ > 0 && restIsZero())) return;
        const std::optional<Entry> uncounted = count_ > 0 ? peek() : std::nullopt;
        if (count_ == 0 || (uncounted && uncounted->end != size_)) {
            file_.refuse("is corrupt or not an array file: ", size_ - offset_, " bytes follow the ", count_,
                         " arrays that it counts");
        }
    }

private:
    static Count readCount(const File& file) {
        if (file.size() == 0) file.refuse("is empty");
        if (const int version = readValue<std::uint8_t>(file, 0); version != FileHeader().version)
            file.refuse("is not an array file: its first byte is ", version, ", not the version 1");
        const Count count = readValue<FileHeader>(file, 0).arrays;
        if (count < 0) file.refuse("is corrupt: it counts ", count, " arrays");
        return count;
    }

    template <class... Parts>
    [[noreturn]] void corrupt(const Parts&... parts) const {
        file_.refuse("is corrupt: array ", position_, " has ", parts...);
    }

    bool restIsZero() const {
        bool isZero = true;
        inPieces(size_ - offset_, [&](Piece piece, std::size_t done) {
            if (!isZero) return;
            file_.read(offset_ + done, piece.data(), piece.size());
            isZero = std::ranges::all_of(piece, [](std::byte byte) { return byte == std::byte{}; });
        });
        return isZero;
    }

    /// None if the file ends inside it.
    std::optional<Entry> peek() const {
        const Offset key = offset_ + bytesOf<Count>;
        if (key > size_) return std::nullopt;
        const auto keyLength = readValue<Count>(file_, offset_);
        if (keyLength < 0 || keyLength > longestKey) corrupt("a key of length ", keyLength);
        const Offset elements = key + keyLength + bytesOf<Description>;
        if (elements > size_) return std::nullopt;

        const auto description = readValue<Description>(file_, key + keyLength);
        if (!core::isType(description.type)) corrupt("the unknown type ", int{description.type});
        const auto type = static_cast<Type>(description.type);
        const Dims dims(description.extents[0], description.extents[1], description.extents[2],
                        description.extents[3]);
        try {
            checkDims(dims);
        } catch (const core::Error&) {
            corrupt("the impossible shape ", dims);
        }
        const Offset bytes = dims.elements() * static_cast<Offset>(sizeOf(type));
        if (const Offset given = description.bytes; given != describingBytes + bytes) {
            corrupt("a size of ", given, " bytes, but ", dims, " of ", type, " takes ",
                    describingBytes + bytes);
        }
        if (bytes > size_ - elements) return std::nullopt;
        return Entry{key, keyLength, type, dims, elements, elements + bytes};
    }

    const File& file_;
    const Count count_;
    /// Taken after the count, which an append raises last.
    const Offset size_;
    Count position_ = 0;
    Offset offset_ = bytesOf<FileHeader>;
};

Array load(const File& file, const Entry& entry) {
    return readElements(file, entry.elements, entry.type, entry.dims);
}

/// An array to save. It is checked and computed before any file is touched.
class Writer {
public:
    Writer(std::string_view key, const Array& in) : key_(key), dense_(in.contiguous()) {
        if (key.size() > longestKey)
            fail(Status::argument, "key has ", key.size(), " bytes; the limit is 2^24");
    }

    void writeEntry(File& file, Offset offset) const {
        const auto put = [&](const void* data, std::size_t bytes) {
            file.write(offset, data, bytes);
            offset += static_cast<Offset>(bytes);
        };
        const auto keyLength = static_cast<Count>(key_.size());
        const Dims& dims = dense_.dims();
        const Description description{describingBytes + static_cast<Offset>(dense_.bytes()),
                                      static_cast<std::uint8_t>(dense_.type()),
                                      {dims[0], dims[1], dims[2], dims[3]}};
        put(&keyLength, sizeof keyLength);
        put(key_.data(), key_.size());
        put(&description, sizeof description);
        writeElements(file, offset, dense_);
    }

    void writeFile(const std::string& filename) const {
        File::replace(filename, [&](File& file) {
            writeValue(file, 0, FileHeader{.arrays = 1});
            writeEntry(file, bytesOf<FileHeader>);
        });
    }

private:
    std::string_view key_;
    Array dense_;
};

/// Tells a file that is still as an append left it.
auto stampOf(const File& file, Count arrays) {
    const struct stat status = file.status();
    return std::tuple(status.st_dev, status.st_ino, status.st_size, status.st_ctim.tv_sec,
                      status.st_ctim.tv_nsec, arrays);
}

thread_local decltype(stampOf(std::declval<File>(), 0)) lastAppend;

/// Where a file's arrays end. Stepping through a long file for each of a run of appends would take quadratic
/// time.
Offset endOfArrays(const File& file, Reader& reader) {
    constexpr Count fewArrays = 64;
    if (reader.count() > fewArrays && stampOf(file, reader.count()) == lastAppend) return file.size();
    reader.skipAll();
    return reader.offset();
}

}  // namespace

void saveArray(const std::string& filename, std::string_view key, const Array& in) {
    Writer(key, in).writeFile(filename);
}

int appendArray(const std::string& filename, std::string_view key, const Array& in) {
    const Writer writer(key, in);
    File file = File::toUpdate(filename);
    if (file.size() == 0) {
        writer.writeFile(filename);
        return 0;
    }

    Reader reader(file);
    const Offset end = endOfArrays(file, reader);
    const Count position = reader.count();
    if (position == std::numeric_limits<Count>::max()) file.refuse("is full: it has ", position, " arrays");
    file.truncate(end);
    try {
        writer.writeEntry(file, end);
        file.flush();
    } catch (...) {
        file.truncate(end);
        throw;
    }
    // Only this makes the array a part of the file.
    writeValue(file, 0, FileHeader{.arrays = position + 1});
    lastAppend = stampOf(file, position + 1);
    return position;
}

std::optional<int> findArray(const std::string& filename, std::string_view key) {
    const File file = File::toRead(filename);
    Reader reader(file);
    if (!reader.find(key)) return std::nullopt;
    return reader.position() - 1;
}

Array readArray(const std::string& filename, unsigned position) {
    const File file = File::toRead(filename);
    Reader reader(file);
    if (std::cmp_greater_equal(position, reader.count())) {
        fail(Status::argument, "index is ", position, ", but \"", filename, "\" has ", reader.count(),
             " arrays");
    }
    while (std::cmp_less(reader.position(), position)) reader.next();
    return load(file, reader.next());
}

Array readArray(const std::string& filename, std::string_view key) {
    const File file = File::toRead(filename);
    const std::optional<Entry> entry = Reader(file).find(key);
    if (!entry) fail(Status::invalidArray, '"', filename, "\" has no array of the key \"", key, '"');
    return load(file, *entry);
}

}  // namespace kiln::ops
