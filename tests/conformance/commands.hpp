// Runs `ki-emu conform` for the tests.
#pragma once

#include "support.hpp"

#include <nlohmann/json.hpp>

namespace ki::test {

inline nlohmann::ordered_json conform(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"conform", "--format", "json"});
    return nlohmann::ordered_json::parse(ki_emu(std::move(arguments)).output);
}

/// A line for each failed case of the first back end.
inline std::string failures_in(const nlohmann::ordered_json& report) {
    std::string text = report.value("error", "");
    if (!text.empty()) return text;
    for (const auto& each : report["backends"][0]["cases"])
        if (each["status"] == "failed") text += each.value("id", "") + ": " + each.value("message", "") + "\n";
    return text;
}

} // namespace ki::test
