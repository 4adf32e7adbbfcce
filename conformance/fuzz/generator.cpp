// Programs are well defined by construction. a, b and c differ between items, and u and w are the same in a group. A
// barrier stands only where all items are together, and each use of shared memory ends with one.
#include "exec/engine/schedule.hpp"
#include "fuzz/program.hpp"

#include <fmt/format.h>

#include <array>

namespace ki::conformance {
namespace {

/// What holds where a statement goes.
struct Context {
    unsigned depth = 0;
    bool is_together = true;
    bool may_break = false; ///< In a loop that the items which are here may leave or continue.
    std::vector<std::string> uniforms{"u", "w", "n", "g"};
    std::vector<std::string> varyings{"a", "b", "c", "l"};
};

class Generator {
public:
    Generator(std::uint64_t seed, const Dialect& dialect) : m_random(seed), m_dialect(dialect) {}

    Program program() {
        const std::array<std::pair<Sizes, Sizes>, 8> shapes{{{{1}, {2}},
                                                             {{2}, {4}},
                                                             {{3}, {7}},
                                                             {{2}, {16}},
                                                             {{2}, {33}},
                                                             {{1}, {64}},
                                                             {{2, 1}, {4, 3}},
                                                             {{1, 2, 1}, {2, 3, 2}}}};
        const auto& [groups, group_size] = shapes.at(below(shapes.size()));
        return {groups, group_size, block({}, 3 + below(4))};
    }

private:
    static constexpr unsigned max_depth = 3;

    std::size_t below(std::size_t end) { return m_random.below(end); }
    std::string one_of(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }

    std::string number(const Context& context, bool is_uniform, unsigned depth = 2) {
        if (depth == 0 || below(4) == 0) {
            if (below(4) == 0) return fmt::format("{}u", below(9));
            return one_of(is_uniform || below(4) == 0 ? context.uniforms : context.varyings);
        }
        const std::string left = number(context, is_uniform, depth - 1);
        if (below(4) == 0) {
            const std::string operation = one_of({">>", "%", "/", "*"});
            return fmt::format("({} {} {}u)", left, operation, 2 + below(6));
        }
        const std::string operation = one_of({"+", "+", "-", "^", "*", "&", "|"});
        return fmt::format("({} {} {})", left, operation, number(context, is_uniform, depth - 1));
    }

    std::string truth(const Context& context, bool is_uniform) {
        const std::string value = number(context, is_uniform, 1);
        const std::size_t form = below(6);
        if (form == 0 && !is_uniform) return one_of({"l == 0", "l < L / 2", "l == L - 1", "l != 0"});
        if (form == 1) {
            const std::string operation = one_of({"&&", "||"});
            return fmt::format("({} & 1u) {} ({} & 2u)", value, operation, number(context, is_uniform, 1));
        }
        return fmt::format("{} % {}u {} 0", value, 2 + (form % 3), form < 4 ? "!=" : "==");
    }

    Block block(const Context& context, std::size_t count) {
        Block statements;
        while (count-- > 0) {
            if (context.is_together && below(4) != 0) add_together(statements, context);
            else statements.push_back(apart(context));
        }
        return statements;
    }

    Block inner(Context context) {
        ++context.depth;
        return block(context, 1 + below(3));
    }

    static Context diverged(Context context) {
        // The others would go on to the loop's barriers alone.
        context.may_break &= !context.is_together;
        context.is_together = false;
        return context;
    }

    /// It runs up to 3 times.
    Statement loop(Context context, bool is_uniform) {
        const std::string counter = fmt::format("k{}", m_names++);
        const std::string trips = number(context, is_uniform, 1);
        (is_uniform ? context.uniforms : context.varyings).push_back(counter);
        context.may_break = true;
        constexpr std::array forms{"for (u32 {0} = 0; {0} < @ % 4u; {0}++) {{\n$\n}}",
                                   "for (u32 {0} = @ % 4u; {0} > 0; {0}--) {{\n$\n}}",
                                   "{{\nu32 {0} = 0;\ndo {{\n$\n}} while (++{0} < @ % 4u);\n}}",
                                   "for (u32 {0} = 0;; {0}++) {{\n    if ({0} >= @ % 4u) break;\n$\n}}"};
        return {fmt::format(fmt::runtime(forms.at(below(forms.size()))), counter),
                {trips},
                {inner(context)},
                Construct::Loop};
    }

    Statement branch(const Context& context, const Context& inside, bool is_uniform) {
        const std::size_t form = below(5);
        if (form < 2) return {"if (@) {\n$\n}", {truth(context, is_uniform)}, {inner(inside)}, Construct::If};
        if (form < 4)
            return {"if (@) {\n$\n} else {\n$\n}",
                    {truth(context, is_uniform)},
                    {inner(inside), inner(inside)},
                    Construct::If};
        return {"switch (@ % 3u) {\ncase 0:\n$\n    ;\ncase 1:\n$\n    break;\ndefault:\n$\n    ;\n}",
                {number(context, is_uniform, 1)},
                {inner(inside), inner(inside), inner(inside)},
                Construct::Switch};
    }

    Statement apart(const Context& context) {
        const std::size_t form = below(context.depth < max_depth ? 10 : 6);
        const std::string target = one_of({"a", "b", "c"});
        if (form == 0)
            return {
                "own[@ % 4u] += @;", {number(context, false, 1), number(context, false)}, {}, Construct::PrivateArray};
        if (form == 1) return {target + " += own[@ % 4u];", {number(context, false, 1)}, {}, Construct::PrivateArray};
        if (form == 2 && context.may_break && !context.is_together)
            return {"if (@) " + one_of({"break;", "continue;"}), {truth(context, false)}, {}, Construct::Break};
        if (form < 6) return {fmt::format("{0} = {0} * 3u + @;", target), {number(context, false)}};
        return form < 8 ? branch(context, diverged(context), false) : loop(diverged(context), false);
    }

    void add_sharing(Block& statements, const Context& context) {
        const auto add = [&](const std::string& text, std::vector<std::string> expressions = {},
                             Construct construct = Construct::Plain) {
            statements.push_back({text, std::move(expressions), {}, construct});
        };
        const std::string target = one_of({"a", "b", "c"});
        const std::size_t form = below(7);
        if (form == 0) {
            add(target + " += pass_on(tile, @ % L, l, @);", {number(context, false, 1), number(context, false)},
                Construct::Call);
            return;
        }
        const std::string array = form < 4 ? "tile" : "slots";
        if (form < 5) add(array + "[l] = @;", {number(context, false)});
        else add("if (l == @ % L) agreed[0] = @;", {number(context, true, 1), number(context, false)});
        add("BARRIER();");
        if (form == 6) {
            add("if (@) ATOMIC_ADD(agreed, @);", {truth(context, false), number(context, false, 1)}, Construct::Atomic);
            add("BARRIER();");
        }
        if (below(3) == 0) statements.push_back(apart(diverged(context)));
        if (form < 5) add(fmt::format("{} += {}[@ % L];", target, array), {number(context, false, 1)});
        else add(one_of({"u", "w"}) + " = agreed[0];");
        add("BARRIER();");
    }

    /// Items go round it for different numbers of times, and meet only in the rounds that all share.
    Statement ragged_loop(Context context) {
        const std::string counter = fmt::format("k{}", m_names++);
        const std::string shared = one_of({"1u", "2u", "n"});
        const std::string extra = number(context, false, 1);
        context.may_break = false;
        context.uniforms.push_back(counter);
        Block together = inner(context);
        context.uniforms.pop_back();
        context.varyings.push_back(counter);
        return {fmt::format("for (u32 {0} = 0; {0} < {1} + @ % 3u; {0}++) {{\n    if ({0} < {1}) {{\n$\n    }}\n$\n}}",
                            counter, shared),
                {extra},
                {std::move(together), inner(diverged(context))},
                Construct::RaggedLoop};
    }

    void add_together(Block& statements, const Context& context) {
        const std::size_t form = below(context.depth < max_depth ? 20 : 9);
        if (form < 5) add_sharing(statements, context);
        else if (form == 5) statements.push_back({"BARRIER();"});
        else if (form == 6 || (form < 9 && !context.may_break))
            statements.push_back({one_of({"u", "w"}) + " += @;", {number(context, true)}});
        else if (form < 9)
            statements.push_back(
                {"if (@) " + one_of({"break;", "continue;"}), {truth(context, true)}, {}, Construct::Break});
        else if (form < 13) statements.push_back(branch(context, context, true));
        else if (form < 17 || (form == 17 && !m_dialect.has_ragged_loops)) statements.push_back(loop(context, true));
        else if (form == 17) statements.push_back(ragged_loop(context));
        else if (form == 18)
            statements.push_back(
                {"if (@) {\n    out[g * L + l] = a;\n    return;\n}", {truth(context, true)}, {}, Construct::Return});
        else
            statements.push_back({fmt::format("if (@) goto past{0};\n{{\n$\n}}\npast{0}:;", m_names++),
                                  {truth(context, true)},
                                  {inner(context)},
                                  Construct::Goto});
    }

    engine::Random m_random;
    const Dialect& m_dialect;
    unsigned m_names = 0;
};

} // namespace

Program generate_program(std::uint64_t seed, const Dialect& dialect) { return Generator(seed, dialect).program(); }

} // namespace ki::conformance
