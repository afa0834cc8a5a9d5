// Fits a small network to a picture, and draws what it has learnt.
#include <getopt.h>

#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <stdexcept>

#include "network.hpp"

namespace fit_image {
namespace {

constexpr const char* help = R"(Usage: fit_image [PICTURE] [OPTION]...

Trains a multilayer perceptron to give the colour of each pixel, and writes what it has
learnt as a PNG file. Losses are mean squared errors, as shares of the picture's variance.
PICTURE is a PNG, JPEG, BMP, PGM or PPM file. Without it, one is generated.

  --out FILE       Where the result goes. The default is fit_image.png.
  --original FILE  Also write the picture that is fitted.
  --width N        Neurons in each hidden layer (64).
  --layers N       Hidden layers (3).
  --batch N        Pixels in each step (16384).
  --steps N        Steps to take (1000).
  --seed N         For the first weights and the batches (1).
  --backend NAME   cpu or cuda. The default is cuda where there is a GPU.
  --no-capture     Run the step's code each time, instead of replaying it.
  --help           Print this and exit.
)";

struct Options {
    std::optional<std::string> picture;
    std::string out = "fit_image.png";
    std::optional<std::string> original;
    Settings settings;
    int seed = 1;
    af::Backend backend = AF_BACKEND_DEFAULT;
    bool captures = true;
};

[[noreturn]] void exitWithUsage(const std::string& complaint) {
    if (!complaint.empty()) std::fprintf(stderr, "fit_image: %s\n", complaint.c_str());
    std::fputs("Try 'fit_image --help'.\n", stderr);
    std::exit(2);
}

int parseNumber(const std::string& option, const std::string& text, int least, int most) {
    int number = 0;
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, number);
    if (stop != end || error != std::errc() || number < least || number > most) {
        exitWithUsage(option + " is \"" + text + "\", not a whole number from " + std::to_string(least) +
                      " to " + std::to_string(most));
    }
    return number;
}

af::Backend parseBackend(const std::string& name) {
    if (name != "cpu" && name != "cuda") exitWithUsage("--backend is \"" + name + "\", not cpu or cuda");
    return name == "cpu" ? AF_BACKEND_CPU : AF_BACKEND_CUDA;
}

/// The extension chooses the format, and a wrong one should not come to light only after the training.
std::string parsePngName(const std::string& option, const std::string& name) {
    if (!name.ends_with(".png") && !name.ends_with(".PNG"))
        exitWithUsage(option + " is \"" + name + "\", which does not end in .png");
    return name;
}

Options parseOptions(int argc, char** argv) {
    const option known[] = {{"out", required_argument, nullptr, 'o'},
                            {"original", required_argument, nullptr, 'g'},
                            {"width", required_argument, nullptr, 'w'},
                            {"layers", required_argument, nullptr, 'l'},
                            {"batch", required_argument, nullptr, 'b'},
                            {"steps", required_argument, nullptr, 's'},
                            {"seed", required_argument, nullptr, 'r'},
                            {"backend", required_argument, nullptr, 'k'},
                            {"no-capture", no_argument, nullptr, 'n'},
                            {"help", no_argument, nullptr, 'h'},
                            {}};
    Options options;
    Settings& settings = options.settings;
    for (int found = 0; (found = getopt_long(argc, argv, "h", known, nullptr)) != -1;) {
        switch (found) {
            case 'o': options.out = parsePngName("--out", optarg); break;
            case 'g': options.original = parsePngName("--original", optarg); break;
            case 'w': settings.width = parseNumber("--width", optarg, 1, 1 << 14); break;
            case 'l': settings.hiddenLayers = parseNumber("--layers", optarg, 1, 100); break;
            case 'b': settings.batch = parseNumber("--batch", optarg, 1, 1 << 24); break;
            case 's': settings.steps = parseNumber("--steps", optarg, 1, 1 << 30); break;
            case 'r': options.seed = parseNumber("--seed", optarg, 0, 1 << 30); break;
            case 'k': options.backend = parseBackend(optarg); break;
            case 'n': options.captures = false; break;
            case 'h': std::fputs(help, stdout); std::exit(0);
            default: exitWithUsage("");  // getopt_long has said what is wrong.
        }
    }
    if (argc - optind > 1) exitWithUsage("give one picture, not " + std::to_string(argc - optind));
    if (optind < argc) options.picture = argv[optind];
    for (const std::string& output : {options.out, options.original.value_or("")}) {
        std::error_code missing;
        if (std::filesystem::equivalent(options.picture.value_or(""), output, missing))
            exitWithUsage("an output would overwrite the picture " + output);
    }
    return options;
}

void train(Network& network, const Options& options, double variance) {
    using Clock = std::chrono::steady_clock;
    const int steps = options.settings.steps;
    std::function<void()> step = [&] { network.step(); };
    if (options.captures) step = kiln::capture(network.state(), step);

    for (int done = 0; done < steps;) {
        const int count = std::min(steps - done, (steps + 9) / 10);
        const Clock::time_point start = Clock::now();
        for (int i = 0; i < count; ++i) step();
        const double loss = network.batchLoss();
        const std::chrono::duration<double, std::micro> time = Clock::now() - start;
        std::printf("step %6d  batch loss %.5f  %8.1f us a step\n", done += count, loss / variance,
                    time.count() / count);
        std::fflush(stdout);
        if (!std::isfinite(loss)) throw std::runtime_error("the training has diverged");
    }
}

void run(const Options& options) {
    af::setBackend(options.backend);
    const Picture picture = options.picture ? readPicture(*options.picture) : generatePicture();
    checkWritable(options.out);
    af::setSeed(options.seed);
    Network network(picture, options.settings);
    const double variance = network.pictureVariance();
    if (variance < 1e-20)
        throw std::runtime_error("the picture has only one colour, and so no variance to explain");
    if (options.original) writePng(picture, *options.original);

    std::printf("%s, %dx%d: %d hidden layers of %d, batches of %d, on the %s\n",
                options.picture.value_or("generated picture").c_str(), picture.width, picture.height,
                options.settings.hiddenLayers, options.settings.width, options.settings.batch,
                af::getActiveBackend() == AF_BACKEND_CPU ? "CPU" : "GPU");
    const double firstLoss = network.render().loss;
    train(network, options, variance);
    const Network::Rendering last = network.render();
    writePng(last.picture, options.out);
    std::printf("wrote %s\nloss %.4g -> %.4g\n", options.out.c_str(), firstLoss / variance,
                last.loss / variance);
}

}  // namespace
}  // namespace fit_image

int main(int argc, char** argv) {
    try {
        fit_image::run(fit_image::parseOptions(argc, argv));
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "fit_image: %s\n", error.what());
        return 1;
    }
}
