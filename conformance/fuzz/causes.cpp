#include "fuzz/causes.hpp"

#include "suite/language.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <regex>

namespace ki::conformance {
namespace {

struct Trait {
    Construct construct;
    bool holds_barrier;
    const char* words;
    const char* clause; ///< Null for the one of what items do between barriers, or without any.
};

/// The first that a kernel has gives its clause.
constexpr std::array<Trait, 13> all_traits{{
    {Construct::RaggedLoop, true, "a barrier in a loop whose length differs between items", "flow/ragged/"},
    {Construct::Goto, true, "a goto past a barrier", "flow/jumps/"},
    {Construct::Return, false, "an early return", "flow/jumps/"},
    {Construct::Switch, true, "a barrier in a switch", "flow/branches/"},
    {Construct::If, true, "a barrier in a branch", "flow/branches/"},
    {Construct::Loop, true, "a barrier in a loop", "flow/loops/"},
    {Construct::Call, true, "a barrier in a function", "flow/calls/"},
    {Construct::Atomic, false, "an atomic", "atomic/local/"},
    {Construct::Loop, false, "a loop without a barrier", nullptr},
    {Construct::Switch, false, "a switch without a barrier", nullptr},
    {Construct::If, false, "a branch without a barrier", nullptr},
    {Construct::Break, false, "a break or continue", nullptr},
    {Construct::PrivateArray, false, "a private array", nullptr},
}};
constexpr std::size_t max_named = 2;
using Traits = std::set<const Trait*>;

/// Returns whether the block has a barrier.
bool collect(const Block& block, Traits& traits) {
    bool has_barrier = false;
    for (const Statement& statement : block) {
        bool holds_barrier = mentions(statement.text, "BARRIER") || statement.construct == Construct::Call;
        for (const Block& inner : statement.blocks) holds_barrier |= collect(inner, traits);
        Construct construct = statement.construct;
        if (construct == Construct::RaggedLoop && !(holds_barrier && differs_between_items(statement.expressions[0])))
            construct = Construct::Loop;
        if (construct == Construct::Goto && !holds_barrier) construct = Construct::If;
        for (const Trait& trait : all_traits)
            if (trait.construct == construct && trait.holds_barrier == holds_barrier) traits.insert(&trait);
        has_barrier |= holds_barrier;
    }
    return has_barrier;
}

/// The last line that the back end wrote, without numbers and temporary files. Empty if it wrote nothing.
std::string diagnostic_of(const Fault& fault) {
    const std::string message = fault.message.substr(0, fault.message.find_last_not_of('\n') + 1);
    const std::size_t last = message.rfind('\n');
    if (fault.kind != "error" && last == std::string::npos) return "";
    return std::regex_replace(message.substr(last + 1), std::regex(R"(\S*/\S*|0x[0-9a-f]+|\d+)"), "#");
}

struct Symptom {
    explicit Symptom(const Fault& given)
        : fault(&given), diagnostic(diagnostic_of(given)), has_barrier(collect(given.program.body, traits)) {}

    bool explains(const Symptom& other) const {
        if (fault->kind != other.fault->kind || diagnostic != other.diagnostic) return false;
        if (!diagnostic.empty()) return true;
        // Every kernel has all the traits of one that has none.
        return has_barrier == other.has_barrier && traits.empty() == other.traits.empty() &&
               std::ranges::includes(other.traits, traits);
    }

    Cause as_cause() const {
        const std::map<std::string, const char*> effects{
            {"mismatch", "Wrong values"}, {"crash", "A crash"}, {"hang", "A hang"}, {"error", "An error"}};
        std::vector<const char*> words;
        for (const Trait* trait : traits) words.push_back(trait->words);
        if (words.size() > max_named + 1) {
            words.resize(max_named);
            words.push_back("more");
        }
        if (words.empty()) words.push_back(has_barrier ? "barriers in straight code" : "straight code");
        const char* clause = has_barrier ? "flow/rejoin/" : "flow/plain/";
        if (has_barrier && traits.empty())
            clause = mentions(fault->program.source(), "slots") ? "barrier/global/" : "barrier/local/";
        if (!traits.empty() && (*traits.begin())->clause != nullptr) clause = (*traits.begin())->clause;
        return {fmt::format("{} with {}", effects.at(fault->kind), fmt::join(words, ", and ")), clause_of(clause)};
    }

    const Fault* fault;
    std::string diagnostic;
    Traits traits;
    bool has_barrier;
};

} // namespace

std::vector<Cause> group_by_cause(const std::vector<Fault>& faults) {
    std::vector<Symptom> symptoms(faults.begin(), faults.end());
    std::ranges::stable_sort(symptoms, {},
                             [](const Symptom& each) { return std::pair(each.traits.size(), each.fault->lines); });
    std::vector<const Symptom*> simplest;
    std::vector<Cause> causes;
    for (const Symptom& symptom : symptoms) {
        const std::size_t index =
            std::ranges::find_if(simplest, [&](const Symptom* known) { return known->explains(symptom); }) -
            simplest.begin();
        if (index == causes.size()) {
            simplest.push_back(&symptom);
            causes.push_back(symptom.as_cause());
        }
        causes[index].faults.push_back(symptom.fault);
    }
    return causes;
}

} // namespace ki::conformance
