// Runs natively compiled work-items on fibers. Such a kernel has no bytecode, so its sites and barriers are collected
// as they are reached; a barrier's identity is then its position in the source alone.
#pragma once

#include "exec/fiber/scheduler.hpp"
#include "hosts/cpp/call_paths.hpp"
#include "hosts/cpp/native_accesses.hpp"
#include "ki/detail/builtins.hpp"

#include <map>
#include <mutex>

namespace ki::cpp {

enum class Meeting : std::uint8_t { Barrier, SubGroupBarrier, Shuffle, Ballot };

/// What the threads of a launch share.
class NativeCode {
public:
    static constexpr std::size_t max_sites = 16383;

    ir::SiteId site_of(const detail::call_site& site);
    std::mutex& structs() { return m_structs; }
    const ir::Barrier& barrier_at(const detail::call_site& site, Meeting meeting);
    void note_path(std::uint64_t group, std::uint32_t item, CallPath path);

    // For after the launch.
    /// Reads the source files, and widens each site to its line.
    ir::Program finish();
    const ir::Kernel& kernel() const { return m_kernel; }
    const CallPath* path_of(std::uint64_t group, std::uint32_t item) const;

private:
    std::recursive_mutex m_mutex;
    std::mutex m_structs; ///< See NativeAccesses.
    ir::Kernel m_kernel{.name = "(native)"};
    std::vector<std::string> m_files;
    std::map<std::tuple<std::string, std::uint32_t, std::uint32_t>, ir::SiteId> m_sites;
    std::map<std::pair<ir::SiteId, Meeting>, ir::Barrier> m_barriers;
    std::map<std::pair<std::uint64_t, std::uint32_t>, CallPath> m_paths;
};

class NativeWorker final : public fiber::Scheduler {
public:
    NativeWorker(const engine::Launch& launch, NativeCode& code, const std::function<void()>& work_item);
    NativeWorker(const NativeWorker&) = delete;
    NativeWorker& operator=(const NativeWorker&) = delete;
    ~NativeWorker() override { dismiss(); }

    /// The one whose item is running on this thread, or null.
    static NativeWorker* current() { return running; }

    // ---- For the running item

    std::uint64_t ask(ir::Query query, unsigned dimension) const { return answer(query, dimension, m_item); }
    /// One register for both lets a built-in jump to meet(), which saves a return.
    struct Lanes {
        std::uint32_t uniform = 0;
        std::uint32_t source = 0;
    };
    std::uint64_t meet(Meeting meeting, detail::call_site site, Lanes lanes, std::uint64_t value = 0);
    void* local_memory(std::uint64_t size, const void* tag, const detail::call_site& site);
    void bad_index(std::uint64_t index, std::uint64_t extent, const detail::call_site& site);
    void print(std::string text);
    void use_element(const detail::element_use& use, const detail::call_site& site);
    void begin_atomic(const void* target);
    void end_atomic(std::size_t size, detail::atomic_effect effect);

private:
    /// Equal keys are one call in the source. The reverse need not hold, since a file's name can have several copies.
    struct Key {
        const void* tag;
        std::uint32_t line;
        std::uint32_t column;
        Meeting meeting;

        bool operator==(const Key&) const = default;
    };

    struct AlignedDelete {
        void operator()(std::byte* bytes) const { operator delete(bytes, std::align_val_t{memory::Bytes::alignment}); }
    };

    /// Allocated to the byte, so that AddressSanitizer sees an overrun.
    struct LocalArray {
        Key key;
        std::string_view file;
        std::uint64_t size;
        std::unique_ptr<std::byte, AlignedDelete> bytes;
    };

    void run_item(std::uint32_t item) override;
    void on_meeting(bool is_start) override;
    /// Throws to unwind the item if it does not go on.
    template <class Suspend> void suspended(const ir::Barrier* barrier, Suspend suspend);

    [[noreturn]] void unwind(const ir::Barrier* barrier);
    /// Returns nothing if the address is in the item's own memory.
    std::optional<ir::Space> space_of(const void* address) const;
    void look_up(Meeting meeting, const detail::call_site& site);

    [[gnu::tls_model("initial-exec")]] static inline thread_local NativeWorker* running = nullptr;

    NativeCode& m_code;
    const std::function<void()>& m_work_item;
    std::uint32_t m_item = 0;
    unsigned m_polls = 0;
    std::vector<std::pair<Key, const ir::Barrier*>> m_barriers;
    std::pair<Key, const ir::Barrier*> m_latest{};
    std::vector<const ir::Barrier*> m_traced;
    std::vector<LocalArray> m_local;
    std::optional<NativeAccesses> m_accesses; ///< If races are checked.

    std::array<std::pair<Key, ir::SiteId>, 64> m_known_sites{};
};

} // namespace ki::cpp
