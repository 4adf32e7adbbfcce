#include "protocol/messages.hpp"

#include <boost/algorithm/hex.hpp>

namespace ki::conformance {

Sizes Launch::groups() const {
    Sizes counts = extent;
    for (std::size_t d = 0; d < counts.size(); ++d) {
        if (group_size.at(d) == 0) throw Refusal("a group must have items");
        if (unit != Unit::Groups) counts[d] = (extent[d] + group_size[d] - 1) / group_size[d];
    }
    return counts;
}

LocalOffsets Launch::local_offsets() const {
    LocalOffsets offsets;
    for (const Argument& argument : arguments) {
        offsets.starts.push_back(offsets.end);
        if (argument.kind == Argument::Kind::Local) offsets.end += (argument.number + 15) / 16 * 16;
    }
    return offsets;
}

std::string to_hex(const std::string& bytes) { return boost::algorithm::hex_lower(bytes); }

std::string from_hex(const std::string& text) {
    try {
        return boost::algorithm::unhex(text);
    } catch (const boost::algorithm::hex_decode_error&) {
        throw std::invalid_argument("the data is not hexadecimal");
    }
}

std::string dumped(const Json& value, int indent) {
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json message_for(const Device& device) {
    return {{"version", protocol_version},
            {"description", device.description},
            {"prelude", device.prelude},
            {"features", device.features},
            {"max_group_dims", device.max_group_dims},
            {"local_memory", device.local_memory},
            {"cannot_launch", device.cannot_launch},
            {"dialect", device.dialect->name}};
}

Device device_in(const Json& message) {
    if (message.at("version") != protocol_version)
        throw std::invalid_argument("it speaks protocol version " + dumped(message["version"]) + ", not " +
                                    std::to_string(protocol_version));
    if (message.at("max_group_dims").size() != 3) throw std::invalid_argument("max_group_dims must have three numbers");
    const std::string name = message.value("dialect", std::string(opencl_3_dialect.name));
    const auto* dialect = std::ranges::find(dialects, name, &Dialect::name);
    if (dialect == dialects.end()) throw std::invalid_argument("there is no dialect '" + name + "'");
    return {message.at("description"),
            message.at("prelude"),
            message.at("features"),
            message.at("max_group_dims"),
            message.at("local_memory"),
            message.value("cannot_launch", ""),
            *dialect};
}

Json message_for(const Launch& launch) {
    Json arguments = Json::array();
    for (const Argument& argument : launch.arguments) {
        if (argument.kind == Argument::Kind::Value) arguments.push_back({{"value", to_hex(argument.bytes)}});
        else arguments.push_back({{argument.kind == Argument::Kind::Local ? "local" : "buffer", argument.number}});
    }
    Json message{{"op", "launch"},
                 {launch.unit == Launch::Unit::Groups ? "groups" : "ndrange", launch.extent},
                 {"group_size", launch.group_size},
                 {"arguments", arguments}};
    if (launch.unit == Launch::Unit::MaskedProblem) message["masked"] = true;
    return message;
}

Launch launch_in(const Json& message) {
    Launch launch{.group_size = message.at("group_size")};
    if (message.contains("ndrange"))
        launch.unit = message.value("masked", false) ? Launch::Unit::MaskedProblem : Launch::Unit::Problem;
    message.at(launch.unit == Launch::Unit::Groups ? "groups" : "ndrange").get_to(launch.extent);
    for (const Json& argument : message.at("arguments")) {
        if (argument.contains("value"))
            launch.arguments.push_back({Argument::Kind::Value, 0, from_hex(argument["value"])});
        else if (argument.contains("local")) launch.arguments.push_back({Argument::Kind::Local, argument["local"]});
        else launch.arguments.push_back({Argument::Kind::Buffer, argument.at("buffer")});
    }
    return launch;
}

} // namespace ki::conformance
