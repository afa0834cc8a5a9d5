// Reading and appending to an array file, against a second reading of the layout in docs/files.md.
#include <arrayfire.h>
#include <kiln/kiln.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>

#include "fuzz/readers.hpp"
#include "support/scratch_directory.hpp"

namespace kiln::fuzz {
namespace {

const std::map<int, int> elementBytes{{f32, 4}, {c32, 8}, {f64, 8},  {c64, 16},   {b8, 1},    {s32, 4},
                                      {u32, 4}, {u8, 1},  {s64, 8},  {u64, 8},    {s16, 2},   {u16, 2},
                                      {f16, 2}, {s8, 1},  {bf16, 2}, {f8e4m3, 1}, {f8e5m2, 1}};

struct Entry {
    std::string_view key;
    std::uint8_t type = 0;
    dim_t extents[4] = {};
    std::string_view elements;
};

bool take(std::string_view& rest, std::string_view& part, std::size_t bytes) {
    if (bytes > rest.size()) return false;
    part = rest.substr(0, bytes);
    rest.remove_prefix(bytes);
    return true;
}

template <class T>
bool take(std::string_view& rest, T& value) {
    std::string_view bytes;
    if (!take(rest, bytes, sizeof value)) return false;
    std::memcpy(&value, bytes.data(), sizeof value);
    return true;
}

std::optional<Entry> takeEntry(std::string_view& rest) {
    Entry entry;
    std::uint32_t keyLength = 0;
    std::uint64_t size = 0;
    if (!take(rest, keyLength) || !take(rest, entry.key, keyLength) || !take(rest, size) ||
        !take(rest, entry.type) || !take(rest, entry.extents) || !elementBytes.contains(entry.type) ||
        !take(rest, entry.elements, size - 33)) {
        return std::nullopt;
    }
    long double bytes = elementBytes.at(entry.type);
    long double span = 1;
    for (const dim_t extent : entry.extents) {
        if (extent < 0) return std::nullopt;
        bytes *= extent;
        span *= std::max<dim_t>(extent, 1);
    }
    return bytes == entry.elements.size() && span <= 0x1p56 ? std::optional(entry) : std::nullopt;
}

struct Contents {
    explicit Contents(std::string_view file) : rest(file) {
        std::uint8_t version = 0;
        std::uint32_t count = 0;
        if (!take(rest, version) || version != 1 || !take(rest, count) || count > INT32_MAX) return;
        while (entries.size() < count) {
            const std::optional<Entry> entry = takeEntry(rest);
            if (!entry) return;
            entries.push_back(*entry);
        }
        isIntact = true;
    }

    /// Those before any damage.
    std::vector<Entry> entries;
    bool isIntact = false;
    /// What follows the counted arrays of an intact file.
    std::string_view rest;
};

const char* path() {
    static const test::ScratchDirectory scratch;
    static const std::string file = scratch.path() / "arrays.af";
    return file.c_str();
}

template <class Call>
bool isRefused(const Call& call, af_err code = AF_ERR_ARG) {
    try {
        call();
        return false;
    } catch (af::exception& error) {
        require(error.err() == code, "an error has the documented code");
        require(std::strstr(error.what(), path()) != nullptr, "an error names the file");
        return true;
    }
}

bool holds(const af::array& array, const Entry& entry) {
    if (array.type() != entry.type || array.dims() != af::dim4(4, entry.extents)) return false;
    std::string elements(array.bytes(), '\0');
    if (!array.isempty()) array.host(elements.data());
    return elements == entry.elements;
}

void readEachArray(const Contents& contents) {
    const std::vector<Entry>& entries = contents.entries;
    for (unsigned i = 0; i < entries.size(); ++i) {
        require(holds(af::readArray(path(), i), entries[i]), "an array before the damage can be read");
        const std::string key(entries[i].key);
        if (key.find('\0') != std::string::npos) continue;
        const auto first =
            std::find_if(entries.begin(), entries.end(), [&](const Entry& each) { return each.key == key; });
        require(af::readArrayCheck(path(), key.c_str()) == first - entries.begin() &&
                    holds(af::readArray(path(), key.c_str()), *first),
                "a key finds its first array");
    }
}

void readBeyondTheArrays(const Contents& contents) {
    std::string absent = "?";
    for (const Entry& entry : contents.entries) absent.append(entry.key.size(), '?');

    require(isRefused([&] { af::readArray(path(), static_cast<unsigned>(contents.entries.size())); }),
            "no array is read from the damage, or beyond the count");
    require(isRefused([&] { af::readArray(path(), absent.c_str()); },
                      contents.isIntact ? AF_ERR_INVALID_ARRAY : AF_ERR_ARG),
            "an absent key is not read");
    int position = -1;
    require(isRefused([&] { position = af::readArrayCheck(path(), absent.c_str()); }) != contents.isIntact &&
                position == -1,
            "a search for an absent key gives -1, or reports the damage");
}

void append(std::string_view input, const Contents& before) {
    const af::array added{1.5F, -2.0F};
    int position = -1;
    const bool refused = isRefused([&] { position = af::saveArray("added", added, path(), true); });
    const std::string file = contentsOf(path());
    if (refused) {
        require(!input.empty() && !(before.isIntact && before.rest.empty()), "a whole file can be added to");
        require(file == input, "a refused append leaves the file as it is");
        return;
    }

    require(before.isIntact || input.empty(), "a damaged file is not added to");
    std::string_view overwritten = before.rest;
    require(!takeEntry(overwritten) || overwritten.empty(), "an append overwrites at most one array");
    const Contents after(file);
    require(position == std::ssize(before.entries) && after.isIntact && after.rest.empty() &&
                std::ssize(after.entries) == position + 1 && after.entries.back().key == "added" &&
                holds(added, after.entries.back()),
            "an append adds its array at the end");
    constexpr std::size_t header = 5;
    require(input.empty() || file.substr(header).starts_with(
                                 input.substr(header, input.size() - header - before.rest.size())),
            "an append keeps the earlier arrays");
}

bool read(std::string_view input) {
    overwrite(path(), input);
    const Contents contents(input);
    af::deviceGC();
    readEachArray(contents);
    readBeyondTheArrays(contents);

    std::size_t pooled = 0, blocks = 0, inUse = 0, blocksInUse = 0;
    af::deviceMemInfo(&pooled, &blocks, &inUse, &blocksInUse);
    require(inUse == 0 && pooled <= input.size() + contents.entries.size() * af::getMemStepSize(),
            "reading takes no more memory than the file holds, and gives it back");

    append(input, contents);
    return contents.isIntact;
}

std::vector<std::string> seeds() {
    af::setBackend(AF_BACKEND_CPU);
    std::vector<std::string> files;
    for (const auto& [code, bytes] : elementBytes) {
        const auto type = static_cast<af::dtype>(code);
        af::saveArray("first", af::range(af::dim4(3, 2)).as(type), path());
        af::saveArray("", af::array(0, 5, type), path(), true);
        af::saveArray(code % 2 == 0 ? "first" : "last", af::constant(1, 1, 2, 1, 2), path(), true);
        files.push_back(contentsOf(path()));
    }
    // As a kill and a power failure leave an append.
    files.push_back(std::string(files[0]).replace(1, 1, "\2"));
    files.push_back(files[0] + std::string(70, '\0'));
    return files;
}

}  // namespace

const Reader arrayFile{"array_file", seeds, read};

}  // namespace kiln::fuzz
