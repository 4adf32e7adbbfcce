// Decides for each group of a worker whether it plays the script, records a new one, or runs without.
#pragma once

#include "simd/script/script.hpp"

#include <memory>
#include <set>

namespace ki::simd {

class Recorder;

class Director {
public:
    /// For a group that is about to start, with all its lanes. Returns the step to go on with, or null.
    const Step* start(Machine& machine);
    /// A guard of the script has failed.
    void note_miss(const Step* branch);
    /// Null unless a script is being recorded.
    Recorder* recorder() const { return m_recorder; }

private:
    const Step* record(Machine& machine);

    std::unique_ptr<Script> m_script;
    Recorder* m_recorder = nullptr;
    unsigned m_recordings = 0;
    /// Rises with each miss, and falls more slowly with each group.
    unsigned m_doubt = 0;
    const Step* m_last_miss = nullptr;
    std::set<const Step*> m_missed;
    std::set<const Step*> m_unsteady;
};

} // namespace ki::simd
