// Finds memory that is written, and reached through two parameters of which one promises to be the only way to it: a
// restrict pointer, or an image. As in C, it goes by the bytes that are accessed, so a buffer may be passed twice if it
// is only read, or if each parameter keeps to its own part.
//
// It costs nothing unless such parameters overlap. Not seen: restrict on a helper's parameter or on a variable, and an
// access whose object only the run can tell.
#pragma once

#include "exec/check/batch.hpp"

namespace ki::check {

/// Marks as observed the accesses that a launch may have to watch. Returns whether there are any.
bool mark_alias_accesses(ir::Kernel& kernel);

/// The threads of a launch share it.
class Aliases {
public:
    Aliases(const ir::Kernel& kernel, std::span<const memory::Binding> bindings);

    bool is_empty() const { return m_objects.empty(); }
    bool watches(ir::ObjectId object) const { return m_objects.contains(object); }
    /// For an access whose object is watched.
    void note(const Batch& batch, const ir::Instruction& instruction, findings::Log& log);

private:
    struct Watched {
        std::byte* data = nullptr;
        memory::Bytes uses; ///< For each byte: whether it has been read, and whether written, through this object.
        std::vector<ir::ObjectId> rivals;
    };

    const ir::Kernel& m_kernel;
    std::map<ir::ObjectId, Watched> m_objects;
};

} // namespace ki::check
