#include "backend/cuda/disk_cache.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <future>
#include <vector>

#include "support/files.hpp"
#include "support/scratch_directory.hpp"

namespace kiln::cuda {
namespace {

namespace fs = std::filesystem;
using namespace std::literals;
using test::contentsOf;
using test::overwrite;

constexpr uid_t nobody = 65534;

class CudaDiskCache : public testing::Test {
protected:
    std::vector<fs::path> files() const { return {fs::directory_iterator(directory), {}}; }

    fs::path onlyFile() const {
        EXPECT_EQ(files().size(), 1U);
        return files().at(0);
    }

    /// File times are too coarse to order what a test does.
    void letAnHourPass() const {
        for (const fs::path& file : files()) fs::last_write_time(file, fs::last_write_time(file) - 1h);
    }

    const test::ScratchDirectory scratch;
    const fs::path directory = scratch.path() / "not yet" / "made";
    const DiskCache cache{directory};
};

TEST_F(CudaDiskCache, ReturnsWhatAnotherStored) {
    const std::string binary = "\177ELF\0\r\n\xff\0"s;
    EXPECT_EQ(cache.find("key"), std::nullopt);
    cache.store("key", "replaced");
    cache.store("key", binary);
    cache.store("other key", "other value");
    EXPECT_EQ(DiskCache(directory).find("key"), binary);
    EXPECT_EQ(DiskCache(directory).find("other key"), "other value");
    EXPECT_EQ(cache.find("third key"), std::nullopt);
    EXPECT_EQ(files().size(), 2U);
}

TEST_F(CudaDiskCache, EntriesArePrivate) {
    cache.store("key", "value");
    EXPECT_EQ(fs::status(onlyFile()).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(CudaDiskCache, ADamagedEntryIsAMissUntilItIsStoredAgain) {
    cache.store("key", "some machine code");
    const std::string whole = contentsOf(onlyFile());
    for (std::size_t i = 0; i < whole.size(); ++i) {
        std::string changed = whole;
        changed[i] ^= 1;
        overwrite(onlyFile(), changed);
        EXPECT_EQ(cache.find("key"), std::nullopt) << "byte " << i << " changed";
        overwrite(onlyFile(), whole.substr(0, i));
        EXPECT_EQ(cache.find("key"), std::nullopt) << "cut to " << i << " bytes";
    }
    overwrite(onlyFile(), whole + '\0');
    EXPECT_EQ(cache.find("key"), std::nullopt);
    cache.store("key", "some machine code");
    EXPECT_EQ(cache.find("key"), "some machine code");
}

TEST_F(CudaDiskCache, AnotherKeysEntryUnderTheSameNameIsAMiss) {
    for (const char* other : {"kez", "ke", "keys"}) {
        fs::remove_all(directory);
        cache.store(other, "yes");
        const std::string entry = contentsOf(onlyFile());
        fs::remove(onlyFile());
        cache.store("key", "value");
        overwrite(onlyFile(), entry);
        EXPECT_EQ(cache.find("key"), std::nullopt) << other;
    }
}

TEST_F(CudaDiskCache, TheLeastRecentlyUsedEntriesMakeRoom) {
    const std::string value(1000, 'v');
    const DiskCache roomForThree(directory, 3500);
    for (const char* key : {"a", "b", "c"}) {
        roomForThree.store(key, value);
        letAnHourPass();
    }
    EXPECT_EQ(roomForThree.find("a"), value);
    roomForThree.store("d", value);
    roomForThree.store("too large", std::string(3500, 'v'));
    EXPECT_EQ(files().size(), 3U);
    for (const char* key : {"a", "c", "d"}) EXPECT_EQ(roomForThree.find(key), value) << key;
}

TEST_F(CudaDiskCache, ManySmallEntriesStayNearTheCapacity) {
    const DiskCache roomFor200(directory, 200 * 1000);
    for (int key = 0; key < 400; ++key) roomFor200.store(std::to_string(key), std::string(1000 - 21, 'v'));
    EXPECT_GE(files().size(), 200U);
    EXPECT_LE(files().size(), 230U);
}

TEST_F(CudaDiskCache, LeavesOtherFilesAlone) {
    cache.store("key", "value");
    overwrite(directory / "thesis.txt", std::string(5000, 't'));
    letAnHourPass();
    const DiskCache small(directory, 100);
    small.store("key", "value");
    EXPECT_EQ(small.find("key"), "value");
    EXPECT_EQ(fs::file_size(directory / "thesis.txt"), 5000U);
}

TEST_F(CudaDiskCache, KeepsNothingWhereItCannotWrite) {
    // Permissions would not stop root, but these do.
    overwrite(scratch.path() / "file", "");
    for (const fs::path& place : {scratch.path() / "file" / "below", scratch.path() / "file", fs::path()}) {
        const DiskCache nowhere(place);
        nowhere.store("key", "value");
        EXPECT_EQ(nowhere.find("key"), std::nullopt) << place;
    }

    cache.store("key", "value");
    const fs::path entry = onlyFile();
    fs::remove(entry);
    fs::create_directory(entry);
    cache.store("key", "value");
    EXPECT_EQ(cache.find("key"), std::nullopt);
    EXPECT_EQ(onlyFile(), entry);
}

TEST_F(CudaDiskCache, StillServesWhenItIsReadOnly) {
    // Permissions would not stop root.
    const bool isRoot = geteuid() == 0;
    fs::permissions(scratch.path(), fs::perms::all);
    ASSERT_TRUE(!isRoot || seteuid(nobody) == 0);
    cache.store("old", "value");
    fs::permissions(directory, fs::perms::owner_write, fs::perm_options::remove);
    cache.store("new", "value");
    EXPECT_EQ(cache.find("old"), "value");
    EXPECT_EQ(cache.find("new"), std::nullopt);
    fs::permissions(directory, fs::perms::owner_all);
    ASSERT_TRUE(!isRoot || seteuid(0) == 0);
}

TEST_F(CudaDiskCache, KeepsItsEntriesAndLeavesNoDraftWhenTheDiskIsFull) {
    cache.store("key", "old value");
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    for (const rlim_t room : {0, 10}) {
        const rlimit full{room, usual.rlim_max};
        setrlimit(RLIMIT_FSIZE, &full);
        cache.store("key", "new value");
        cache.store("other key", "value");
    }
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
    EXPECT_EQ(cache.find("key"), "old value");
    EXPECT_EQ(files().size(), 1U);
}

TEST_F(CudaDiskCache, TrustsNothingThatOthersMayWrite) {
    const mode_t usual = umask(0);
    cache.store("key", "value");
    umask(usual);
    for (const fs::path& path : {onlyFile(), directory}) {
        for (const fs::perms permission : {fs::perms::group_write, fs::perms::others_write}) {
            ASSERT_EQ(cache.find("key"), "value");
            fs::permissions(path, permission, fs::perm_options::add);
            EXPECT_EQ(cache.find("key"), std::nullopt) << path;
            fs::permissions(path, permission, fs::perm_options::remove);
        }
    }
    fs::permissions(directory, fs::perms::all);
    cache.store("other key", "value");
    EXPECT_EQ(files().size(), 1U);
}

TEST_F(CudaDiskCache, TrustsNothingThatAnotherUserOwns) {
    if (geteuid() != 0) GTEST_SKIP() << "only root can give a file away";
    cache.store("key", "value");
    for (const fs::path& path : {onlyFile(), directory}) {
        ASSERT_EQ(chown(path.c_str(), nobody, -1), 0);
        EXPECT_EQ(cache.find("key"), std::nullopt) << path;
        ASSERT_EQ(chown(path.c_str(), 0, -1), 0);
        EXPECT_EQ(cache.find("key"), "value");
    }
}

TEST_F(CudaDiskCache, ALinkAPipeOrAHugeFileIsAMiss) {
    cache.store("key", "value");
    const fs::path entry = onlyFile();
    fs::rename(entry, directory / "elsewhere");
    fs::create_symlink("elsewhere", entry);
    EXPECT_EQ(cache.find("key"), std::nullopt);
    fs::remove(entry);
    ASSERT_EQ(mkfifo(entry.c_str(), S_IRWXU), 0);
    EXPECT_EQ(cache.find("key"), std::nullopt);
    cache.store("key", "value");
    fs::resize_file(entry, std::uintmax_t{1} << 40U);
    EXPECT_EQ(cache.find("key"), std::nullopt);
}

// Caches share nothing but their directory, so threads race here exactly as processes do.
TEST_F(CudaDiskCache, ReadersAlwaysSeeAWholeEntryWhileOthersWrite) {
    const auto valueOf = [](int writer) {
        return std::string(20000 + writer, static_cast<char>('a' + writer));
    };
    std::vector<std::future<void>> writers(16);
    for (int writer = 0; writer < std::ssize(writers); ++writer) {
        writers[writer] = std::async(std::launch::async, [&, writer] {
            const DiskCache own(directory);
            for (int round = 0; round < 20; ++round) {
                own.store("key", valueOf(writer));
                const std::optional<std::string> found = own.find("key");
                ASSERT_TRUE(found);
                EXPECT_TRUE(*found == valueOf(found->front() - 'a'));
            }
        });
    }
    for (std::future<void>& writer : writers) writer.get();
    EXPECT_EQ(files().size(), 1U);
}

}  // namespace
}  // namespace kiln::cuda
