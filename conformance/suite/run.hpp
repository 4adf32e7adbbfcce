// One case on one back end: its buffers, its launches, and what was wrong.
#pragma once

#include "suite/kernel.hpp"
#include "suite/reproducer.hpp"
#include "suite/stress.hpp"

namespace ki::conformance {

using Number = std::uint32_t;
using Coordinates = std::array<Number, 3>;

/// A work-item, for the host code that says what it should compute.
struct Item {
    const Run& run;
    Number l;
    Number g;
    Number i;
    Number items; ///< Of a group: L.

    /// The input of an item of its group, counted round.
    Real in(std::uint64_t item) const;
    Real own() const { return in(l); }
    Coordinates local_id() const;
    Coordinates group_id() const;
    Coordinates global_id() const;
};

class Run {
public:
    /// What `out` holds where nothing has written.
    static constexpr int untouched = 90;

    /// The back end has the kernel.
    Run(Backend& backend, const CaseKernel& kernel, Type type, const CaseSizes& shape, std::uint64_t max_group_size,
        const Stress& stress);

    /// Makes new buffers for another shape.
    void reshape(const CaseSizes& shape);
    Item item(Number i) const { return {*this, i % group_items, i / group_items, i, group_items}; }
    Number items() const { return groups * group_items; }
    Coordinates group_size() const;
    Coordinates group_counts() const;

    /// Adds an argument.
    void pass(Type value_type, Real number);
    /// Uploads the buffers, launches `times` times, and reads them back.
    void launch(unsigned times = 1);
    /// Launches what `request` now says, which must be an error that changes nothing.
    void expect_refusal();

    void expect(const Array& array, std::size_t index, Value expected);
    /// Of all of `out`.
    void expect_each(const std::function<Values(const Item&)>& expected);
    void fail(std::string problem);
    /// Empty if nothing was wrong.
    std::string problems() const;

    const Type type;
    const Device device;
    const std::uint64_t max_group_size;
    const Stress stress;
    Launch request;
    Number groups = 0;
    Number group_items = 0;
    Array out;
    Array in;
    Array cells;
    Array notes; ///< Eight for each item.
    std::string output;
    std::vector<Outcome> outcomes;
    std::optional<Reproducer> last_launch;

private:
    std::array<Array*, 4> buffers() { return {&out, &in, &cells, &notes}; }
    void upload();
    void download();

    Backend& m_backend;
    const CaseKernel& m_kernel;
    Sizes m_group_counts;
    std::vector<std::string> m_problems;
    std::size_t m_count = 0;
};

/// A judge that launches, and compares each item's elements of `out` with what `expected` returns: a Value, or Values.
template <class Expected> std::function<void(Run&)> each(Expected expected) {
    return [expected](Run& run) {
        run.launch();
        run.expect_each([&](const Item& item) { return Values{expected(item)}; });
    };
}

} // namespace ki::conformance
