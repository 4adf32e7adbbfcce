#include "protocol/server.hpp"

#include "protocol/messages.hpp"
#include "support/process.hpp"

#include <unistd.h>

#include <iostream>

namespace ki::conformance {
namespace {

/// Drivers print to standard output, so that becomes a file in memory.
class Printing {
public:
    Printing() { dup2(fileno(m_file.get()), STDOUT_FILENO); }

    std::string take() {
        std::fflush(stdout);
        std::string text = support::contents_of(m_file);
        if (ftruncate(STDOUT_FILENO, 0) != 0 || std::fseek(m_file.get(), 0, SEEK_SET) != 0)
            throw Refusal("cannot empty the file of what kernels print");
        return text;
    }

private:
    support::File m_file = support::memory_file();
};

Json answer(Backend& backend, const Json& request, Printing& printing) {
    const std::string op = request.at("op");
    if (op == "hello") return message_for(backend.device());
    if (op == "compile") return {{"max_group_size", backend.compile(request.at("source"))}};
    if (op == "read") return {{"data", to_hex(backend.read(request.at("buffer")))}};
    if (op == "tensors") return message_for(backend.run_tensors(job_in(request)));
    if (op == "write") {
        backend.write(request.at("buffer"), from_hex(request.at("data")));
        return Json::object();
    }
    if (op != "launch") throw Refusal("unknown op '" + op + "'");
    printing.take();
    const std::string output = backend.launch(launch_in(request));
    return {{"output", output + printing.take()}};
}

} // namespace

void serve(const std::function<std::unique_ptr<Backend>()>& make_backend) {
    const support::File replies(fdopen(dup(STDOUT_FILENO), "w"));
    Printing printing;
    std::unique_ptr<Backend> backend;
    for (std::string line; std::getline(std::cin, line);) {
        Json reply;
        try {
            if (!backend) backend = make_backend();
            reply = answer(*backend, Json::parse(line), printing);
        } catch (const std::exception& error) {
            reply = {{"error", error.what()}};
        }
        std::fputs((dumped(reply) + "\n").c_str(), replies.get());
        std::fflush(replies.get());
    }
}

} // namespace ki::conformance
