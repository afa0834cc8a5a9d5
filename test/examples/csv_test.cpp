// The example's CSV reader: a file reads like a clean one, or is refused with the line and the cause.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "whole_table.hpp"

namespace {

using regress::InputError;
using Table = WholeTable;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Csv, ReadsEverySpellingOfOneTableAlike) {
    for (const char* text : {
             "y,x\n1.5,-2\n3,400\n",
             "y,x\n1.5,-2\n3,400",
             "\xEF\xBB\xBFy,x\r\n1.5,-2\r\n3,400\r\n",
             "y,x\r1.5,-2\r3,400\r",
             "\n\ny,x\n\n1.5,-2\n  \n3,400\n,\n\n",
             "\"y\",\"x\"\n\"1.5\",\"-2\"\n \"3\" , \" 400\"\n",
             " y , x \n 1.5 , -2\n3,  400\n",
             "\ty,\tx\n\t1.5,\t-2\n\t3,\t400\n",
             "y;x\n1.5;-2\n3;400\n",
             "y\tx\n1.5\t-2\n3\t400\n",
             "sep=;\ny;x\n1.5;-2\n3;400\n",
             "y,x,,\n1.5,-2,,\n3,400\n",
             "# A note; with \"quotes\n#\ny,x\n1.5,-2\n# 7,7\n3,400\n",
             "y,x\n+15e-1,-2.\n3.0E+00,0400\n",
         }) {
        SCOPED_TRACE(text);
        const Table table(text);
        EXPECT_THAT(table.names(), ElementsAre("y", "x"));
        EXPECT_THAT(table.numbers({0, 1}), ElementsAre(1.5, 3, -2, 400));
        for (std::size_t block = 1; block < 40; ++block)
            EXPECT_EQ(cellsOf(text, block), cellsOf(text, 100)) << block;
    }
}

TEST(Csv, KeepsTheFirstRowWhenThereIsNoHeader) {
    const Table table(
        "\xEF\xBB\xBF"
        "1,2,north\n3,4,south\n");
    EXPECT_THAT(table.names(), ElementsAre("column1", "column2", "column3"));
    EXPECT_THAT(table.numbers({1, 0}), ElementsAre(2, 4, 1, 3));
}

TEST(Csv, TakesNumbersAsNamesAfterAFirstName) {
    const Table table("price,2019,2020\n1,2,3\n");
    EXPECT_THAT(table.names(), ElementsAre("price", "2019", "2020"));
    EXPECT_THAT(table.numbers({0, 1, 2}), ElementsAre(1, 2, 3));
}

TEST(Csv, DoesNotTakeABadlyWrittenNumberForAColumnOfText) {
    EXPECT_THAT(
        [] {
            Table("y,x\n\"1,000\",2\n").numbers({0, 1});
        },
        ThrowsMessage<InputError>(testing::EndsWith("if the comma is the decimal mark")));
}

TEST(Csv, UnescapesQuotedFields) {
    const Table table(
        "y,\"a;b\"\n1,\"Portland, OR\"\n2,\"\"\"A\"\" and\r\n\"\"B\"\"\"\n3,5\" disk\n4,\"\"\n");
    EXPECT_EQ(table.names()[1], "a;b");
    ASSERT_EQ(table.rows(), 4U);
    EXPECT_EQ(table.cell(0, 1), "Portland, OR");
    EXPECT_EQ(table.cell(1, 1), "\"A\" and\n\"B\"");
    EXPECT_EQ(table.cell(2, 1), "5\" disk");
    EXPECT_EQ(table.cell(3, 1), "");
}

TEST(Csv, ReadsDecimalCommasOnlyWhenTold) {
    const char* text = "y;x\n1,234;-0,5\n";
    EXPECT_THAT(Table(text, ',').numbers({0, 1}), ElementsAre(1.234, -0.5));
    EXPECT_THAT([&] { Table(text).numbers({0}); }, ThrowsMessage<InputError>(HasSubstr("--decimal-comma")));
    EXPECT_THAT([] { Table("y;x\n1.234;5\n", ',').numbers({0}); },
                ThrowsMessage<InputError>(HasSubstr(R"(line 2, column "y": "1.234" is not a number)")));
}

TEST(Csv, NamesTheLineValueAndCauseOfAFault) {
    const std::pair<std::string, const char*> cases[] = {
        {"", "the file is empty"},
        {"\n,,\n", "the file is empty"},
        {"y,x\n", "line 1: no rows follow the header"},
        {std::string("\xFF\xFEy\0,\0x\0", 8), "save the file as CSV in UTF-8"},
        {std::string("y,x\n1,2\0\n", 9), "line 2 holds a NUL byte"},
        {"Sales,,\n\ny,x\n1,2\n", R"(line 1: "Sales" is one field)"},
        {"y x\n1 2\n", "separated by commas, semicolons or tabs"},
        {"1O.5,2\n3,4\n", "line 1 is neither a header nor a row of data"},
        {"y,x (a;b)\n1,2\n", "but line 1 has 2, separated by semicolons; quote a field"},
        {"n/a,2\n3,4\n", "line 1 is neither a header nor a row of data"},
        {"(1);(2)\n3;4\n", R"m(line 1, column "column1": "(1)" is not a number)m"},
        {"y,x\n1,2\n3\n", R"(line 3: the row that begins "3" has 1 field, but line 1 has 2)"},
        {"y,x\n1,234.5,2\n", "line 2: the row that begins \"1\" has 3 fields"},
        {"y,x\r\n\r\n1,2\r\n3,\r\n", R"(line 4, column "x": the value is missing)"},
        {"y,x\n1,2\n#N/A,4\n", R"(line 3, column "y": "#N/A" is not a number)"},
        {"y,x\n1,2\n3,4 kg\n", R"(line 3, column "x": "4 kg" is not a number)"},
        {"y,x\n1,0x10\n", R"("0x10" is not a number)"},
        {"y,x\n1,+-2\n", R"("+-2" is not a number)"},
        {"y,x\n1,\"1,234.5\"\n", R"("1,234.5" is not a number)"},
        {"y,x\n1,NaN\n", R"("NaN" is not finite)"},
        {"y,x\n1,1e999\n", R"("1e999" is not finite, or is beyond the range)"},
        {"y,x\n1,Oslo\n", "name a column of text with --group or --ignore"},
        {"city,x\nOslo,1\n", "the first column is the one that is fitted"},
        {"y,x\n1,\x1b[0m\n", R"("\x1b[0m" is not a number)"},
        {"y,x\n1,\"2\n3,4\n", "line 2: a quote is opened and never closed"},
        {"y,x\n1,\"2\"3\n", "line 2: text follows the closing quote"},
        {"y,x,\"two\nlines\"\n1,2,a\n3,?,b\n", R"(line 4, column "x")"},
    };
    for (const auto& fault : cases) {
        SCOPED_TRACE(fault.first);
        const auto read = [&] { Table(fault.first).numbers({0, 1}); };
        EXPECT_THAT(read, ThrowsMessage<InputError>(HasSubstr(fault.second)));
    }
}

TEST(Csv, ReadsQuotedLinesAndCountsLinesAcrossBlocks) {
    const std::string text = "y,\"a\r\nb\"\r\n1,\"2,3\r\n\r\n4,\"\"5\"\"\"\r\n# \"\r\n6,7\r\n";
    for (std::size_t block = 1; block < 60; ++block) {
        SCOPED_TRACE(block);
        EXPECT_THAT(cellsOf(text, block), ElementsAre("1", "2,3\n\n4,\"5\"", "6", "7"));
        EXPECT_THAT([&] { cellsOf(text + "8\r\n", block); },
                    ThrowsMessage<InputError>(HasSubstr("line 8: the row")));
        EXPECT_THAT([&] { cellsOf(text + "8,\"\n9,9\n", block); },
                    ThrowsMessage<InputError>(HasSubstr("line 8: a quote is opened")));
    }
}

TEST(Csv, RefusesARowOfMoreThan64MiB) {
    EXPECT_THAT([] { cellsOf("y,x\n1,2\n3,\"" + std::string(65 << 20, 'a'), 1 << 22); },
                ThrowsMessage<InputError>(HasSubstr("line 3: the row is longer than 64 MiB, or a quote")));
}

TEST(Csv, FindsAColumnByNameOrNumber) {
    const Table table("y,x,X,City,t,t\n1,2,3,4,5,6\n");
    EXPECT_EQ(table.find("x"), 1U);
    EXPECT_EQ(table.find("X"), 2U);
    EXPECT_EQ(table.find("city"), 3U);
    EXPECT_EQ(table.find("6"), 5U);
    EXPECT_THAT([&] { table.find("t"); }, ThrowsMessage<InputError>(HasSubstr("several columns")));
    for (const char* unknown : {"0", "7", "town", ""}) {
        EXPECT_THAT([&] { table.find(unknown); }, ThrowsMessage<InputError>(HasSubstr(R"(are "y", "x")")));
    }
}

}  // namespace
