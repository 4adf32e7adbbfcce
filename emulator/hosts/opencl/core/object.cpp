#include "hosts/opencl/core/object.hpp"

#include "hosts/opencl/core/device.hpp"
#include "hosts/opencl/core/extensions.hpp"
#include "hosts/opencl/core/reporter.hpp"

#include <algorithm>
#include <bit>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>

namespace ki::opencl {

struct Handle {
    const void** address = nullptr;
    Kind kind = Kind::Context;
    cl_uint references = 0;
    Ref<Object> owned; ///< While there are references.
    std::weak_ptr<Object> object;
    std::string name;
};

namespace {

/// So many dead handles of each kind keep their names. Older ones are used again, except those of memory objects.
constexpr std::size_t remembered_deaths = 4096;

struct KindRow {
    const char* name;
    cl_int error;
};
constexpr std::array kinds{KindRow{"context", CL_INVALID_CONTEXT},
                           KindRow{"command queue", CL_INVALID_COMMAND_QUEUE},
                           KindRow{"memory object", CL_INVALID_MEM_OBJECT},
                           KindRow{"sampler", CL_INVALID_SAMPLER},
                           KindRow{"program", CL_INVALID_PROGRAM},
                           KindRow{"kernel", CL_INVALID_KERNEL},
                           KindRow{"event", CL_INVALID_EVENT},
                           KindRow{"command buffer", invalid_command_buffer}};

const KindRow& row_of(Kind kind) { return kinds.at(static_cast<std::size_t>(kind)); }

struct Handles {
    using Block = std::array<const void*, 512>;

    /// Returns the address for a new handle, at which the loader finds the table of entry points.
    const void** new_address(Kind kind) {
        std::span<const void*>& rest = unused.at(static_cast<std::size_t>(kind));
        if (rest.empty()) {
            rest = blocks.emplace_back();
            std::ranges::fill(rest, dispatch_table());
            block_kinds[static_cast<const void*>(rest.data())] = kind;
        }
        return std::exchange(rest, rest.subspan(1)).data();
    }

    std::optional<Kind> kind_at(const void* address) const {
        const auto after = block_kinds.upper_bound(address);
        if (after == block_kinds.begin()) return std::nullopt;
        const auto& [start, kind] = *std::prev(after);
        const std::uintptr_t offset = std::bit_cast<std::uintptr_t>(address) - std::bit_cast<std::uintptr_t>(start);
        return offset < sizeof(Block) && offset % sizeof(void*) == 0 ? std::optional(kind) : std::nullopt;
    }

    std::mutex mutex;
    std::deque<Block> blocks;
    std::map<const void*, Kind> block_kinds;
    std::array<std::span<const void*>, kinds.size()> unused;
    std::unordered_map<const void*, Handle> known;
    std::array<std::deque<Handle*>, kinds.size()> dead;
};

/// Never destroyed: programs release objects from their own destructors at exit.
Handles& handles() {
    static auto* const instance = new Handles;
    return *instance;
}

void note_use_after_release(Kind kind, const std::string& name) {
    if (kind == Kind::Memory)
        report_fault({findings::Kind::UseAfterRelease,
                      {current_call},
                      fmt::format("{} is given {}, which has been released", current_call, name),
                      "release a memory object once for its creation and once for each retain, after its last use"});
}

} // namespace

Object::~Object() {
    call_destruction_callbacks();
    if (m_handle == nullptr) return;
    const std::scoped_lock lock(handles().mutex);
    m_handle->object.reset();
    handles().dead.at(static_cast<std::size_t>(m_handle->kind)).push_back(m_handle);
}

void Object::call_destruction_callbacks() {
    for (; !m_callbacks.empty(); m_callbacks.pop_back()) m_callbacks.back()();
}

void* Object::publish(Kind kind, std::string name) {
    if (kind == Kind::Memory || kind == Kind::Program || options().reports_leaks)
        creation = std::make_shared<session::HostStack>(session::HostStack::capture());
    const std::scoped_lock lock(handles().mutex);
    auto& dead = handles().dead.at(static_cast<std::size_t>(kind));
    if (dead.size() > remembered_deaths) {
        m_handle = dead.front();
        dead.pop_front();
    }
    if (m_handle == nullptr || kind == Kind::Memory) {
        if (m_handle != nullptr) handles().known.erase(static_cast<const void*>(m_handle->address));
        const void** const address = handles().new_address(kind);
        m_handle = &handles().known.emplace(static_cast<const void*>(address), Handle{address}).first->second;
    }
    m_handle->kind = kind;
    m_handle->references = 1;
    m_handle->object = m_handle->owned = shared_from_this();
    m_handle->name = std::move(name);
    return raw_handle();
}

void* Object::raw_handle() const { return m_handle == nullptr ? nullptr : static_cast<void*>(m_handle->address); }

cl_uint Object::references() const {
    const std::scoped_lock lock(handles().mutex);
    return m_handle->references;
}

void Object::retain() {
    const std::scoped_lock lock(handles().mutex);
    if (m_handle->references++ == 0) m_handle->owned = shared_from_this();
}

void Object::release() {
    Ref<Object> last;
    std::unique_lock lock(handles().mutex);
    if (m_handle->references == 0) {
        lock.unlock();
        note_use_after_release(m_handle->kind, m_handle->name);
        throw Error(row_of(m_handle->kind).error,
                    fmt::format("the {} is released once too often", row_of(m_handle->kind).name));
    }
    if (--m_handle->references == 0) last = std::move(m_handle->owned);
}

void Object::on_destruction(std::function<void()> callback) {
    const std::scoped_lock lock(handles().mutex);
    m_callbacks.push_back(std::move(callback));
}

void report_leaks() {
    // In the order of their addresses, those of one kind are in that of their creation.
    std::map<std::pair<Kind, const void*>, Ref<Object>> held;
    {
        const std::scoped_lock lock(handles().mutex);
        for (const auto& [address, handle] : handles().known)
            if (handle.owned && handle.owned->creation) held[{handle.kind, address}] = handle.owned;
    }
    for (const auto& [key, object] : held)
        report_fault({.kind = findings::Kind::LeakedObject,
                      .names = {row_of(key.first).name},
                      .message = fmt::format("the program exits without releasing this {}", row_of(key.first).name),
                      .help = "release an object once for its creation and once for each retain",
                      .stack = object->creation.get()});
}

Ref<Object> find_object(const void* address, Kind kind, cl_int code) {
    const KindRow& wanted = row_of(kind);
    if (code == CL_SUCCESS) code = wanted.error;
    require(address != nullptr, code, "the {} is null", wanted.name);
    std::unique_lock lock(handles().mutex);
    const auto found = handles().known.find(address);
    const bool is_known = found != handles().known.end();
    const std::optional<Kind> its_kind = is_known ? found->second.kind : handles().kind_at(address);
    if (!its_kind) throw Error(code, fmt::format("{} is no {} of this driver", address, wanted.name));
    require(its_kind == kind, code, "the {} that is given is a handle of the kind '{}'", wanted.name,
            row_of(*its_kind).name);
    if (Ref<Object> object = is_known ? found->second.object.lock() : nullptr) return object;
    const std::string name = is_known ? found->second.name : fmt::format("a {}", wanted.name);
    lock.unlock();
    note_use_after_release(kind, name);
    throw Error(code, fmt::format("the {} has been released", wanted.name));
}

} // namespace ki::opencl
