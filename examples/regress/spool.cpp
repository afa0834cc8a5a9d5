#include "spool.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>

#include "text.hpp"

namespace regress {
namespace {

constexpr std::size_t bytesInMemory = std::size_t{32} << 20U;

/// Not /tmp, which often lies in memory.
std::string folder() {
    const char* chosen = std::getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/var/tmp";
}

void require(bool succeeded) {
    if (succeeded) return;
    const std::string reason = std::strerror(errno);
    throw std::runtime_error("cannot keep its numbers in " + printable(folder()) + ": " + reason +
                             "; set TMPDIR to a folder with room for 8 bytes a value");
}

std::FILE* openNameless() {
    std::string path = folder() + "/regress-XXXXXX";
    const int descriptor = mkstemp(path.data());
    require(descriptor >= 0);
    unlink(path.c_str());
    std::FILE* file = fdopen(descriptor, "w+b");
    require(file != nullptr);
    return file;
}

/// `move` is fread or fwrite.
void transfer(auto move, std::FILE* file, auto& values) {
    const std::span span(values);
    require(span.empty() || move(span.data(), span.size_bytes(), 1, file) == 1);
}

}  // namespace

void Spool::push(Chunk chunk) {
    rows_ += chunk.rows;
    bytes_ += sizeof chunk + std::span(chunk.values).size_bytes() + std::span(chunk.labels).size_bytes();
    if (bytes_ <= bytesInMemory) return inMemory_.push_back(std::move(chunk));

    if (!file_) file_.reset(openNameless());
    const std::array sizes{chunk.rows, chunk.values.size(), chunk.labels.size()};
    transfer(std::fwrite, file_.get(), sizes);
    transfer(std::fwrite, file_.get(), chunk.values);
    transfer(std::fwrite, file_.get(), chunk.labels);
    ++chunksInFile_;
}

void Spool::forEach(const std::function<void(const Chunk&)>& visit) const {
    for (const Chunk& chunk : inMemory_) visit(chunk);
    if (file_) require(std::fseek(file_.get(), 0, SEEK_SET) == 0);
    Chunk chunk;
    for (std::size_t done = 0; done < chunksInFile_; ++done) {
        std::array<std::size_t, 3> sizes{};
        transfer(std::fread, file_.get(), sizes);
        chunk.rows = sizes[0];
        chunk.values.resize(sizes[1]);
        chunk.labels.resize(sizes[2]);
        transfer(std::fread, file_.get(), chunk.values);
        transfer(std::fread, file_.get(), chunk.labels);
        visit(chunk);
    }
}

}  // namespace regress
