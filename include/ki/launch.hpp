// How to launch a kernel, and what comes of it.
#pragma once

#include "ki/detail/builtins.hpp"

#include <algorithm>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace ki {

/// One size per dimension, the fastest first: `64` or `{16, 16}`. Integers of any type will do.
struct sizes {
    struct size {
        template <class T>
            requires std::is_integral_v<T>
        size(T count) : value(static_cast<std::size_t>(count)) {
            if constexpr (std::is_signed_v<T>)
                if (count < 0) throw std::invalid_argument("the size " + std::to_string(count) + " is negative");
        }
        std::size_t value;
    };

    sizes() = default;
    template <class T>
        requires std::is_integral_v<T>
    sizes(T count) : values{size(count).value} {}
    sizes(std::initializer_list<size> counts) {
        for (const size count : counts) values.push_back(count.value);
    }
    template <class Range>
        requires requires(const Range& range) { *range.begin(); }
    sizes(const Range& counts) {
        for (const auto count : counts) values.push_back(size(count).value);
    }

    std::vector<std::size_t> values;
};

/// A number of groups, and their size, in up to three dimensions. Sizes that are left out are 1.
struct grid {
    sizes groups = {};
    sizes group_size = {};
};

/// What the items beyond a problem do: nothing, while counting as present at every barrier; leave at once, so that a
/// barrier diverges; or run the kernel.
enum class padding : std::uint8_t { masked, exit, run };

/// A problem of any rank, padded to whole groups. The group size is chosen if it is left out.
struct ndrange {
    sizes size = {};
    sizes group_size = {};
    ki::padding padding = padding::masked;
};

struct location {
    std::string file;
    unsigned line = 0;
    unsigned column = 0;
    std::string label;
};

struct finding {
    std::string kind; ///< Such as "barrier-divergence".
    std::string message;
    std::uint64_t count = 0;
    std::vector<location> locations; ///< The first is the place of the fault.
    std::string report; ///< All of it, as ki-emu prints it.
};

struct result {
    std::vector<finding> findings;
    std::string output; ///< What the kernel printed.
    std::string profile = {}; ///< The work of each source line as a table, if the back end asks for that.

    bool is_clean() const { return findings.empty(); }
    bool has(std::string_view kind) const {
        return std::any_of(findings.begin(), findings.end(), [&](const finding& found) { return found.kind == kind; });
    }
    std::string report() const {
        std::string text;
        for (const finding& found : findings) text += found.report;
        return text;
    }
};

/// A launch had findings. what() is their report.
class KI_API findings_error : public std::runtime_error {
public:
    explicit findings_error(ki::result outcome) : std::runtime_error(outcome.report()), m_result(std::move(outcome)) {}
    const ki::result& result() const { return m_result; }

private:
    ki::result m_result;
};

/// Source did not compile, or needs something that ki-emu lacks. what() has the compiler's messages.
class KI_API compile_error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

} // namespace ki
