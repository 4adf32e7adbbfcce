#include "generator.hpp"

#include <fmt/format.h>

#include <random>
#include <vector>

namespace ki::test {
namespace {

class Generator {
public:
    explicit Generator(std::uint32_t seed) : m_random(seed), m_is_careless(below(3) == 0), m_has_gotos(below(2) == 0) {}

    GeneratedKernel run(const std::string& name) {
        std::string body = statements(0, true, 6);
        while (m_labels_placed < label_count) body += label();
        const std::string source =
            fmt::format(R"(kernel void {}(global uint *out, global const uint *in, global uint *sums, uint n) {{
    local uint tile[1024];
    const uint lid = get_local_linear_id(), size = get_local_size(0) * get_local_size(1) * get_local_size(2);
    const uint x = get_local_id(0), y = get_local_id(1), gid = get_global_linear_id(), group = get_group_id(0);
    uint a = lid, b = in[gid % 256], c = 3, u = n, fuel = 12, i0 = 0, i1 = 0, i2 = 0, i3 = 0;
    ulong w = gid;
    float f = x;
    uint list[6] = {{1, 2, 3}};
    ushort4 v = (ushort4)(x, y, 7, b);
    global uint *mine = out + 4 * gid;
{}    mine[3] = a ^ b * 3 ^ c * 5 ^ u * 7 ^ (uint)(w >> 7) ^ convert_uint_sat(f) ^ list[a % 6] ^ as_uint2(v).x;
}}
)",
                        name, body);
        const std::string shape =
            pick({"--groups 3 --group-size 8", "--groups 2 --group-size 37", "--groups 2 --group-size 256",
                  "--global-size 200 --group-size 96", "--groups 2,2 --group-size 8,4",
                  "--global-size 20,11 --group-size 16,5", "--global-size 7,4,5 --group-size 4,3,4",
                  "--groups 5 --group-size 1", "--ndrange 21,5 --group-size 8,4 --sub-group-size 4",
                  "--ndrange 100 --group-size 70 --sub-group-size 64", "--groups 1,2 --group-size 1,20"});
        // Scripts are played from 16 groups on.
        const std::string many = pick({"--groups 24 --group-size 8", "--groups 17 --group-size 29",
                                       "--groups 8,2 --group-size 16,2", "--global-size 330 --group-size 16",
                                       "--groups 4,2,2 --group-size 2,3,2", "--ndrange 500 --group-size 24"});
        return {source, name,
                fmt::format("--kernel {} {} --arg out=zeros:2048 --arg in=random:256 --arg sums=zeros:8 --arg n={} "
                            "--print out --print sums",
                            name, below(2) == 0 ? shape : many, 1 + below(5))};
    }

private:
    static constexpr unsigned label_count = 3;
    static constexpr unsigned max_depth = 4;

    unsigned below(unsigned limit) { return static_cast<unsigned>(m_random() % limit); }
    std::string pick(const std::vector<const char*>& choices) {
        return choices[below(static_cast<unsigned>(choices.size()))];
    }

    /// Replaces each $ in a pattern with an expression.
    std::string expand(const std::string& pattern, unsigned depth, bool is_uniform) {
        std::string text;
        for (const char character : pattern)
            text += character == '$' ? expression(depth, is_uniform) : std::string(1, character);
        return text;
    }

    /// A uint. The variable `u` is only assigned where all items agree.
    std::string expression(unsigned depth, bool is_uniform) {
        if (depth == 0 || below(5) == 0) {
            if (is_uniform || below(3) == 0)
                return pick({"u", "n", "group", "size", "0u", "1u", "2u", "3u", "5u", "16u", "255u", "0x7ffffffcu",
                             "0xfffffffdu"});
            return pick({"a", "b", "c", "lid", "lid", "x", "y", "gid", "(uint)w", "i0", "i1", "(uint)v.y"});
        }
        if (!is_uniform && below(4) == 0)
            return expand(
                pick({"in[$ % 256]", "in[(lid + $) & 255]", "list[$ % 6]", "mine[$ % 3]", "convert_uint_sat(f)",
                      "digits($)", "(uint)((global const uchar *)in)[$ % 1024]", "(uint)(((long)(int)$ * 5) >> 30)",
                      "(uint)(((ulong)$ + $) >> 1)", "vload2($ % 128, in).y", "table[$ % 2][$ % 3]"}),
                depth - 1, false);
        return expand(pick({"($ + $)",
                            "($ + $)",
                            "($ - $)",
                            "($ * $)",
                            "($ & $)",
                            "($ | $)",
                            "($ ^ $)",
                            "($ << $)",
                            "($ >> $)",
                            "(uint)((int)$ >> $)",
                            "($ / ($ % 64 + 1))",
                            "($ % ($ % 64 + 1))",
                            "(uint)((int)$ / (int)($ % 64 + 1))",
                            "($ / 8)",
                            "($ % 16)",
                            "min($, $)",
                            "(uint)max((int)$, (int)$)",
                            "($ < $ ? $ : $)",
                            "(uint)(char)$",
                            "(uint)($ == $)",
                            "(uint)((int)$ <= (int)$)"}),
                      depth - 1, is_uniform);
    }

    std::string condition(bool is_uniform) {
        if (!is_uniform && below(4) == 0)
            return expand(pick({"lid < $", "x > $ % 8", "(int)($ % 9) <= (int)lid", "lid == $", "y == 1"}), 0, true);
        return expand(pick({"$ < $", "$ % 2", "($ & 3) == 1", "(int)$ >= (int)$", "$ % 3 && $ % 2",
                            "$ % 5 == 0 || $ > $", "!($ % 4)"}),
                      below(3), is_uniform);
    }

    std::string label() { return fmt::format("l{}:;\n", m_labels_placed++); }

    std::string statements(unsigned depth, bool is_uniform, unsigned most = 3) {
        std::string text;
        for (unsigned count = 1 + below(most) + (depth == 0 ? 3 : 0); count > 0; --count)
            text += statement(depth, is_uniform);
        return text;
    }

    /// `is_uniform` says that all items get here together, unless they jumped.
    std::string statement(unsigned depth, bool is_uniform) {
        const unsigned kind = below(depth == max_depth ? 12 : 20);
        if (kind < 6) return assignment(is_uniform);
        if (kind < 9)
            return is_uniform || (m_is_careless && below(3) == 0)
                       ? synchronization()
                       : expand(pick({"a += sub_group_ballot($ % 2).x;\n", "c += sub_group_shuffle_xor($, $ % 4);\n",
                                      "b += $;\n", "a ^= $;\n"}),
                                1, false);
        if (kind < 12) return jump(is_uniform);
        const bool stays_uniform = is_uniform && below(2) == 0;
        if (kind < 16) return loop(depth, stays_uniform);
        if (kind == 16) return choice(depth, stays_uniform);
        std::string text = "if (" + condition(stays_uniform) + ") {\n";
        text += statements(depth + 1, stays_uniform);
        if (below(2) == 0) text += "} else {\n" + statements(depth + 1, stays_uniform);
        return text + "}\n";
    }

    std::string assignment(bool is_uniform) {
        if (is_uniform && below(6) == 0) return expand("u = $;\n", 2, true);
        if (m_is_careless && below(12) == 0)
            return expand(pick({"a += in[lid * 2 + $ % 300];\n", "list[$ % 7] = $;\n", "a += table[$ % 2][$ % 4];\n",
                                "c += in[(int)x - (int)($ % 2)];\n"}),
                          1, false);
        return expand(pick({"a = $;\n", "b += $;\n", "c ^= $;\n", "a = lid + $;\n", "w = w * 3 + $;\n",
                            "f = f * 0.5f + (int)$;\n", "list[$ % 6] = $;\n", "list[n] += $;\n", "mine[$ % 3] = $;\n",
                            "mine[1] += $;\n", "v = v.wxyz + (ushort)$;\n", "{ uint t = a; a = b; b = c; c = t; }\n",
                            "atomic_add(&sums[$ % 4], $);\n", "atomic_max(&sums[4 + n % 4], $);\n",
                            "*($ % 2 ? &list[1] : &list[4]) = $;\n", "if (lid < 2) printf(\"%u \", $);\n"}),
                      2, false);
    }

    std::string synchronization() {
        return expand(pick({"barrier(CLK_LOCAL_MEM_FENCE);\n", "c += work_group_scan_exclusive_add($);\n",
                            "a ^= sub_group_reduce_max($);\n", "a += exchange(tile, $, $ % size);\n",
                            "b ^= exchange(tile, $, size - 1 - lid);\n",
                            "{ tile[lid] = a; uint t = $; if ($ % 2) tile[lid] = t; c += tile[lid]; }\n"}),
                      1, false);
    }

    std::string jump(bool is_uniform) {
        // Only careless kernels let some items leave a stretch that has barriers.
        const bool must_agree = !m_is_careless || below(2) == 0;
        if (m_has_gotos && below(2) == 0) {
            if (m_labels_placed < label_count && below(2) == 0) return label();
            const unsigned target = below(label_count);
            return fmt::format("if (({}) && fuel > 0) {{ fuel--; goto l{}; }}\n", condition(must_agree), target);
        }
        if (m_loops.empty() || below(8) == 0)
            return m_is_careless ? "if (" + condition(false) + ") return;\n" : assignment(is_uniform);
        if (m_loops.back() && !is_uniform && must_agree) return assignment(false);
        const std::string word = pick({"break", "continue"});
        return fmt::format("if ({}) {};\n", condition(m_loops.back() && must_agree), word);
    }

    std::string loop(unsigned depth, bool is_uniform) {
        const std::string limit = expression(1, is_uniform) + " % 4";
        const std::string form =
            pick({"for (i{0} = 0; i{0} < {1}; i{0}++) {{\n{2}}}\n", "i{0} = 0;\ndo {{\n{2}}} while (++i{0} < {1});\n",
                  "i{0} = 0;\nwhile (true) {{\nif (i{0}++ >= {1}) break;\n{2}}}\n"});
        m_loops.push_back(is_uniform);
        const std::string body = statements(depth + 1, is_uniform);
        m_loops.pop_back();
        return fmt::format(fmt::runtime(form), depth, limit, body);
    }

    std::string choice(unsigned depth, bool is_uniform) {
        std::string text = "switch (" + expression(1, is_uniform) + " % 5) {\n";
        for (const char* title : {"case 0:", "case 1: case 3:", "default:"}) {
            text += title + (";\n" + statements(depth + 1, is_uniform, 1));
            if (below(3) != 0) text += "break;\n";
        }
        return text + "}\n";
    }

    std::mt19937 m_random;
    bool m_is_careless;
    bool m_has_gotos;
    unsigned m_labels_placed = 0;
    std::vector<bool> m_loops; ///< Whether each loop around is uniform.
};

} // namespace

std::string generator_prelude() {
    return R"(constant uint table[2][3] = {{4, 9, 2}, {3, 5, 7}};

uint digits(uint value) {
    for (uint count = 0;; count++, value /= 100)
        if (value == 0) return count;
}

uint exchange(local uint *tile, uint value, uint from) {
    tile[get_local_linear_id()] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint theirs = tile[from];
    barrier(CLK_LOCAL_MEM_FENCE);
    return theirs;
}
)";
}

GeneratedKernel generate_kernel(std::uint32_t seed) { return Generator(seed).run(fmt::format("k{}", seed)); }

} // namespace ki::test
