#include "stages/common/file_facts.h"

#include "formats/common/text.h"

namespace profuse::diag {
constexpr Diagnostic no_final_newline{"no-final-newline", "if the file is whole, end it with a newline"};
constexpr Diagnostic no_end_marker{"no-end-marker", "if the file is whole, end it with a line of three dots"};
}  // namespace profuse::diag

namespace profuse {

std::optional<Message> find_conflict(const Traits& ours, std::string_view our_name, const Traits& theirs,
                                     std::string_view their_name) {
  for (const auto& [conflict, value] : ours) {
    const auto other = theirs.find(conflict);
    if (other == theirs.end() || other->second == value) continue;
    return Message(diag::incompatible_profiles, "{}: {} {}, but {} {}", conflict, our_name, value, their_name,
                   other->second);
  }
  return std::nullopt;
}

Traits FileFacts::trait_values() const {
  Traits values;
  for (const Trait& trait : traits) values.emplace(trait.conflict, trait.value);
  return values;
}

bool is_payload(bool has_magic, const InputFile& input) {
  if (has_magic != input.is_partial())
    throw damaged({}, "the content of a partial merge and its wrapping do not belong together");
  return has_magic;
}

void check_last_line(std::string_view text, FileFacts& facts) {
  const std::string_view last = trim(text.substr(text.rfind('\n') + 1));
  if (last.empty() || last.front() == '#') return;
  facts.warnings.push_back(Message(diag::no_final_newline, line_at(text, text.size()),
                                   "the last line has no newline, so its count may be cut short"));
}

Message missing_end_marker() {
  return {diag::no_end_marker, "the closing '...' is missing, so the file may be truncated"};
}

}  // namespace profuse
