#include "hosts/opencl/core/binary.hpp"

#include "support/files.hpp"

#include <nlohmann/json.hpp>

namespace ki::opencl {
namespace {

using Json = nlohmann::json;

constexpr std::string_view magic = "KICL";
using support::checksum;
using support::checksum_size;

Unit unit_from(const Json& stored) {
    if (stored.contains("spirv")) {
        const Json::binary_t& module = stored.at("spirv").get_binary();
        Unit unit{{.path = "program.spv", .source = {module.begin(), module.end()}, .language = ir::Language::Spirv},
                  stored.at("needs_uniform_groups")};
        for (const Json& constant : stored.at("constants"))
            unit.request.specializations.push_back({constant.at("id"), constant.at("value")});
        return unit;
    }
    Unit unit{{.path = stored.at("path"),
               .source = stored.at("source"),
               .standard = stored.at("standard"),
               .defines = stored.at("defines"),
               .include_paths = stored.at("include_paths"),
               .flags = stored.at("flags")},
              stored.at("needs_uniform_groups")};
    for (const Json& header : stored.at("headers"))
        unit.request.headers.push_back({header.at("path"), header.at("text")});
    for (const std::string& flag : unit.request.flags)
        require(std::ranges::count(ir::compiler_flags, flag) != 0, CL_INVALID_BINARY,
                "the binary has the unknown option '{}'", flag);
    return unit;
}

} // namespace

std::string Binary::bytes() const {
    if (units.empty()) return "";
    Json stored{{"version", binary_version}, {"type", type}};
    for (const auto& [request, needs_uniform_groups] : units) {
        if (request.language == ir::Language::Spirv) {
            Json constants = Json::array();
            for (const auto& [id, value] : request.specializations) constants.push_back({{"id", id}, {"value", value}});
            stored["units"].push_back({{"spirv", Json::binary({request.source.begin(), request.source.end()})},
                                       {"constants", constants},
                                       {"needs_uniform_groups", needs_uniform_groups}});
            continue;
        }
        Json headers = Json::array();
        for (const ir::SourceFile& file : request.headers)
            headers.push_back({{"path", file.path}, {"text", file.text}});
        stored["units"].push_back({{"path", request.path},
                                   {"source", request.source},
                                   {"standard", request.standard},
                                   {"defines", request.defines},
                                   {"include_paths", request.include_paths},
                                   {"flags", request.flags},
                                   {"headers", headers},
                                   {"needs_uniform_groups", needs_uniform_groups}});
    }
    std::string map;
    Json::to_cbor(stored, map);
    return std::string(magic) + checksum(map) + map;
}

Binary Binary::read(std::string_view bytes) {
    require(bytes.starts_with(magic), CL_INVALID_BINARY, "this is not a program binary of ki-emu");
    const std::string_view map = bytes.substr(std::min(magic.size() + checksum_size, bytes.size()));
    require(bytes.substr(magic.size(), checksum_size) == checksum(map), CL_INVALID_BINARY,
            "the binary is damaged or cut short");
    try {
        const Json stored = Json::from_cbor(map);
        const unsigned version = stored.at("version");
        require(version == binary_version, CL_INVALID_BINARY,
                "the binary has version {}, and this ki-emu reads version {}", version, binary_version);
        Binary binary{stored.at("type")};
        for (const Json& unit : stored.at("units")) binary.units.push_back(unit_from(unit));
        require(!binary.units.empty(), CL_INVALID_BINARY, "the binary is empty");
        return binary;
    } catch (const Json::exception& error) {
        throw Error(CL_INVALID_BINARY, fmt::format("the binary is malformed: {}", error.what()));
    }
}

} // namespace ki::opencl
