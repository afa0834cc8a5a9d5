// Runs examples/regress as a user does, on data whose exact fit is known, and checks every backend's report.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "../support/scratch_directory.hpp"
#include "program.hpp"

namespace {

using kiln::test::ScratchDirectory;
using testing::ElementsAre;
using testing::HasSubstr;

/// With no ranks, it runs without mpirun.
Outcome regress(const std::string& arguments, [[maybe_unused]] int ranks = 0) {
#ifdef MPIRUN_PATH
    if (ranks > 0) return runProgram(MPIRUN_PATH, std::to_string(ranks) + " '" REGRESS_PATH "' " + arguments);
#endif
    return runProgram(REGRESS_PATH, arguments);
}

Outcome regressOn(const std::string& csv, const std::string& options = "", int ranks = 0) {
    const ScratchDirectory scratch;
    const std::string path = scratch.path() / "data.csv";
    std::ofstream(path) << csv;
    return regress("'" + path + "' " + options, ranks);
}

struct Report {
    std::vector<std::string> terms;
    std::vector<double> coefficients;
    /// The rows of the table of residuals, with single spaces between words.
    std::vector<std::string> groups;
};

/// One for each backend that ran.
std::vector<Report> reportsOf(const Outcome& outcome) {
    EXPECT_EQ(outcome.status, 0) << outcome.text;
    std::vector<Report> reports;
    std::istringstream lines(outcome.text);
    for (std::string line; std::getline(lines, line);) {
        if (!line.ends_with(" backend")) continue;
        Report& report = reports.emplace_back();
        std::getline(lines, line);
        while (std::getline(lines, line) && !line.empty()) {
            std::istringstream(line) >> report.terms.emplace_back() >> report.coefficients.emplace_back();
        }
        std::getline(lines, line);
        while (std::getline(lines, line) && !line.empty()) {
            std::string& group = report.groups.emplace_back();
            std::istringstream words(line);
            for (std::string word; words >> word;) group += (group.empty() ? "" : " ") + word;
        }
    }
    EXPECT_FALSE(reports.empty()) << outcome.text;
    return reports;
}

void expectCoefficients(const Report& report, const std::vector<double>& exact, double relativeError) {
    ASSERT_EQ(report.coefficients.size(), exact.size());
    for (std::size_t i = 0; i < exact.size(); ++i) {
        EXPECT_NEAR(report.coefficients[i], exact[i], relativeError * std::abs(exact[i])) << report.terms[i];
    }
}

template <class... Values>
std::string row(double first, const Values&... others) {
    std::ostringstream text;
    text.precision(17);
    text << first;
    ((text << ',' << others), ...);
    return text.str() + '\n';
}

// In these data sets each point is observed twice, once above the model and once as far below it.
// So the residuals are known, and the exact fit is the model.

TEST(Regress, FitsNearlyParallelPredictorsFarFromZero) {
    std::string csv = "y,year,trend,cycle\n";
    for (int i = 0; i < 40; ++i) {
        const double year = 1980 + i;
        const double trend = 500000 + 1000 * i + i * i % 7;
        const double cycle = i % 5;
        for (const double error : {0.5, -0.5}) {
            csv += row(-3000000 + 1800 * year - 0.125 * trend + 15 * cycle + error, year, trend, cycle);
        }
    }
    for (const Report& report : reportsOf(regressOn(csv))) {
        EXPECT_THAT(report.terms, ElementsAre("intercept", "year", "trend", "cycle"));
        expectCoefficients(report, {-3000000, 1800, -0.125, 15}, 1e-9);
    }
}

/// (x + 6)^8, near its root. Quarters keep every value exact.
void expectFitsAnIllConditionedPolynomial(const std::string& options, int ranks = 0) {
    std::string csv = "y,x\n";
    for (int quarters = -12; quarters <= 12; ++quarters) {
        const double t = quarters / 4.0;
        const double fourth = t * t * t * t;
        for (const double error : {1, -1}) csv += row(fourth * fourth + error, t - 6);
    }
    for (const Report& report : reportsOf(regressOn(csv, "--degree 8 " + options, ranks))) {
        expectCoefficients(report, {1679616, 2239488, 1306368, 435456, 90720, 12096, 1008, 48, 1}, 1e-11);
    }
}

TEST(Regress, FitsAnIllConditionedPolynomial) {
    expectFitsAnIllConditionedPolynomial("");
    expectFitsAnIllConditionedPolynomial("--chunk 5");
}

TEST(Regress, RaisesEachPredictorToTheDegree) {
    std::string csv = "y,a,b\n";
    for (int a = 0; a < 4; ++a) {
        for (int b = 5; b < 9; ++b) csv += row(1 + 2 * a + 3 * a * a - 4 * b + 5 * b * b, a, b);
    }
    for (const Report& report : reportsOf(regressOn(csv, "--degree=2"))) {
        EXPECT_THAT(report.terms, ElementsAre("intercept", "a", "a^2", "b", "b^2"));
        expectCoefficients(report, {1, 2, 3, -4, 5}, 1e-10);
    }
}

TEST(Regress, FitsAsManyRowsAsCoefficients) {
    for (const Report& report : reportsOf(regressOn("3,1\n7,3\n"))) expectCoefficients(report, {1, 2}, 1e-14);
}

TEST(Regress, ReportsResidualsForGroupsThatAreNotAdjacent) {
    // y = 1 + 2 x, and the residuals are 1, -1, -7, 7.
    const std::string csv = "y,site,x\n2,south,0\n0,north,0\n-4,south,1\n10,north,1\n";
    for (const char* options : {"--group site", "--group 2", "--group site --chunk 1"}) {
        for (const Report& report : reportsOf(regressOn(csv, options))) {
            expectCoefficients(report, {1, 2}, 1e-13);
            EXPECT_THAT(report.groups, ElementsAre("north 2 3 5 7", "south 2 -3 5 7"));
        }
    }
}

TEST(Regress, LeavesANumericGroupOutOfTheModelAndOrdersItByValue) {
    const std::string csv = "y,site,x\n2,10,0\n0,9,0\n-4,10.0,1\n10,9,1\n";
    for (const Report& report : reportsOf(regressOn(csv, "--group site"))) {
        EXPECT_THAT(report.terms, ElementsAre("intercept", "x"));
        EXPECT_THAT(report.groups, ElementsAre("9 2 3 5 7", "10 2 -3 5 7"));
    }
}

TEST(Regress, LeavesIgnoredColumnsOutOfTheModel) {
    const std::string csv = "y,id,x,remark\n3,7,1,checked\n7,2,3,\n9,5,4,?\n";
    for (const Report& report : reportsOf(regressOn(csv, "--ignore remark --ignore 2"))) {
        EXPECT_THAT(report.terms, ElementsAre("intercept", "x"));
        expectCoefficients(report, {1, 2}, 1e-13);
    }
}

TEST(Regress, GroupsByTheOnlyPredictor) {
    // y = 1 + 2 x, and the residuals are 1, -2, 1.
    for (const Report& report : reportsOf(regressOn("y,x\n2,0\n1,1\n6,2\n", "--group x"))) {
        expectCoefficients(report, {1, 2}, 1e-13);
        EXPECT_THAT(report.groups, ElementsAre("0 1 1 1 1", "1 1 -2 2 2", "2 1 1 1 1"));
    }
}

TEST(Regress, GroupsIntoTenBinsOfTheFittedValueByDefault) {
    // y = 10 + x, and the residuals are 3, 1, -4.
    for (const Report& report : reportsOf(regressOn("y,x\n13,0\n111,100\n31,25\n"))) {
        EXPECT_THAT(report.groups, ElementsAre("[10, 20) 1 3 3 3", "[20, 30) 0", "[30, 40) 1 -4 4 4",
                                               "[40, 50) 0", "[50, 60) 0", "[60, 70) 0", "[70, 80) 0",
                                               "[80, 90) 0", "[90, 100) 0", "[100, 110] 1 1 1 1"));
    }
}

TEST(Regress, PutsEveryRowInOneBinWhenTheFitIsFlat) {
    for (const Report& report : reportsOf(regressOn("y,x\n0,1\n0,2\n0,3\n"))) {
        EXPECT_THAT(report.groups, ElementsAre("[0, 0] 3 0 0 0"));
    }
    for (const Report& report : reportsOf(regressOn("y,x\n7.3,0.1\n7.3,2\n7.3,3.7\n7.3,11\n7.3,5\n"))) {
        EXPECT_THAT(report.groups, ElementsAre(testing::StartsWith("[7.3, 7.3] 5 ")));
    }
}

TEST(Regress, LabelsNarrowBinsFarFromZero) {
    for (const Report& report :
         reportsOf(regressOn("y,x\n1000000.1,1\n1000000.2,2\n1000000.3,3\n1000000.4,4\n"))) {
        ASSERT_EQ(report.groups.size(), 10U);
        EXPECT_EQ(report.groups[1], "[1000000.13, 1000000.16) 0");
    }
}

TEST(Regress, FitsTheFirstColumnThatIsNotIgnored) {
    for (const char* csv : {",y,x\n0,3,1\n1,7,3\n2,9,4\n", "\"\",\"y\",\"x\"\n\"a\",3,1\n\"b\",7,3\n",
                            "id,y,x\n5,3,1\n6,7,3\n"}) {
        const Outcome outcome = regressOn(csv, "--ignore 1");
        EXPECT_THAT(outcome.text, HasSubstr("fitting y to"));
        for (const Report& report : reportsOf(outcome)) expectCoefficients(report, {1, 2}, 1e-13);
    }
}

TEST(Regress, GeneratesDataAndAccountsForBothBackends) {
    const Outcome outcome = regress("--decimal-comma");
    for (const Report& report : reportsOf(outcome)) expectCoefficients(report, {3, 2, -0.5, 0.25}, 0.01);
    EXPECT_THAT(outcome.text, HasSubstr("\nCPU backend\n"));
    EXPECT_THAT(outcome.text, testing::ContainsRegex("\nCUDA backend(\n| skipped: .)"));
    EXPECT_THAT(outcome.text, testing::ContainsRegex("time: fit [0-9.]+ ms"));
}

void expectRefusal(const Outcome& outcome, int status, const char* message) {
    EXPECT_EQ(outcome.status, status) << outcome.text;
    EXPECT_THAT(outcome.text, HasSubstr(message));
}

TEST(Regress, RefusesDataThatDoNotDetermineTheCoefficients) {
    expectRefusal(regressOn("y,x\n1,2\n3,5\n", "--degree 2"), 1,
                  "too few rows: the model has 3 coefficients");
    expectRefusal(regressOn("y,a,b\n1,2,0.1\n3,5,0.1\n4,6,0.1\n"), 1, "column \"b\" is constant");
    expectRefusal(
        regressOn("y,a,b,sum\n1,0.1,0.7,0.8\n2,0.2,0.1,0.3\n4,0.7,0.4,1.1\n3,0.3,0.3,0.6\n9,1,0,1\n"), 1,
        "the term \"sum\" is a linear combination");
    expectRefusal(regressOn("y,a,later\n1,0.1,1000000000.1\n2,0.2,1000000000.2\n5,0.7,1000000000.7\n"), 1,
                  "the term \"later\" is a linear combination");
    expectRefusal(regressOn("y,x\n1,1\n2,2\n3,1\n5,2\n", "--degree 2"), 1, "lower --degree");
}

TEST(Regress, NamesTheFileAndLineOfBadInput) {
    expectRefusal(regressOn("y,x\n1,2\n3,four\n"), 1, R"(.csv: line 3, column "x": "four" is not a number)");
    expectRefusal(regressOn("y,x\n1,2\n", "--group z"), 1, "there is no column \"z\"");
    expectRefusal(regressOn("y,x\n1,2\n", "--ignore x"), 1, "--ignore must leave");
    expectRefusal(regressOn(",y,x\n0,1,2\n"), 1, "column 1 has no name; name it, or pass --ignore 1");
    expectRefusal(regress("no-such-file.csv"), 1, "no-such-file.csv: No such file");
    expectRefusal(regress("."), 1, "Is a directory");
}

TEST(Regress, KeepsALargeFileOnDiskAndShowsItsProgress) {
    // 9 million values, which are more than it keeps in memory. y = 1 + 2 a - b, and the residuals are 1 and
    // -1.
    std::string block;
    for (int i = 0; i < 15; ++i) {
        for (const int error : {1, -1}) block += row(1 + 2 * (i % 5) - i % 3 + error, i % 5, i % 3);
    }
    std::string csv = "y,a,b\n";
    for (int i = 0; i < 100'000; ++i) csv += block;

    const Outcome outcome = regressOn(csv, "--group y");
    EXPECT_THAT(outcome.text, testing::ContainsRegex("reading: [0-9.]+ of [0-9.]+ million bytes, 100%"));
    EXPECT_THAT(outcome.text, HasSubstr("to 3000000 rows"));
    for (const Report& report : reportsOf(outcome)) {
        expectCoefficients(report, {1, 2, -1}, 1e-12);
        EXPECT_EQ(report.groups.front(), "-2 100000 -1 1 1");
    }

    const ScratchDirectory scratch;
    const std::string path = scratch.path() / "large.csv";
    std::ofstream(path) << csv;
    expectRefusal(runProgram("env", "TMPDIR=/no/such/folder '" REGRESS_PATH "' '" + path + "'"), 1,
                  "cannot keep its numbers in /no/such/folder: No such file");
}

TEST(Regress, ReadsAPipe) {
    const Outcome outcome = runProgram("printf", R"('3,1\n7,3\n' | ')" REGRESS_PATH "' /dev/stdin");
    for (const Report& report : reportsOf(outcome)) expectCoefficients(report, {1, 2}, 1e-14);
}

#ifdef MPIRUN_PATH
TEST(RegressOnRanks, FitsAnIllConditionedPolynomial) { expectFitsAnIllConditionedPolynomial("--chunk 5", 3); }

TEST(RegressOnRanks, SaysHowManyTookPartEvenIfSomeHaveNoRows) {
    for (const auto& [ranks, words] :
         {std::pair(1, "on 1 rank\n"), {2, "on 2 ranks\n"}, {3, "on 3 ranks\n"}}) {
        const Outcome outcome = regressOn("3,1\n7,3\n", "", ranks);
        EXPECT_THAT(outcome.text, HasSubstr(std::string("to 2 rows ") + words));
        for (const Report& report : reportsOf(outcome)) expectCoefficients(report, {1, 2}, 1e-14);
    }
}

TEST(RegressOnRanks, FindsEachRowOnceWhereAShareBeginsInsideQuotes) {
    // The remark's lines look like rows, good and bad. y = 1 + 2 x, and the residuals are 1, -1, -7, 7.
    std::string remark;
    for (int i = 0; i < 20; ++i) remark += i < 12 ? "9,west,9,\r\n" : "no row\r\n";
    const std::string csv = "y,site,x,remark\r\n2,10,0,\"" + remark + "\"\r\n0,9,0,\r\n-4,10.0,1,\r\n10,9,1,";
    for (const int ranks : {2, 3}) {
        for (const Report& report : reportsOf(regressOn(csv, "--group site --ignore remark", ranks))) {
            expectCoefficients(report, {1, 2}, 1e-13);
            EXPECT_THAT(report.groups, ElementsAre("9 2 3 5 7", "10 2 -3 5 7"));
        }
    }
    expectRefusal(regressOn(csv + "\r\n1,9,one,", "--group site --ignore remark", 3), 1,
                  "rank 2: line 26, column");
}

TEST(RegressOnRanks, NamesTheRankAndTheLineOfTheFirstFault) {
    std::string csv = "y,x\n";
    for (int line = 2; line <= 300; ++line) csv += line == 150 || line == 290 ? "1,?\n" : row(1, line % 10);
    expectRefusal(regressOn(csv, "", 3), 1, R"(.csv: rank 1: line 150, column "x": "?" is not a number)");
    expectRefusal(regress("no-such-file.csv", 2), 1, "rank 0: No such file");
    expectRefusal(regress("/dev/null", 2), 1, "no regular file");
    expectRefusal(regressOn("y,x\n1,2\n3,2\n4,2\n", "", 2), 1, R"(.csv: column "x" is constant)");
}
#endif

TEST(Regress, FailsWhenItsOutputIsLost) {
    expectRefusal(regressOn("3,1\n7,3\n", ">/dev/full"), 1, "cannot write the output: No space left");
    expectRefusal(regress("--help >/dev/full"), 1, "cannot write the output");
}

TEST(Regress, ExplainsItsOptions) {
    const Outcome help = regress("--help");
    EXPECT_EQ(help.status, 0);
    EXPECT_THAT(help.text, HasSubstr("--group COLUMN"));
    for (const char* degree : {"0", "-1", "2.5", "two", "31", "99999999999", "''"}) {
        expectRefusal(regress(std::string("--degree ") + degree), 2, "not a whole number from 1 to 30");
    }
    expectRefusal(regress("--chunk 0"), 2, "--chunk is \"0\", not a whole number");
    expectRefusal(regress("--degree"), 2, "--degree");
    expectRefusal(regress("--frobnicate"), 2, "--frobnicate");
    expectRefusal(regress("a.csv b.csv"), 2, "give one file");
}

}  // namespace
