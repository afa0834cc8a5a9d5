// loadNpy and saveNpy, against bytes made here. test/python/npy_test.py compares them with NumPy itself.
#include <sys/resource.h>

#include <csignal>

#include "core/meter.hpp"
#include "support/files.hpp"
#include "support/scratch_directory.hpp"
#include "support/support.hpp"

namespace kiln::test {
namespace {

using namespace std::string_literals;

std::string npy(const std::string& header, const std::string& elements, char version = 1) {
    const auto length = static_cast<std::uint32_t>(header.size());
    return "\x93NUMPY"s + version + '\0' +
           std::string(reinterpret_cast<const char*>(&length), version == 1 ? 2 : 4) + header + elements;
}

/// As NumPy writes it, so that the elements start at byte 128.
std::string header(const std::string& descr, const std::string& fortranOrder, const std::string& shape) {
    std::string text =
        "{'descr': '" + descr + "', 'fortran_order': " + fortranOrder + ", 'shape': " + shape + ", }";
    text.resize(117, ' ');
    return text + '\n';
}

/// [1 2 3; 4 5 6]
Host matrix() { return {s16, {2, 3}, {1, 4, 2, 5, 3, 6}}; }
const std::string byRows = "\1\0\2\0\3\0\4\0\5\0\6\0"s;
const std::string byColumns = "\1\0\4\0\2\0\5\0\3\0\6\0"s;
const std::string byRowsBigEndian = "\0\1\0\2\0\3\0\4\0\5\0\6"s;

class Npy : public BackendTest {
protected:
    af::array load(const std::string& bytes) const {
        overwrite(path_, bytes);
        return loadNpy(path_);
    }

    template <class... Options>
    std::string saved(const af::array& in, Options... options) const {
        saveNpy(path_, in, options...);
        return contentsOf(path_);
    }

    testing::AssertionResult refuses(const std::string& bytes, af_err code, const std::string& cause) const {
        return throws(code, {"kiln::loadNpy", path_, cause}, [&] { load(bytes); });
    }

    const ScratchDirectory folder_;
    const std::string path_ = folder_.path() / "a.npy";
};
INSTANTIATE_TEST_SUITE_P(, Npy, testing::ValuesIn(everyBackendAndOracle()),
                         testing::PrintToStringParamName());

TEST_P(Npy, ReadsEachOrderAndVersion) {
    for (const char version : {1, 2, 3}) {
        EXPECT_TRUE(matches(load(npy(header("<i2", "True", "(2, 3)"), byColumns, version)), matrix()));
        EXPECT_TRUE(matches(load(npy(header("<i2", "False", "(2, 3)"), byRows, version)), matrix()));
        EXPECT_TRUE(matches(load(npy(header(">i2", "False", "(2, 3)"), byRowsBigEndian, version)), matrix()));
    }
    EXPECT_EQ(af::getBackendId(loadNpy(path_)), backend());
}

TEST_P(Npy, WritesEachOrder) {
    const af::array in = matrix().upload();
    EXPECT_EQ(saved(in), npy(header("<i2", "True", "(2, 3)"), byColumns));
    EXPECT_EQ(saved(in, KILN_ORDER_C), npy(header("<i2", "False", "(2, 3)"), byRows));
    EXPECT_EQ(saved(in, KILN_ORDER_C, -1, KILN_BIG_ENDIAN),
              npy(header(">i2", "False", "(2, 3)"), byRowsBigEndian));
}

TEST_P(Npy, HasTheLastOfFourAxesFastestInCOrder) {
    std::string counting;
    for (char i = 0; i < 120; ++i) counting += i;
    const std::string file = npy(header("|u1", "False", "(2, 3, 4, 5)"), counting);
    Host expected(u8, {2, 3, 4, 5});
    for (dim_t at = 0; at < expected.elements(); ++at) {
        const auto [i, j, k, l] = expected.coordinatesOf(at);
        expected.set(at, 60 * i + 20 * j + 5 * k + l);
    }
    EXPECT_TRUE(matches(load(file), expected));
    EXPECT_EQ(saved(expected.upload(), KILN_ORDER_C), file);
}

TEST_P(Npy, SwapsThePartsOfAComplexNumberSeparately) {
    const std::string file = npy(header(">c8", "False", "(1,)"), "\x3f\x80\0\0\xc0\0\0\0"s);
    const Host number = Host::column(c32, {{1, -2}});
    EXPECT_TRUE(matches(load(file), number));
    EXPECT_EQ(saved(number.upload(), KILN_ORDER_FORTRAN, -1, KILN_BIG_ENDIAN), file);
}

TEST_P(Npy, KeepsEveryTypeAndShape) {
    std::vector<Host> arrays{Host::random(f32, {1031, 523}, 1), Host(u16, {3, 0, 2}), Host(f32, 0)};
    for (const af::dtype type : allTypes) arrays.push_back(Host::random(type, {3, 1, 5, 2}, 2));
    for (const Host& array : arrays) {
        EXPECT_TRUE(matches(load(saved(array.upload())), array));
        EXPECT_TRUE(matches(load(saved(array.upload(), KILN_ORDER_C, 4, KILN_BIG_ENDIAN)), array));
    }
}

TEST_P(Npy, SavesViewsAndPendingArrays) {
    for (const kiln_order order : {KILN_ORDER_FORTRAN, KILN_ORDER_C}) {
        for (const View view : allViews) {
            const Operand in = makeOperand(Host::random(f32, {7, 5, 3}, 3), view);
            EXPECT_TRUE(matches(load(saved(in.array, order)), in.host)) << nameOf(view);
        }
        EXPECT_TRUE(matches(load(saved(af::range(3) * 2, order)), Host::column(f32, {0, 2, 4})));
    }
}

TEST_P(Npy, HasOnlyZeroAndOneAsBooleans) {
    const std::string start = header("|b1", "False", "(3,)");
    EXPECT_EQ(saved(af::array(3, "\0\2\xff")), npy(start, "\0\1\1"s));
    EXPECT_TRUE(matches(load(npy(start, "\0\2\xff"s)), Host::column(b8, {0, 1, 1})));
}

TEST_P(Npy, HasAsManyDimensionsAsAsked) {
    const af::array column = af::constant(7, 2, u8);
    const af::array number = af::constant(7, 1, u8);
    EXPECT_EQ(saved(column), npy(header("|u1", "False", "(2,)"), "\7\7"));
    EXPECT_EQ(saved(column.T()), npy(header("|u1", "False", "(1, 2)"), "\7\7"));
    EXPECT_EQ(saved(column, KILN_ORDER_FORTRAN, 3), npy(header("|u1", "False", "(2, 1, 1)"), "\7\7"));
    EXPECT_EQ(saved(number), npy(header("|u1", "False", "(1,)"), "\7"));
    EXPECT_EQ(saved(number, KILN_ORDER_FORTRAN, 0), npy(header("|u1", "False", "()"), "\7"));
    EXPECT_TRUE(matches(loadNpy(path_), number));
    for (const int ndims : {-2, 0, 5})
        EXPECT_TRUE(
            throws(AF_ERR_ARG, {"ndims", "2x1", "1 to 4"}, [&] { saved(column, KILN_ORDER_C, ndims); }));
}

TEST_P(Npy, ReadsTheHeadersOfOtherWriters) {
    for (const char* text : {
             "{'descr': '<i2', 'fortran_order': False, 'shape': (2L, 3L), }        \n",
             "{u'descr': u'=i2', u'fortran_order': False, u'shape': (2, 3)}\n",
             R"({"shape":(2,3,),"fortran_order":False,"descr":"int16"})",
             " { 'fortran_order' : False ,\r\n\t'shape' : (    2 , 3 ) , 'descr' : '|h' , } ",
         }) {
        EXPECT_TRUE(matches(load(npy(text, byRows)), matrix())) << text;
    }
    EXPECT_TRUE(
        matches(load(npy(header("<i2", "False", "(2, 3)") + std::string(70000, ' '), byRows, 2)), matrix()));
}

TEST_P(Npy, ReadsTheFirstOfSeveralArrays) {
    const std::string file = npy(header("<i2", "False", "(2, 3)"), byRows);
    EXPECT_TRUE(matches(load(file + npy(header("|u1", "False", "()"), "\7")), matrix()));
}

TEST_P(Npy, RefusesAFileCutAtAnyByte) {
    for (const char version : {1, 2}) {
        const std::string file = npy(header("<i2", "False", "(2, 3)"), byRows, version);
        for (std::size_t size = 0; size < file.size(); ++size)
            EXPECT_TRUE(refuses(file.substr(0, size), AF_ERR_ARG, size == 0 ? "is empty" : "is cut short"))
                << size;
    }
}

TEST_P(Npy, RefusesAnImpossibleSizeBeforeItTakesMemory) {
    const Meter meter;
    for (const auto& [shape, cause] : std::vector<std::pair<std::string, std::string>>{
             {"(10000, 10000)", "takes 200000000 bytes, but 12 follow"},
             {"(4294967296, 4294967296)", "impossible shape (4294967296, 4294967296)"},
             {"(0, 9223372036854775807)", "impossible shape"},
             {"(-2, -3)", "impossible shape (-2, -3)"},
             {"(18446744073709551622,)", "overflows"},
         }) {
        EXPECT_TRUE(refuses(npy(header("<i2", "False", shape), byRows), AF_ERR_ARG, cause));
    }
    EXPECT_TRUE(refuses("\x93NUMPY\2\0\xff\xff\xff\xff{}"s, AF_ERR_ARG, "header of 4294967295 bytes"));
    EXPECT_EQ(meter.peakBytes(), 0);
}

TEST_P(Npy, RefusesACorruptHeader) {
    for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
             {"", "should have \"{\" at character 0"},
             {"{'descr': '<i2', 'shape': (2, 3)}", "lacks the key 'fortran_order'"},
             {"{'descr': '<i2', 'strides': (2, 3)}", "unknown key 'strides'"},
             {"{'descr': '<i2", "a name in quotes"},
             {header("<i\33", "False", "(2, 3)"), "a name in quotes"},
             {header("<i2", "0", "(2, 3)"), "True or False"},
             {header("<i2", "False", "(2 3)"), "\")\""},
             {header("<i2", "False", "(2.0, 3)"), "\")\""},
             {header("<i2", "False", "(,)"), "an extent"},
             {header("<i2", "False", "(2, 3)") + "x", "its end at character 118"},
         }) {
        EXPECT_TRUE(refuses(npy(text, byRows), AF_ERR_ARG, cause));
    }
}

TEST_P(Npy, RefusesWhatKilnCannotHold) {
    for (const auto& [file, cause] : std::vector<std::pair<std::string, std::string>>{
             {npy("{'descr': [('x', '<f4')], 'fortran_order': False, 'shape': ()}", byRows), "structured"},
             {npy(header("|O", "False", "(1,)"), byRows), "Python objects ('|O')"},
             {npy(header("<U3", "False", "(1,)"), byRows), "strings ('<U3')"},
             {npy(header("<M8[ns]", "False", "(1,)"), byRows), "dates"},
             {npy(header("<f16", "False", "(0,)"), ""), "long doubles"},
             {npy(header("", "False", "(1,)"), byRows), "unknown elements"},
             {npy(header("<i2", "False", "(1, 1, 1, 2, 3)"), byRows), "5 dimensions"},
             {npy(header("<i2", "False", "(2, 3)"), byRows, 4), "version 4.0"},
             {npy(std::string(1 << 21, ' '), "", 2), "the limit is 2^20"},
         }) {
        EXPECT_TRUE(refuses(file, AF_ERR_NOT_SUPPORTED, cause));
    }
}

TEST_P(Npy, NamesAnotherKindOfFile) {
    EXPECT_TRUE(refuses("PK\3\4 and so on", AF_ERR_ARG, ".npz"));
    EXPECT_TRUE(refuses("\x80\4N.", AF_ERR_ARG, "pickle"));
    EXPECT_TRUE(refuses("1,2\n3,4\n", AF_ERR_ARG, "is not a .npy file"));
    af::saveArray("a", matrix().upload(), path_.c_str());
    EXPECT_TRUE(refuses(contentsOf(path_), AF_ERR_ARG, "readArray"));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"not a regular file"}, [&] { loadNpy(folder_.path()); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"cannot open", "a.npyx"}, [&] { loadNpy(path_ + "x"); }));
}

TEST_P(Npy, KeepsTheEarlierFileWhenASaveIsRefused) {
    const af::array in = af::identity(2, 2);
    const std::string before = saved(in);
    for (const af::dtype type : {bf16, f8e4m3, f8e5m2})
        EXPECT_TRUE(
            throws(AF_ERR_TYPE, {"kiln::saveNpy", nameOf(type), "as(f32)"}, [&] { saved(in.as(type)); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"in is sparse"}, [&] { saved(af::sparse(in)); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"directory"}, [&] { saveNpy(folder_.path(), in); }));
    EXPECT_TRUE(failed(AF_ERR_ARG, {"kiln_save_npy", "path is null"},
                       kiln_save_npy(nullptr, in.get(), KILN_ORDER_C, -1, KILN_LITTLE_ENDIAN)));
    EXPECT_EQ(contentsOf(path_), before);
}

TEST_P(Npy, KeepsTheEarlierFileWhenTheDiskFills) {
    const std::string before = saved(matrix().upload());
    const af::array larger = Host(u8, 5000).upload();
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit small{1000, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    const af_err result =
        kiln_save_npy(path_.c_str(), larger.get(), KILN_ORDER_FORTRAN, -1, KILN_LITTLE_ENDIAN);
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);

    EXPECT_TRUE(failed(AF_ERR_RUNTIME, {"cannot write", path_}, result));
    EXPECT_EQ(contentsOf(path_), before);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder_.path()), {}), 1);
}

}  // namespace
}  // namespace kiln::test
