// All that a test file needs:
//
//     KILN_SUITE(Flip, everyTarget());
//
//     TEST_P(Flip, ReversesAColumn) {
//         const Host in = Host::column(s32, {1, 2, 3});
//         EXPECT_TRUE(matches(af::flip(in.upload(), 0), Host::column(s32, {3, 2, 1})));
//         EXPECT_TRUE(agreesWithOracle([&] { return af::flip(in.upload(), 0); }));
//         EXPECT_TRUE(throws(AF_ERR_ARG, {"flip", "dim"}, [&] { af::flip(in.upload(), 4); }));
//     }
#pragma once

#include "support/backends.hpp"
#include "support/compare.hpp"
#include "support/host.hpp"
#include "support/model.hpp"
#include "support/views.hpp"
