// Kernels in which each item changes its x, and at each MIX takes in its neighbour's between two barriers.
#pragma once

#include "suite/language.hpp"
#include "suite/run.hpp"

namespace ki::conformance {

/// The x of each item of a group.
struct Xs {
    Number g;
    std::vector<Number> xs;

    void mix(Number times = 1) {
        for (; times > 0; --times) {
            const std::vector<Number> before = xs;
            each([&](Number& x, Number l) { x = (3 * x) + before[(l + 1) % xs.size()]; });
        }
    }

    void each(const std::function<void(Number& x, Number l)>& change) {
        for (Number l = 0; l < xs.size(); ++l) change(xs[l], l);
    }

    void add(Number amount) {
        each([=](Number& x, Number) { x += amount; });
    }
};

class MixingKernels {
public:
    MixingKernels(Kernels& kernels, const char* clause) : m_kernels(kernels), m_clause(clause) {}

    CaseKernel& add(const char* name, const std::string& body, void (*reference)(Xs&),
                    const std::string& functions = "") {
        const auto judge = [reference](Run& run) {
            run.launch();
            Xs group;
            run.expect_each([&](const Item& it) {
                if (it.l > 0) return Values{group.xs[it.l]};
                group = {it.g, std::vector<Number>(it.items)};
                group.each([&](Number& x, Number l) { x = static_cast<Number>(it.in(l)); });
                reference(group);
                return Values{group.xs[0]};
            });
        };
        const std::string mix =
            "        #define MIX(tile) tile[l] = x; BARRIER(); x = 3 * x + tile[(l + 1) % L]; BARRIER()";
        m_kernels.push_back({.name = m_clause + name,
                             .body = "        u32 x = in[i];" + body + "\n        out[i] = x;",
                             .judge = judge,
                             .functions = (mentions(body + functions, "MIX") ? mix : "") + functions});
        return m_kernels.back();
    }

private:
    Kernels& m_kernels;
    std::string m_clause;
};

} // namespace ki::conformance
