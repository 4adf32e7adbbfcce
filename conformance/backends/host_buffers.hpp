// The buffers of a back end whose device is the host.
#pragma once

#include "exec/memory/bytes.hpp"
#include "protocol/backend.hpp"

#include <cstring>
#include <map>

namespace ki::conformance {

class BackendOnHost : public Backend {
public:
    void write(std::uint64_t buffer, const std::string& bytes) override {
        std::memcpy((m_buffers[buffer] = memory::Bytes(bytes.size())).data(), bytes.data(), bytes.size());
    }

    std::string read(std::uint64_t buffer) override {
        return {reinterpret_cast<const char*>(memory_of(buffer).data()), memory_of(buffer).size()};
    }

protected:
    std::span<std::byte> memory_of(std::uint64_t buffer) const { return m_buffers.at(buffer).span(); }

private:
    std::map<std::uint64_t, memory::Bytes> m_buffers;
};

} // namespace ki::conformance
