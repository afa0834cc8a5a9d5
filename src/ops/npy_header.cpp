#include "ops/npy_header.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>
#include <vector>

namespace kiln::ops::npy {
namespace {

using Offset = File::Offset;

constexpr std::string_view magic = "\x93NUMPY";
/// The magic, and then the two bytes of the version.
constexpr Offset signatureBytes = magic.size() + 2;
/// NumPy's own limit is 10000, which it lets a caller raise.
constexpr Offset longestText = 1 << 20;

/// NumPy writes the code, but also reads the letter and the name, and so other programs write those.
struct Spelling {
    Type type;
    std::string_view code;
    std::string_view letter;
    std::string_view name;
};

constexpr Spelling spellings[] = {
    {Type::b8, "b1", "?", "bool"},       {Type::s8, "i1", "b", "int8"},
    {Type::u8, "u1", "B", "uint8"},      {Type::s16, "i2", "h", "int16"},
    {Type::u16, "u2", "H", "uint16"},    {Type::s32, "i4", "i", "int32"},
    {Type::u32, "u4", "I", "uint32"},    {Type::s64, "i8", "q", "int64"},
    {Type::u64, "u8", "Q", "uint64"},    {Type::f16, "f2", "e", "float16"},
    {Type::f32, "f4", "f", "float32"},   {Type::f64, "f8", "d", "float64"},
    {Type::c32, "c8", "F", "complex64"}, {Type::c64, "c16", "D", "complex128"},
};

struct Prefix {
    std::string_view start;
    const char* meaning;
};

constexpr Prefix foreignTypes[] = {
    {"O", "Python objects"},
    {"S", "byte strings"},
    {"U", "strings"},
    {"V", "raw bytes"},
    {"M", "dates"},
    {"m", "time intervals"},
    {"f12", "long doubles"},
    {"f16", "long doubles"},
    {"c24", "complex long doubles"},
    {"c32", "complex long doubles"},
};

constexpr Prefix foreignFiles[] = {
    {"PK", "a zip archive, such as an .npz; unzip it, and load a member"},
    {"\x1f\x8b", "compressed by gzip"},
    {"\x80", "a Python pickle"},
    {"\x89HDF", "an HDF5 file"},
    {"\x01", "perhaps from af::saveArray, and so for af::readArray"},
};

const char* meaningOf(std::string_view text, std::span<const Prefix> prefixes, const char* otherwise) {
    const auto found =
        std::ranges::find_if(prefixes, [&](Prefix each) { return text.starts_with(each.start); });
    return found == prefixes.end() ? otherwise : found->meaning;
}

/// As Python prints it.
std::string tupleOf(std::span<const Index> extents) {
    std::string text;
    for (const Index extent : extents) text += core::concat(text.empty() ? "" : ", ", extent);
    return core::concat('(', text, extents.size() == 1 ? ",)" : ")");
}

/// Reads the header's text, which is a Python dictionary.
class Parser {
public:
    Parser(const File& file, std::string_view text) : file_(file), text_(text), rest_(text) {}

    Header parse() {
        bool hasType = false, hasOrder = false, hasShape = false;
        readList("{", "}", [&] {
            const std::string_view key = readString();
            expect(":");
            if (key == "descr") {
                readType();
                hasType = true;
            } else if (key == "fortran_order") {
                readOrder();
                hasOrder = true;
            } else if (key == "shape") {
                readShape();
                hasShape = true;
            } else {
                corrupt("has the unknown key '", key, "'");
            }
        });
        skipSpace();
        if (!rest_.empty()) lacks("its end");
        if (!hasType || !hasOrder || !hasShape)
            corrupt("lacks the key '", !hasType ? "descr" : !hasOrder ? "fortran_order" : "shape", "'");
        return header_;
    }

private:
    void readType() {
        if (accept("[") || accept("("))
            file_.refuseAs(Status::notSupported, "holds a structured type; save each field as an array");
        const std::string_view descr = readString();
        const bool isMarked = descr.find_first_of("<>=|") == 0;
        const std::string_view name = descr.substr(isMarked ? 1 : 0);
        const auto* spelling = std::ranges::find_if(spellings, [&](const Spelling& each) {
            return name == each.code || name == each.letter || name == each.name;
        });
        if (spelling == std::end(spellings)) {
            file_.refuseAs(Status::notSupported, "holds ", meaningOf(name, foreignTypes, "unknown elements"),
                           " ('", descr, "'), for which Kiln has no type");
        }
        header_.type = spelling->type;
        header_.byteOrder = descr[0] == '<'   ? std::endian::little
                            : descr[0] == '>' ? std::endian::big
                                              : std::endian::native;
    }

    void readOrder() {
        header_.order = accept("True") ? Order::fortran : Order::c;
        if (header_.order == Order::c && !accept("False")) lacks("True or False");
    }

    void readShape() {
        std::vector<Index> shape;
        readList("(", ")", [&] { shape.push_back(readExtent()); });
        if (shape.size() > maxDims) {
            file_.refuseAs(Status::notSupported, "has ", shape.size(),
                           " dimensions, but an array has at most 4; reshape it before saving");
        }
        header_.rank = static_cast<int>(shape.size());
        header_.dims = Dims();
        std::ranges::copy(shape, header_.dims.extents.begin());
        try {
            checkDims(header_.dims);
        } catch (const core::Error&) {
            corrupt("has the impossible shape ", tupleOf(shape));
        }
    }

    Index readExtent() {
        skipSpace();
        Index extent = 0;
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
        if (error == std::errc::result_out_of_range) corrupt("has an extent that overflows 64 bits");
        if (error != std::errc()) lacks("an extent");
        rest_.remove_prefix(end - rest_.data());
        accept("L");  // Python 2's long
        return extent;
    }

    /// Short and printable, so that a message may quote it.
    std::string_view readString() {
        constexpr std::size_t longest = 64;
        accept("u");  // Python 2's unicode
        const char quote = accept("'") ? '\'' : accept("\"") ? '"' : '\0';
        const std::size_t length = rest_.find(quote);
        const std::string_view string = rest_.substr(0, length);
        const auto isPrintable = [](char character) { return character >= ' ' && character <= '~'; };
        if (quote == '\0' || length > longest || !std::ranges::all_of(string, isPrintable))
            lacks("a name in quotes");
        rest_.remove_prefix(length + 1);
        return string;
    }

    /// A comma may follow the last item.
    void readList(std::string_view opening, std::string_view closing, const std::function<void()>& readItem) {
        expect(opening);
        while (!accept(closing)) {
            readItem();
            if (!accept(",")) return expect(closing);
        }
    }

    void skipSpace() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

    bool accept(std::string_view token) {
        skipSpace();
        if (!rest_.starts_with(token)) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    void expect(std::string_view token) {
        if (!accept(token)) lacks(core::concat('"', token, '"'));
    }

    [[noreturn]] void lacks(std::string_view wanted) const {
        corrupt("should have ", wanted, " at character ", text_.size() - rest_.size());
    }

    template <class... Parts>
    [[noreturn]] void corrupt(const Parts&... parts) const {
        file_.refuse("is corrupt: its header ", parts...);
    }

    const File& file_;
    const std::string_view text_;
    std::string_view rest_;
    Header header_{Type::f32, std::endian::native, Order::c, Dims(), 0};
};

std::string readBytes(const File& file, Offset offset, Offset count) {
    std::string bytes(count, '\0');
    file.read(offset, bytes.data(), bytes.size());
    return bytes;
}

/// The versions differ in the width of the text's length, and in the encoding of fields' names.
int readVersion(const File& file) {
    const std::string start = readBytes(file, 0, std::min(file.size(), Offset{magic.size()}));
    if (start.empty()) file.refuse("is empty");
    if (!magic.starts_with(start))
        file.refuse("is not a .npy file: it is ",
                    meaningOf(start, foreignFiles, "something that does not begin with \\x93NUMPY"));
    std::uint8_t version[2];
    file.read(magic.size(), version, sizeof version);
    const int major = version[0], minor = version[1];
    if (major < 1 || major > 3 || minor != 0)
        file.refuseAs(Status::notSupported, "has version ", major, '.', minor,
                      "; Kiln reads 1.0, 2.0 and 3.0");
    return major;
}

}  // namespace

Contents examine(const File& file) {
    const Offset lengthBytes = readVersion(file) == 1 ? 2 : 4;
    std::uint8_t digits[4] = {};
    file.read(signatureBytes, digits, lengthBytes);
    const Offset length = digits[0] | digits[1] << 8 | digits[2] << 16 | Offset{digits[3]} << 24;
    const Offset text = signatureBytes + lengthBytes;
    const Offset elements = text + length;
    if (elements > file.size())
        file.refuse("is cut short: it ends at byte ", file.size(), ", inside a header of ", length, " bytes");
    if (length > longestText)
        file.refuseAs(Status::notSupported, "has a header of ", length, " bytes; the limit is 2^20");

    const Header header = Parser(file, readBytes(file, text, length)).parse();
    const Offset bytes = header.dims.elements() * static_cast<Offset>(sizeOf(header.type));
    if (bytes > file.size() - elements) {
        file.refuse("is cut short: ", header.dims, " of ", header.type, " takes ", bytes, " bytes, but ",
                    file.size() - elements, " follow the header");
    }
    return {header, elements};
}

std::string encode(const Header& header) {
    const auto* spelling = std::ranges::find(spellings, header.type, &Spelling::type);
    if (spelling == std::end(spellings))
        fail(Status::type, "in is ", header.type, ", which NumPy lacks; as(f32) keeps every value");
    const char mark = sizeOf(header.type) == 1 ? '|' : header.byteOrder == std::endian::little ? '<' : '>';
    // Where the two orders are the same, NumPy says C.
    const bool isFortran =
        header.order == Order::fortran && header.dims.elements() > 0 && !vectorAxis(header.dims);
    const auto shape = std::span(header.dims.extents).first(header.rank);
    std::string text = core::concat("{'descr': '", mark, spelling->code,
                                    "', 'fortran_order': ", isFortran ? "True" : "False",
                                    ", 'shape': ", tupleOf(shape), ", }");

    // NumPy leaves room for the slowest extent to grow in place, and then aligns the elements.
    constexpr std::size_t roomForExtent = 21, alignment = 64, lengthBytes = 2;
    if (!shape.empty())
        text.append(roomForExtent - std::to_string(isFortran ? shape.back() : shape.front()).size(), ' ');
    text.append(alignment - (signatureBytes + lengthBytes + text.size() + 1) % alignment, ' ') += '\n';
    return core::concat(magic, '\1', '\0', static_cast<char>(text.size() % 256),
                        static_cast<char>(text.size() / 256), text);
}

}  // namespace kiln::ops::npy
