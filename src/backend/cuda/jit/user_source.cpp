#include "backend/cuda/jit/user_source.hpp"

#include <algorithm>
#include <cctype>
#include <regex>

#include "core/error.hpp"

namespace kiln::cuda {
namespace {

/// The compiler reads it as C++, so it may hold only what a name and its template arguments do.
void checkName(const std::string& name) {
    const auto belongs = [](unsigned char letter) {
        return std::isalnum(letter) != 0 ||
               std::string_view("_:<>,*- ").find(letter) != std::string_view::npos;
    };
    if (name.empty() || !std::ranges::all_of(name, belongs))
        core::fail(core::Status::argument, "name is \"", name, "\", which is no name of a kernel");
}

core::ValueShape shapeOf(unsigned long number) {
    return {static_cast<core::ValueShape::Kind>(number % 4), number / 4};
}

/// See kernels/signature.cuh. An unsigned template argument is mangled as Lj123E.
std::vector<core::KernelParameter> parametersIn(const std::string& mangled) {
    const std::regex literal("Lj([0-9]+)E");
    std::vector<unsigned long> numbers;
    for (std::sregex_iterator match(mangled.begin(), mangled.end(), literal), end; match != end; ++match)
        numbers.push_back(std::stoul((*match)[1]));
    std::vector<core::KernelParameter> parameters;
    for (std::size_t i = 0, count = numbers.size() / 2; i < count; ++i)
        parameters.push_back(
            {shapeOf(numbers[i]), shapeOf(numbers[count + i] / 2), numbers[count + i] % 2 != 0});
    return parameters;
}

}  // namespace

Compilation compilationOf(const core::KernelSource& source) {
    checkName(source.name);
    const std::filesystem::path headers = toolkitHeaders();
    Compilation compilation{
        .source = source.text,
        .options = source.options,
        .names = {source.name,
                  "kiln_signature::describe<kiln_signature::Signature<decltype(&" + source.name + ")>>"},
        .isUsers = true};
    // Warnings would crowd the errors out of the message.
    compilation.options.insert(compilation.options.end(),
                               {"--disable-warnings", "--pre-include=backend/cuda/kernels/signature.cuh",
                                "-I" + headers.string(), "-I" + (headers / "cccl").string()});
    return compilation;
}

bool readsUsersFiles(const core::KernelSource& source) {
    const auto namesFiles = [](const std::string& option) {
        return option.starts_with("-I") || option.find("include") != std::string::npos ||
               option.find('/') != std::string::npos;
    };
    return std::ranges::any_of(source.options, namesFiles) ||
           std::regex_search(source.text, std::regex("include[ \t]*[\"<][/.]"));
}

UserCode::UserCode(const std::string& compiled) {
    const std::size_t afterEntry = compiled.find('\n') + 1;
    const std::size_t afterNames = compiled.find('\n', afterEntry) + 1;
    entry = compiled.substr(0, afterEntry - 1);
    parameters = parametersIn(compiled.substr(afterEntry, afterNames - afterEntry));
    image = compiled.substr(afterNames);
}

}  // namespace kiln::cuda
