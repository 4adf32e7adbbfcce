// Takes out of a script the race checks that cannot find anything.
//
// A barrier that fences local memory makes the checker forget that memory. If all accesses to it between two such
// barriers have fixed indices, every group that plays them has the races of the recorded one: here, none.
#pragma once

#include "simd/script/script.hpp"

namespace ki::simd {

class Phase {
public:
    Phase(Machine& machine, Script& script);

    /// The script's last step shows this access to the observer, and does nothing else.
    void note_fixed(const ir::Access& access);
    void note_live(const ir::Access& access);
    void note_detour() { m_is_fixed = false; }
    /// A group that leaves the script here needs the records made so far.
    void note_way_out() { m_needless.clear(); }
    /// For once the accesses have been made.
    void close();

private:
    bool is_local(ir::ObjectId object) const;

    Machine& m_machine;
    Script& m_script;
    bool m_is_possible;
    bool m_is_fixed = true;
    std::vector<std::size_t> m_needless; ///< Of the steps, ascending.
};

} // namespace ki::simd
