#include "plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace ki::bench {
namespace {

constexpr double left = 130;
constexpr double width = 560;
constexpr double top = 44;
constexpr double row_height = 22;
/// Told apart with any kind of colour vision.
constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7"};

std::string label(double x, double y, const char* anchor, const std::string& text) {
    std::string escaped;
    for (const char letter : text)
        escaped += letter == '<' || letter == '>' || letter == '&' ? fmt::format("&#{};", int{letter})
                                                                   : std::string(1, letter);
    return fmt::format("<text x='{:.0f}' y='{:.0f}' text-anchor='{}'>{}</text>\n", x, y + 4, anchor, escaped);
}

std::string dot(double x, double y, std::size_t series) {
    return fmt::format("<circle cx='{:.0f}' cy='{:.0f}' r='5' fill='{}'/>\n", x, y,
                       colours.at(series % colours.size()));
}

std::string line(double x1, double y1, double x2, double y2, const char* colour) {
    return fmt::format("<path d='M{:.0f} {:.0f}L{:.0f} {:.0f}' stroke='{}'/>\n", x1, y1, x2, y2, colour);
}

} // namespace

std::string plot_as_svg(const Table& table) {
    std::vector<std::size_t> peers;
    int low = -1;
    int high = 1;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        if (!table.columns[column].is_peer) continue;
        peers.push_back(column);
        for (const auto& cells : table.cells) {
            low = std::min(low, static_cast<int>(std::floor(std::log2(cells[column].value_or(1)))));
            high = std::max(high, static_cast<int>(std::ceil(std::log2(cells[column].value_or(1)))));
        }
    }
    const auto x_of = [&](double ratio) { return left + (width * (std::log2(ratio) - low) / (high - low)); };
    const auto y_of = [](std::size_t row) { return top + (row_height * static_cast<double>(row)); };
    const std::size_t rows = table.rows.size();
    const double bottom = y_of(rows + 1);

    std::string svg =
        fmt::format("<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='sans-serif' "
                    "font-size='13' fill='#222'>\n<rect width='100%' height='100%' fill='#fff'/>\n",
                    left + width + 30, bottom + 48);
    for (int power = low; power <= high; ++power) {
        const double x = x_of(std::exp2(power));
        svg += line(x, top - 12, x, bottom - 6, power == 0 ? "#222" : "#ddd");
        svg += label(x, bottom + 6, "middle", fmt::format("{}x", std::exp2(power)));
    }
    svg += label(left + (width / 2), bottom + 30, "middle", "Time over that of ki-emu: right of 1x, ki-emu is faster");
    for (std::size_t row = 0; row <= rows; ++row) {
        svg += label(left - 14, y_of(row), "end", row < rows ? table.rows[row].title : "geometric mean");
        svg += line(left, y_of(row), left + width, y_of(row), row < rows ? "#eee" : "#999");
        for (std::size_t series = 0; series < peers.size(); ++series)
            if (const auto ratio = row < rows ? table.cells[row][peers[series]] : table.mean(peers[series]))
                svg += dot(x_of(*ratio), y_of(row), series);
    }
    for (std::size_t series = 0; series < peers.size(); ++series) {
        const double x = left + (130 * static_cast<double>(series));
        svg += dot(x, 16, series) + label(x + 10, 16, "start", table.columns[peers[series]].name);
    }
    return svg + "</svg>\n";
}

} // namespace ki::bench
