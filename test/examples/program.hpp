#pragma once

#include <sys/wait.h>

#include <cstdio>
#include <string>

struct Outcome {
    int status = 0;
    /// Standard output and standard error.
    std::string text;
};

/// The shell reads the arguments.
inline Outcome runProgram(const std::string& path, const std::string& arguments) {
    Outcome outcome;
    std::FILE* pipe = popen(("'" + path + "' 2>&1 " + arguments).c_str(), "r");
    for (int byte = 0; (byte = std::fgetc(pipe)) != EOF;) outcome.text += static_cast<char>(byte);
    const int status = pclose(pipe);
    outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    return outcome;
}
