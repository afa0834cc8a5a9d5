// The CSV reader of examples/regress.
#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>

#include "examples/whole_table.hpp"
#include "fuzz/readers.hpp"

namespace kiln::fuzz {
namespace {

using Table = WholeTable;

template <class Call>
bool succeeds(const Call& call) {
    try {
        call();
        return true;
    } catch (const regress::InputError& error) {
        const std::string_view message = error.what();
        require(!message.empty() && regress::printable(message) == message, "an error prints on one line");
        return false;
    }
}

std::string inQuotes(std::string_view cell) {
    std::string text = "\"";
    for (const char character : cell) text.append(character == '"' ? 2 : 1, character);
    return text + '"';
}

void checkCells(const Table& table, std::size_t inputSize) {
    const std::size_t width = table.names().size();
    require(table.rows() > 0 && width > 1, "a table has a row and two columns");

    std::string text;
    std::size_t bytes = 0;
    for (std::size_t column = 0; column < width; ++column) text += column == 0 ? "name" : ",name";
    for (std::size_t i = 0; i < table.rows() * width; ++i) {
        const std::string_view cell = table.cell(i / width, i % width);
        text += (i % width == 0 ? '\n' : ',') + inQuotes(cell);
        bytes += cell.size() + 1;
    }
    require(bytes <= inputSize + 1, "the cells are no more than the file holds");

    const Table again(text);
    require(again.rows() == table.rows() && again.names().size() == width, "a table keeps its shape");
    for (std::size_t i = 0; i < table.rows() * width; ++i) {
        require(again.cell(i / width, i % width) == table.cell(i / width, i % width),
                "a cell that is written out reads back the same");
    }
}

/// By the C library. NaN unless the text is one decimal number in a double's range.
double valueOf(std::string_view cell, char decimalMark) {
    if (cell.empty() || cell.find_first_not_of(std::string("0123456789+-eE") + decimalMark) != cell.npos)
        return NAN;
    std::string text(cell);
    std::replace(text.begin(), text.end(), decimalMark, '.');
    char* end = nullptr;
    errno = 0;
    const double value = std::strtod(text.c_str(), &end);
    return *end != '\0' || (errno == ERANGE && (value == 0 || std::isinf(value))) ? NAN : value;
}

void checkColumn(const Table& table, std::size_t column, char decimalMark) {
    const std::vector<std::string>& names = table.names();
    std::size_t found = 0;
    if (succeeds([&] { found = table.find(names[column]); })) {
        require(names.at(found) == names[column] || std::to_string(found + 1) == names[column],
                "a column is found by its name or number");
    } else {
        require(std::count(names.begin(), names.end(), names[column]) > 1, "a unique name is found");
    }

    std::vector<double> expected(table.rows());
    for (std::size_t row = 0; row < table.rows(); ++row)
        expected[row] = valueOf(table.cell(row, column), decimalMark);
    std::vector<double> numbers;
    if (succeeds([&] { numbers = table.numbers({column}); })) {
        require(numbers == expected, "numbers have the values that strtod gives");
    } else {
        require(std::any_of(expected.begin(), expected.end(), [](double x) { return std::isnan(x); }),
                "a column of numbers is not refused");
    }
}

bool read(std::string_view input) {
    bool accepted = false;
    for (const char decimalMark : {'.', ','}) {
        std::optional<Table> table;
        if (!succeeds([&] { table.emplace(std::string(input), decimalMark); })) continue;
        checkCells(*table, input.size());
        require(cellsOf(std::string(input), 1 + input.size() % 16, decimalMark) ==
                    cellsOf(std::string(input), input.size() + 1, decimalMark),
                "the size of a block changes no cell");
        // Finding each of many columns would take quadratic time.
        for (std::size_t column = 0; column < std::min<std::size_t>(table->names().size(), 8); ++column)
            checkColumn(*table, column, decimalMark);
        accepted = true;
    }
    return accepted;
}

std::vector<std::string> seeds() {
    return {
        "y,x\n1,2\n-3.5,+4e-2\n",
        "1\t2\t.5\r4\t5e308\t6e-320",
        "\xEF\xBB\xBFsep=;\r\nprice;Area;area;;\r\n1,5;2;NA;;\r\n;;;;\r\n3,25;4;inf;;\r\n",
        "# a comment\n\"a \"\"b\"\"\", \"two\r\nlines\" ,\tgroup\n 1 ,\"2\",\"x,y\"\n\n3,1 kg,\n",
    };
}

}  // namespace

const Reader csv{"csv", seeds, read};

}  // namespace kiln::fuzz
