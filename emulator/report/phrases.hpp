// The parts that the wordings of all findings share.
#pragma once

#include "report/wording.hpp"

namespace ki::report {

/// One line of the user's text, cut off after about `limit` bytes.
std::string shortened(std::string_view text, std::size_t limit);

/// "(1,0,0)"
std::string coordinates(const ir::Index& index);

/// "local variable 'tile'"
std::string object_name(const ir::Object& object);
/// "index 3 of local variable 'tile'"
std::string element_name(const ir::Object& object, std::uint64_t offset);

/// Writes a diagnostic about one group.
class DiagnosticBuilder {
public:
    DiagnosticBuilder(const Subject& subject, std::uint64_t group, Kind kind = {}, std::uint64_t count = 0);

    const ir::Kernel& kernel() const { return m_subject.kernel; }
    const ir::LanguageRow& language() const { return ir::row(m_subject.language); }
    /// Whether a site is in a module's listing, for want of a source line.
    bool is_listed(ir::SiteId site) const;
    /// Returns a builder that names the items of another group.
    DiagnosticBuilder about(std::uint64_t group) const { return {m_subject, group}; }
    const ir::Group& group() const { return m_group; }
    std::uint32_t sub_group_size() const { return m_subject.range.sub_group_size; }
    std::string group_name() const { return "group " + coordinates(m_group.id); }
    /// "item 3", "items 0-4, 7", "items 1, 3, ..., 63", or in a group of several dimensions "items (0-3,2-3)".
    std::string name(const Items& items) const;
    /// The same with a verb in the present tense: "item 3 waits", "items 0-4 wait".
    std::string name(const Items& items, std::string_view verb) const;
    std::string full_name(std::uint32_t item) const;

    /// Labels at one place are joined. Nothing happens if there is no site.
    void label(ir::SiteId site, const std::string& text);
    /// Labels each call that led to `site`.
    void label_calls(ir::SiteId site, const Items& items);
    void note(std::string topic, std::string text);
    Diagnostic finish(std::string message);

private:
    void add_listing();

    const Subject& m_subject;
    ir::Group m_group;
    Diagnostic m_diagnostic;
    ir::SiteId m_first_site = ir::none;
};

/// "items 0-4 wait here in iteration 2", of one of the parties.
std::string activity_among(const DiagnosticBuilder& builder, const std::vector<Party>& parties, const Party& party);
/// " on line 7 via line 14 in iteration 2"
std::string whereabouts(const ir::Kernel& kernel, const Party& party, bool with_flags);
/// "item 3 of group (1,0,0) writes"
std::string activity(const DiagnosticBuilder& builder, const Race::Side& side, bool with_group);

Diagnostic describe(DiagnosticBuilder builder, const Divergence& divergence, std::uint64_t count);
Diagnostic describe(DiagnosticBuilder builder, const Deadlock& deadlock, std::uint64_t count);
/// Describes a wait that only some devices would end.
Diagnostic describe_lack(DiagnosticBuilder builder, const Deadlock& deadlock);
Diagnostic describe(DiagnosticBuilder builder, const Race& race, std::uint64_t count);
Diagnostic describe(DiagnosticBuilder builder, std::uint32_t item, const ItemFault& fault, std::uint64_t count);
Diagnostic describe(DiagnosticBuilder builder, std::uint32_t item, const UndefinedUse& use, std::uint64_t count);

} // namespace ki::report
