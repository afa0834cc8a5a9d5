// The headers' macros, templates and overloads as a C++11 program uses them. It is only compiled.
#include <af/macros.h>
#include <arrayfire.h>
#include <kiln/kiln.h>

#include <cstddef>

static_assert(sizeof(af::array) == sizeof(af_array), "an array is one handle");
static_assert(sizeof(af::dim4) == 32 && sizeof(af_seq) == 24 && sizeof(af::half) == 2, "ArrayFire's layouts");
static_assert(sizeof(af_index_t) == 32 && offsetof(af_index_t, isBatch) == 25, "ArrayFire's layouts");
static_assert(std::is_same<decltype(af::seq(3) * 2), af::seq>::value, "arithmetic keeps a seq a seq");
static_assert(std::is_same<decltype(1.5F + af::seq(3)), af::seq>::value, "arithmetic keeps a seq a seq");

double use(const af::array& constant) {
    af::array listed = {1.0F, 2.0F, 3.0F};
    af::array shaped(af::dim4(2, 1), {1, 2});
    listed(af::seq(0, af::end)) = constant(af::span, 0) * 2 + af::seq(3);
    af::eval(listed, shaped, constant);
    typedef std::tuple<af::array, af::array> Pair;
    std::tie(listed, shaped) = kiln::scan(std::tie(listed, constant), [](const Pair& a, const Pair& b) {
        return std::make_tuple(std::get<0>(a) + std::get<0>(b), std::get<1>(b));
    });
    kiln::capture({&listed}, [&] { listed = kiln::linear(listed.as(kiln::bf16), constant); })();
    kiln::CudaKernel("", "f")(kiln::Launch::over(3), listed, constant, listed(0), listed + 1, 2.0F, nullptr);
    af_print(listed);
    af_print(listed.row(0), 2);
    AF_MSG("no arguments");
    AF_MSG("%d argument", 1);
    AF_MEM_INFO("now");
    return af::sum<double>(listed) + static_cast<double>(kiln::counters().launches);
}
