#include "hosts/opencl/core/host_view.hpp"

#include "hosts/opencl/core/reporter.hpp"

#include <cstring>
#include <deque>

namespace ki::opencl {
namespace {

/// The maps of so many destroyed buffers stay guarded.
constexpr std::size_t remembered_views = 256;

void retire(std::unique_ptr<Pages> pages) {
    static std::mutex mutex;
    static auto* const retired = new std::deque<std::unique_ptr<Pages>>;
    pages->discard();
    const std::scoped_lock lock(mutex);
    retired->push_back(std::move(pages));
    if (retired->size() > remembered_views) retired->pop_front();
}

} // namespace

HostView::HostView(std::span<std::byte> device, Pages::Trespass report)
    : m_device(device), m_pages(std::make_unique<Pages>(device.size())), m_data(m_pages->data()) {
    m_pages->guard(std::move(report));
}

HostView::~HostView() {
    if (!m_pages) return;
    command_order().settle({reinterpret_cast<std::uintptr_t>(m_data), m_device.size()});
    retire(std::move(m_pages));
}

void HostView::copy(const support::ByteSet& bytes, std::byte* target, const std::byte* source) {
    const std::scoped_lock lock(m_mutex);
    for (const support::ByteSet::Run& run : bytes.runs()) {
        // Sparing equal bytes spares read-only memory too.
        if (m_pages || std::memcmp(target + run.begin, source + run.begin, run.size()) != 0)
            std::memcpy(target + run.begin, source + run.begin, run.size());
        if (!m_expected.empty()) std::memcpy(&m_expected[run.begin], source + run.begin, run.size());
    }
}

void HostView::copy_to_host(const support::ByteSet& bytes) { copy(bytes, m_data, m_device.data()); }
void HostView::copy_to_device(const support::ByteSet& bytes) { copy(bytes, m_device.data(), m_data); }

void HostView::prepare_for_change() {
    const std::scoped_lock lock(m_mutex);
    if (!m_pages && m_expected.empty()) m_expected.assign(m_device.begin(), m_device.end());
}

std::optional<std::uint64_t> HostView::first_change(const support::ByteSet& bytes) const {
    if (m_pages || bytes.is_empty()) return std::nullopt;
    const std::uint64_t begin = bytes.runs().front().begin;
    if (!session::is_mapped(m_data + begin, bytes.runs().back().end - begin)) return begin;
    const std::scoped_lock lock(m_mutex);
    const std::byte* const expected = m_expected.empty() ? m_device.data() : m_expected.data();
    for (const support::ByteSet::Run& run : bytes.runs())
        if (std::memcmp(m_data + run.begin, expected + run.begin, run.size()) != 0)
            return std::mismatch(m_data + run.begin, m_data + run.end, expected + run.begin).first - m_data;
    return std::nullopt;
}

} // namespace ki::opencl
