#include "session/arguments/variables.hpp"

#include "ir/cuda.hpp"
#include "ir/device_objects.hpp"
#include "support/error.hpp"

#include <cstring>
#include <map>

namespace ki::session {

void initialize(const ir::ProgramVariable& variable, std::byte* memory,
                const std::function<std::byte*(const std::string&)>& address_of) {
    std::memcpy(memory, variable.contents.data(), variable.contents.size());
    for (const ir::ProgramVariable::Relocation& relocation : variable.relocations) {
        const std::uint64_t address = reinterpret_cast<std::uintptr_t>(address_of(relocation.symbol)) +
                                      static_cast<std::uint64_t>(relocation.addend);
        std::memcpy(memory + relocation.offset, &address, sizeof address);
    }
}

void add_variables(const ir::Kernel& kernel, std::span<runtime::Argument> arguments,
                   const std::function<std::byte*(std::size_t)>& allocate) {
    std::map<std::string, std::byte*> addresses;
    std::vector<std::size_t> added;
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
        const auto& variable = kernel.parameters[i].variable;
        if (!variable || variable->symbol == ir::dynamic_shared_symbol) continue;
        if (arguments[i].data == nullptr) {
            if (variable->symbol == ir::DeviceState::symbol)
                throw Unsupported("kernel " + kernel.name +
                                  " enqueues from the device, which needs its host program: use 'ki-emu exec'");
            arguments[added.emplace_back(i)] = {.data = allocate(i), .size = variable->size};
        }
        arguments[i].is_shared = true;
        addresses[variable->symbol] = arguments[i].data;
    }
    for (const std::size_t i : added)
        initialize(*kernel.parameters[i].variable, arguments[i].data,
                   [&](const std::string& symbol) { return addresses[symbol]; });
}

} // namespace ki::session
