#include "support/python_stack.hpp"

#include <dlfcn.h>

#include <memory>

namespace ki::support {
namespace {

constexpr std::size_t max_frames = 32;

/// Parts of CPython's stable ABI.
struct Python {
    template <class Function> Function* find(const char* name) {
        void* const address = dlsym(RTLD_DEFAULT, name);
        is_present &= address != nullptr;
        return reinterpret_cast<Function*>(address);
    }

    bool is_present = true;
    void* none = find<void>("_Py_NoneStruct");
    int (*is_initialized)() = find<int()>("Py_IsInitialized");
    void* (*own_thread)() = find<void*()>("PyGILState_GetThisThreadState");
    int (*lock)() = find<int()>("PyGILState_Ensure");
    void (*unlock)(int) = find<void(int)>("PyGILState_Release");
    void* (*top_frame)(void*) = find<void*(void*)>("PyThreadState_GetFrame");
    void* (*code_of)(void*) = find<void*(void*)>("PyFrame_GetCode");
    int (*line_of)(void*) = find<int(void*)>("PyFrame_GetLineNumber");
    void* (*attribute)(void*, const char*) = find<void*(void*, const char*)>("PyObject_GetAttrString");
    void* (*encode)(void*) = find<void*(void*)>("PyUnicode_EncodeFSDefault");
    char* (*bytes_of)(void*) = find<char*(void*)>("PyBytes_AsString");
    void (*release)(void*) = find<void(void*)>("Py_DecRef");
    void (*take_error)(void**, void**, void**) = find<void(void**, void**, void**)>("PyErr_Fetch");
    void (*restore_error)(void*, void*, void*) = find<void(void*, void*, void*)>("PyErr_Restore");
};

const Python& python() {
    static const Python functions;
    return functions;
}

using Object = std::unique_ptr<void, decltype([](void* object) { python().release(object); })>;

std::string text_in(const Object& object, const char* name) {
    const Object text(python().attribute(object.get(), name));
    const Object bytes(text ? python().encode(text.get()) : nullptr);
    return bytes ? python().bytes_of(bytes.get()) : "";
}

std::vector<Frame> walk() {
    std::vector<Frame> frames;
    Object frame(python().top_frame(python().own_thread()));
    for (; frame && frames.size() < max_frames; frame.reset(python().attribute(frame.get(), "f_back"))) {
        if (frame.get() == python().none) break;
        const Object code(python().code_of(frame.get()));
        frames.push_back({text_in(code, "co_filename"),
                          static_cast<std::uint32_t>(std::max(python().line_of(frame.get()), 0)),
                          text_in(code, "co_name")});
    }
    return frames;
}

} // namespace

std::vector<Frame> capture_python_stack() {
    if (!python().is_present || python().is_initialized() == 0 || python().own_thread() == nullptr) return {};
    const int state = python().lock();
    // The call may come from a destructor, while an exception is on its way.
    void* type = nullptr;
    void* value = nullptr;
    void* trace = nullptr;
    python().take_error(&type, &value, &trace);
    std::vector<Frame> frames = walk();
    python().restore_error(type, value, trace);
    python().unlock(state);
    return frames;
}

const void* python_interpreter() { return reinterpret_cast<const void*>(python().is_initialized); }

} // namespace ki::support
