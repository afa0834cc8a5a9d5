// Image files as other programs write them, put together from the formats' specifications.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kiln::test::samples {

inline std::string bytes(const std::vector<int>& values) { return {values.begin(), values.end()}; }

inline std::string littleEndian(const std::vector<std::int64_t>& numbers, int bytesEach = 4) {
    std::string result;
    for (const std::int64_t number : numbers) {
        for (int i = 0; i < bytesEach; ++i) result += static_cast<char>(number >> 8 * i);
    }
    return result;
}

inline std::string bigEndian(std::size_t number, int count = 4) {
    const std::string reversed = littleEndian({static_cast<std::int64_t>(number)}, count);
    return {reversed.rbegin(), reversed.rend()};
}

inline std::string fromHex(const std::string& digits) {
    std::string result;
    for (std::size_t i = 0; i < digits.size(); i += 2)
        result += static_cast<char>(std::stoi(digits.substr(i, 2), nullptr, 16));
    return result;
}

inline std::string chunk(const std::string& name, const std::string& data) {
    std::uint32_t crc = ~0U;
    for (const unsigned char byte : name + data) {
        crc ^= byte;
        for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * 0xEDB88320;
    }
    return bigEndian(data.size()) + name + data + bigEndian(~crc);
}

enum PngColours { grey = 0, rgb = 2, indexed = 3, greyAndAlpha = 4, rgba = 6 };

/// The rows are neither filtered nor compressed.
inline std::string png(int width, int height, int bits, PngColours colours,
                       const std::vector<std::vector<int>>& rows, const std::string& chunks = "",
                       bool isInterlaced = false) {
    std::string data;
    for (const std::vector<int>& row : rows) data += '\0' + bytes(row);
    std::uint32_t sum = 1;
    std::uint32_t sumOfSums = 0;
    for (const unsigned char byte : data) {
        sum = (sum + byte) % 65521;
        sumOfSums = (sumOfSums + sum) % 65521;
    }
    const std::string stream = "\x78\x01\x01" + littleEndian({std::ssize(data), ~std::ssize(data)}, 2) +
                               data + bigEndian(sumOfSums << 16 | sum);
    const std::string header =
        bigEndian(width) + bigEndian(height) + bytes({bits, colours, 0, 0, isInterlaced ? 1 : 0});
    return "\x89PNG\r\n\x1A\n" + chunk("IHDR", header) + chunks + chunk("IDAT", stream) + chunk("IEND", "");
}

inline std::string bmpOf(const std::string& header, const std::string& table,
                         const std::vector<int>& pixels) {
    const std::int64_t pixelsAt = 14 + std::ssize(header) + std::ssize(table);
    return "BM" + littleEndian({pixelsAt + std::ssize(pixels), 0, pixelsAt}) + header + table + bytes(pixels);
}

/// `more` is the rest of a later version of the header. The table holds colours or masks.
inline std::string bmp(int width, int height, int bits, int compression,
                       const std::vector<std::int64_t>& table, const std::vector<int>& pixels,
                       const std::string& more = "") {
    return bmpOf(
        littleEndian({40 + std::ssize(more), width, height, 1 | bits << 16, compression, 0, 0, 0, 0, 0}) +
            more,
        littleEndian(table), pixels);
}

/// A TIFF header, and a directory with one entry.
inline std::string exif(int orientation, bool isBigEndian) {
    return isBigEndian ? "MM" + bytes({0, 42, 0, 0, 0, 8,           0, 1, 1, 0x12, 0, 3,
                                       0, 0,  0, 1, 0, orientation, 0, 0, 0, 0,    0, 0})
                       : "II" + littleEndian({42, 8, 0, 1, 0x112, 3, 1, 0, orientation, 0, 0, 0}, 2);
}

inline std::string withExif(std::string jpeg, const std::string& block) {
    return jpeg.insert(2, "\xFF\xE1" + bigEndian(8 + block.size(), 2) + "Exif" + bytes({0, 0}) + block);
}

/// 16 by 8. The left half is 200, 100, 50 and the right 20, 40, 240.
inline std::string progressiveJpeg() {
    return fromHex(
        "ffd8ffe000104a46494600010100000100010000ffdb0043000101010101010101010101010101010101010101010101"
        "0101010101010101010101010101010101010101010101010101010101010101010101010101010101ffdb0043010101"
        "010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101010101"
        "0101010101010101010101010101ffc20011080008001003011100021101031101ffc400150001010000000000000000"
        "0000000000000509ffc40016010101010000000000000000000000000008090affda000c030100021003100000013cae"
        "d89e7a4497ff00ffc40014100100000000000000000000000000000010ffda00080101000105023fffc4001411010000"
        "0000000000000000000000000010ffda0008010301013f013fffc40014110100000000000000000000000000000010ff"
        "da0008010201013f013fffc40014100100000000000000000000000000000010ffda0008010100063f023fffc4001410"
        "0100000000000000000000000000000010ffda0008010100013f213fffda000c0301000200030000001003ffc4001411"
        "0100000000000000000000000000000010ffda0008010301013f103fffc4001411010000000000000000000000000000"
        "0010ffda0008010201013f103fffc40014100100000000000000000000000000000010ffda0008010100013f103fffd9");
}

/// 16 by 8. The left half has the inks 55, 155, 205, 0 and the right 0, 255, 0, 128.
inline std::string cmykJpeg() {
    return fromHex(
        "ffd8ffee000e41646f626500640000000000ffdb00430001010101010101010101010101010101010101010101010101"
        "010101010101010101010101010101010101010101010101010101010101010101010101010101ffc000140800080010"
        "044311004d11005911004b1100ffc4001700010101010000000000000000000000000a0b0809ffc40014100100000000"
        "000000000000000000000000ffda000e0443004d0059004b00003f00480c3e31e7f0edc06facd09ffbffd9");
}

struct Sample {
    const char* name;
    std::string file;
    int width;
    int channels;
    /// Row by row from the top, with the channels of a pixel side by side.
    std::vector<int> levels;
    bool has16Bits = false;
};

inline std::vector<Sample> losslessSamples() {
    const std::string palette = chunk("PLTE", bytes({1, 2, 3, 4, 5, 6, 7, 8, 9}));
    const std::vector<std::int64_t> greys{0, 0x0A0A0A, 0x141414, 0x1E1E1E};
    const std::string version5 = littleEndian({0xFF000000, 0xFF0000, 0xFF00, 0xFF}) + std::string(68, '\0');
    return {
        {"PNG of 1 bit", png(3, 2, 1, grey, {{0xA0}, {0x60}}), 3, 1, {255, 0, 255, 0, 255, 255}},
        {"PNG of 2 bits", png(4, 1, 2, grey, {{0x1B}}), 4, 1, {0, 85, 170, 255}},
        {"PNG of 4 bits", png(2, 1, 4, grey, {{0x1E}}), 2, 1, {17, 238}},
        {"PNG of 16 bits", png(1, 1, 16, rgb, {{1, 2, 3, 4, 5, 6}}), 1, 3, {258, 772, 1286}, true},
        {"PNG of grey and alpha", png(2, 1, 8, greyAndAlpha, {{1, 2, 3, 4}}), 2, 4, {1, 1, 1, 2, 3, 3, 3, 4}},
        {"PNG with alpha", png(1, 2, 8, rgba, {{1, 2, 3, 4}, {5, 6, 7, 0}}), 1, 4, {1, 2, 3, 4, 5, 6, 7, 0}},
        {"PNG with a clear grey",
         png(2, 1, 8, grey, {{7, 8}}, chunk("tRNS", bytes({0, 7}))),
         2,
         4,
         {7, 7, 7, 0, 8, 8, 8, 255}},
        {"PNG with a palette", png(2, 1, 2, indexed, {{0x80}}, palette), 2, 3, {7, 8, 9, 1, 2, 3}},
        {"PNG with a clear palette",
         png(2, 1, 8, indexed, {{0, 1}}, palette + chunk("tRNS", bytes({99}))),
         2,
         4,
         {1, 2, 3, 99, 4, 5, 6, 255}},
        {"interlaced PNG",
         png(3, 2, 8, grey, {{1}, {3}, {2}, {4, 5, 6}}, "", true),
         3,
         1,
         {1, 2, 3, 4, 5, 6}},
        {"PNG with a bad profile", png(1, 1, 8, grey, {{9}}, chunk("iCCP", "nonsense")), 1, 1, {9}},
        {"PNG on its side", png(2, 1, 8, grey, {{1, 2}}, chunk("eXIf", exif(8, true))), 1, 1, {2, 1}},
        {"BMP", bmp(1, 2, 24, 0, {}, {1, 2, 3, 0, 4, 5, 6, 0}), 1, 3, {6, 5, 4, 3, 2, 1}},
        {"BMP from the top", bmp(1, -2, 24, 0, {}, {1, 2, 3, 0, 4, 5, 6}), 1, 3, {3, 2, 1, 6, 5, 4}},
        {"BMP of 1 bit", bmp(3, 1, 1, 0, {0xFFFFFF, 0}, {0x40, 0, 0, 0}), 3, 1, {255, 0, 255}},
        {"BMP of 4 bits", bmp(2, 1, 4, 0, {0x010203, 0x040506}, {0x10, 0, 0, 0}), 2, 3, {4, 5, 6, 1, 2, 3}},
        {"BMP of 15 bits", bmp(1, 1, 16, 0, {}, {0x01, 0x7C, 0, 0}), 1, 3, {255, 0, 8}},
        {"BMP of 16 bits", bmp(1, 1, 16, 3, {0xF800, 0x7E0, 0x1F}, {0x3F, 0, 0, 0}), 1, 3, {0, 4, 255}},
        {"BMP with a spare byte", bmp(1, 1, 32, 0, {}, {1, 2, 3, 0}), 1, 3, {3, 2, 1}},
        {"BMP with alpha", bmp(1, 1, 32, 0, {}, {1, 2, 3, 4}), 1, 4, {3, 2, 1, 4}},
        {"BMP of version 5", bmp(1, 1, 32, 3, {}, {1, 2, 3, 4}, version5), 1, 4, {4, 3, 2, 1}},
        {"BMP of version 2",
         bmpOf(littleEndian({12, 0, 1, 1, 1, 8}, 2), bytes({1, 2, 3, 4, 5, 6}), {1, 0, 0, 0}),
         1,
         3,
         {6, 5, 4}},
        {"BMP in runs",
         bmp(4, 2, 8, 1, greys, {0, 3, 1, 2, 3, 0, 1, 2, 0, 0, 0, 2, 1, 0, 2, 3, 0, 1}),
         4,
         1,
         {0, 30, 30, 0, 10, 20, 30, 20}},
        {"BMP in runs of 4 bits",
         bmp(6, 1, 4, 2, greys, {3, 0x12, 0, 3, 0x32, 0x10, 0, 1}),
         6,
         1,
         {10, 20, 10, 30, 20, 10}},
        {"PGM", "P5\n# a comment\n2 1\n255\n\n ", 2, 1, {10, 32}},
        {"PGM from Windows", "P5\r\n2 1\r\n255\r\nAB", 2, 1, {65, 66}},
        {"PGM of 10 bits", "P5 2 1 1023 " + bytes({3, 255, 0, 1}), 2, 1, {65535, 64}, true},
        {"PPM as text", "P3\r\n1 2\r\n15\r\n0 1 2\r\n13 14 15", 1, 3, {0, 17, 34, 221, 238, 255}},
    };
}

}  // namespace kiln::test::samples
