// saveArray and readArray, against docs/files.md.
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <set>
#include <thread>

#include "support/scratch_directory.hpp"
#include "support/support.hpp"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;

template <class... Values>
std::string bytesOf(const Values&... values) {
    return (std::string(reinterpret_cast<const char*>(&values), sizeof values) + ...);
}

std::string header(std::int32_t arrays) { return bytesOf(char{1}, arrays); }

std::string entry(const std::string& key, std::int64_t size, int type, std::array<std::int64_t, 4> dims,
                  const std::string& elements) {
    return bytesOf(static_cast<std::int32_t>(key.size())) + key +
           bytesOf(size, static_cast<char>(type), dims) + elements;
}

const std::string firstEntry =
    entry("first", 33 + 12, s16, {2, 3, 1, 1}, bytesOf(std::array<short, 6>{1, -2, 3, -4, 5, -6}));
const std::string secondEntry = entry("second", 33 + 16, c32, {1, 1, 2, 1}, bytesOf(0.5F, 1.0F, -2.0F, 4.0F));
const std::string twoArrays = header(2) + firstEntry + secondEntry;
Host first() { return {s16, {2, 3}, {1, -2, 3, -4, 5, -6}}; }
Host second() { return {c32, {1, 1, 2}, {{0.5, 1}, {-2, 4}}}; }

/// A path in a folder of its own.
class ScratchFile {
public:
    const char* name() const { return path_.c_str(); }
    const fs::path& folder() const { return folder_.path(); }
    std::ptrdiff_t filesInFolder() const { return std::distance(fs::directory_iterator(folder()), {}); }

    void write(const std::string& bytes) const { std::ofstream(path_, std::ios::binary) << bytes; }
    std::string bytes() const {
        std::ifstream in(path_, std::ios::binary);
        return {std::istreambuf_iterator<char>(in), {}};
    }

private:
    ScratchDirectory folder_;
    fs::path path_ = folder_.path() / "arrays.af";
};

/// Runs `save` in a child process whose files cannot pass `bytes`, and gives its wait status. A write there
/// raises a signal, and fails if `onLimit` returns.
int runWithRoomFor(std::size_t bytes, void (*onLimit)(int), const std::function<af_err()>& save) {
    const pid_t child = fork();
    if (child == 0) {
        const rlimit limit{bytes, bytes};
        setrlimit(RLIMIT_FSIZE, &limit);
        std::signal(SIGXFSZ, onLimit);
        _exit(failed(AF_ERR_RUNTIME, {"cannot write", "arrays.af"}, save()) ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

KILN_SUITE(SavedArrays, everyBackend());

TEST_P(SavedArrays, AreReadFromTheDocumentedLayout) {
    const ScratchFile file;
    file.write(twoArrays);
    EXPECT_TRUE(matches(af::readArray(file.name(), 0U), first()));
    EXPECT_TRUE(matches(af::readArray(file.name(), "second"), second()));
    EXPECT_EQ(af::getBackendId(af::readArray(file.name(), 1)), backend());
}

TEST_P(SavedArrays, AreWrittenInTheDocumentedLayout) {
    const ScratchFile file;
    file.write("something longer than what takes its place" + twoArrays);
    EXPECT_EQ(af::saveArray("first", first().upload(), file.name()), 0);
    EXPECT_EQ(af::saveArray("second", second().upload(), file.name(), true), 1);
    EXPECT_EQ(file.bytes(), twoArrays);
    EXPECT_EQ(file.filesInFolder(), 1);
}

TEST_P(SavedArrays, KeepEveryTypeAndShape) {
    const ScratchFile file;
    std::vector<Host> saved{Host::random(f32, {1031, 523}, 1), Host(u16, {3, 0, 2}), Host(f32, 0)};
    for (const af::dtype type : allTypes) saved.push_back(Host::random(type, {3, 1, 5, 2}, 2));
    for (unsigned i = 0; i < saved.size(); ++i)
        EXPECT_EQ(af::saveArray("", saved[i].upload(), file.name(), true), i);
    for (unsigned i = 0; i < saved.size(); ++i) EXPECT_TRUE(matches(af::readArray(file.name(), i), saved[i]));
}

TEST_P(SavedArrays, MayBeViewsOrPending) {
    const ScratchFile file;
    for (const View view : allViews) {
        const Operand in = makeOperand(Host::random(f32, {7, 5, 3}, 3), view);
        af::saveArray("view", in.array, file.name());
        EXPECT_TRUE(matches(af::readArray(file.name(), "view"), in.host)) << nameOf(view);
    }
    af::saveArray("pending", af::range(3) * 2, file.name());
    EXPECT_TRUE(matches(af::readArray(file.name(), "pending"), Host::column(f32, {0, 2, 4})));
}

/// On the CPU, which a forked child can go on using.
class ArrayFile : public testing::Test {
protected:
    const BackendScope cpu_{AF_BACKEND_CPU};
    const ScratchFile file_{};
    const af::array first_ = first().upload();
    const af::array second_ = second().upload();

    af_err save(const char* key, const af::array& in, bool append) const {
        int index = 0;
        return af_save_array(&index, key, in.get(), file_.name(), append);
    }

    /// By reading and by appending, with the file left as it is.
    void expectRefusal(const std::string& bytes, const std::string& cause, unsigned index = 0) const {
        SCOPED_TRACE(cause);
        file_.write(bytes);
        EXPECT_TRUE(throws(AF_ERR_ARG, {"readArray", file_.name(), cause},
                           [&] { af::readArray(file_.name(), index); }));
        EXPECT_TRUE(
            throws(AF_ERR_ARG, {file_.name(), cause}, [&] { af::readArrayCheck(file_.name(), "absent"); }));
        EXPECT_TRUE(failed(AF_ERR_ARG, {file_.name(), cause}, save("new", first_, true)));
        EXPECT_EQ(file_.bytes(), bytes);
    }
};

TEST_F(ArrayFile, FindsTheFirstArrayOfAKeyOfAnyBytes) {
    std::string everyByte;
    for (int byte = 1; byte < 256; ++byte) everyByte += static_cast<char>(byte);
    const std::string keys[] = {"ab", "", "a", everyByte, std::string(100'000, 'k')};
    for (const af::array& in : {first_, second_}) {
        for (const std::string& key : keys) check(save(key.c_str(), in, true));
    }
    for (int i = 0; i < std::ssize(keys); ++i) {
        EXPECT_EQ(af::readArrayCheck(file_.name(), keys[i].c_str()), i);
        EXPECT_TRUE(matches(af::readArray(file_.name(), keys[i].c_str()), first()));
    }
    EXPECT_EQ(af::readArrayCheck(file_.name(), "b"), -1);
    EXPECT_TRUE(
        throws(AF_ERR_INVALID_ARRAY, {file_.name(), "\"b\""}, [&] { af::readArray(file_.name(), "b"); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"index is 10", "10 arrays"}, [&] { af::readArray(file_.name(), 10); }));
}

TEST_F(ArrayFile, IsUnchangedByASaveThatRunsOutOfRoom) {
    const std::string before = header(1) + firstEntry;
    file_.write(before);
    for (const bool append : {false, true}) {
        const std::size_t start = append ? before.size() : 0;
        const std::size_t needed = (append ? before : header(1)).size() + secondEntry.size();
        for (const std::size_t room : {start, start + 7, needed - 1}) {
            EXPECT_EQ(runWithRoomFor(room, SIG_IGN, [&] { return save("second", second_, append); }), 0);
            EXPECT_EQ(file_.bytes(), before);
            EXPECT_EQ(file_.filesInFolder(), 1);
        }
    }
}

TEST_F(ArrayFile, SurvivesASaveThatIsKilledAtAnyByte) {
    const auto killAt = [&](std::size_t byte, bool append) {
        const int status = runWithRoomFor(
            byte, [](int) { raise(SIGKILL); }, [&] { return save("second", second_, append); });
        EXPECT_TRUE(WIFSIGNALED(status));
    };
    const std::string before = header(1) + firstEntry;
    file_.write(before);
    for (const std::size_t byte : {0, 3, 20, 71}) {
        killAt(byte, false);
        EXPECT_EQ(file_.bytes(), before);
    }

    const std::string after = header(2) + firstEntry + firstEntry;
    for (std::size_t byte = 0; byte < secondEntry.size(); ++byte) {
        SCOPED_TRACE(byte);
        file_.write(before);
        killAt(before.size() + byte, true);
        EXPECT_TRUE(matches(af::readArray(file_.name(), "first"), first()));
        EXPECT_EQ(af::readArrayCheck(file_.name(), "second"), -1);
        check(save("first", first_, true));
        EXPECT_EQ(file_.bytes(), after);
    }

    fs::remove(file_.name());
    killAt(3, true);
    check(save("first", first_, true));
    EXPECT_EQ(file_.bytes(), before);
}

TEST_F(ArrayFile, DropsAWholeArrayThatWasNeverCounted) {
    file_.write(header(1) + firstEntry + secondEntry);
    check(save("first", first_, true));
    EXPECT_EQ(file_.bytes(), header(2) + firstEntry + firstEntry);
}

TEST_F(ArrayFile, DropsTheZerosThatAPowerFailureLeaves) {
    file_.write(header(1) + firstEntry + std::string(4096, '\0'));
    check(save("first", first_, true));
    EXPECT_EQ(file_.bytes(), header(2) + firstEntry + firstEntry);
}

TEST_F(ArrayFile, GrowsInPlace) {
    file_.write(header(1) + firstEntry);
    const fs::path link = file_.folder() / "hard link";
    fs::create_hard_link(file_.name(), link);
    std::string entries = firstEntry;
    for (int i = 1; i < 80; ++i, entries += secondEntry)
        EXPECT_EQ(af::saveArray("second", second_, link.c_str(), true), i);
    EXPECT_EQ(file_.bytes(), header(80) + entries);

    file_.write(header(80) + entries + "cut");
    check(save("first", first_, true));
    EXPECT_EQ(file_.bytes(), header(81) + entries + firstEntry);
}

TEST_F(ArrayFile, TakesAppendsFromSeveralThreads) {
    std::array<int, 12> positions{};
    {
        std::vector<std::jthread> threads;
        threads.reserve(positions.size());
        for (int& position : positions)
            threads.emplace_back([&] { position = af::saveArray("first", first_, file_.name(), true); });
    }
    EXPECT_EQ(std::set(positions.begin(), positions.end()).size(), positions.size());
    EXPECT_EQ(file_.bytes().size(), header(0).size() + positions.size() * firstEntry.size());
    EXPECT_TRUE(matches(af::readArray(file_.name(), positions.size() - 1), first()));
}

TEST_F(ArrayFile, KeepsItsLinkAndItsPermissions) {
    const fs::path link = file_.folder() / "link";
    fs::create_symlink(fs::path(file_.name()).filename(), link);
    af::saveArray("second", second_, link.c_str());
    const fs::perms unusual = fs::perms::owner_all | fs::perms::group_write;
    fs::permissions(file_.name(), unusual);

    af::saveArray("first", first_, link.c_str());
    af::saveArray("second", second_, link.c_str(), true);
    EXPECT_TRUE(fs::is_symlink(link));
    EXPECT_EQ(file_.bytes(), twoArrays);
    EXPECT_EQ(fs::status(file_.name()).permissions(), unusual);
}

TEST_F(ArrayFile, IsRefusedWhereverItIsCut) {
    const std::size_t firstEnd = header(2).size() + firstEntry.size();
    for (std::size_t size = 1; size < twoArrays.size(); ++size) {
        expectRefusal(twoArrays.substr(0, size), "cut short", 1);
        if (size >= firstEnd) {
            EXPECT_TRUE(matches(af::readArray(file_.name(), "first"), first()));
        }
    }
    file_.write("");
    EXPECT_TRUE(throws(AF_ERR_ARG, {file_.name(), "empty"}, [&] { af::readArray(file_.name(), 0U); }));
}

TEST_F(ArrayFile, IsRefusedWithItsFaultBeforeAnyLargeAllocation) {
    constexpr std::int64_t huge = std::int64_t{1} << 50;
    expectRefusal("x,y\n1,2\n", "not an array file");
    expectRefusal(header(-1) + firstEntry, "counts -1 arrays");
    expectRefusal(header(INT32_MAX) + firstEntry, "cut short", 1);
    expectRefusal(header(1) + bytesOf(-5) + firstEntry, "key of length -5");
    expectRefusal(header(1) + bytesOf(INT32_MAX) + firstEntry, "key of length 2147483647");
    expectRefusal(header(1) + bytesOf(1 << 24) + firstEntry, "runs past its end");
    expectRefusal(header(1) + entry("k", 34, 14, {1, 1, 1, 1}, "x"), "unknown type 14");
    expectRefusal(header(1) + entry("k", 34, u8, {-1, -1, 1, 1}, "x"), "shape -1x-1");
    expectRefusal(header(1) + entry("k", 33, u8, {huge, huge, 1, 1}, ""), "impossible shape");
    expectRefusal(header(1) + entry("k", 34, u8, {huge, 1, 1, 1}, "x"), "a size of 34 bytes");
    expectRefusal(header(1) + entry("k", -8, u8, {1, 1, 1, 1}, "x"), "a size of -8 bytes");
    expectRefusal(header(1) + entry("k", 33 + huge, u8, {huge, 1, 1, 1}, "x"), "runs past its end");
}

TEST_F(ArrayFile, KeepsBytesThatNoInterruptedAppendExplains) {
    const std::pair<std::string, const char*> cases[] = {
        {header(0) + "other data", "bytes follow"},
        {header(1) + firstEntry + secondEntry + secondEntry, "bytes follow"},
        {header(1) + firstEntry + "a note that another program has added", "key of length"}};
    for (const auto& [bytes, cause] : cases) {
        file_.write(bytes);
        EXPECT_TRUE(failed(AF_ERR_ARG, {file_.name(), cause}, save("new", first_, true)));
        EXPECT_EQ(file_.bytes(), bytes);
    }
}

TEST_F(ArrayFile, MustHaveTheNameOfARegularFile) {
    const fs::path homeless = file_.folder() / "absent" / "arrays.af";
    EXPECT_TRUE(throws(AF_ERR_ARG, {file_.name(), "No such file"}, [&] { af::readArray(file_.name(), 0U); }));
    ASSERT_EQ(mkfifo(file_.name(), 0600), 0);
    for (const std::string name : {homeless.c_str(), file_.folder().c_str(), file_.name(), ""}) {
        const std::string quoted = '"' + name + '"';
        EXPECT_TRUE(throws(AF_ERR_ARG, {quoted}, [&] { af::readArray(name.c_str(), 0U); }));
        for (const bool append : {false, true})
            EXPECT_TRUE(
                throws(AF_ERR_ARG, {quoted}, [&] { af::saveArray("k", first_, name.c_str(), append); }));
    }
    EXPECT_TRUE(fs::is_fifo(file_.name()));
    EXPECT_TRUE(failed(AF_ERR_ARG, {"key is null"}, save(nullptr, first_, false)));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"filename is null"}, [] { af::readArrayCheck(nullptr, "k"); }));
}

}  // namespace
}  // namespace kiln::test
