#include "formats/common/yaml_reader.h"

#include <new>

#include <yaml.h>

#include "formats/common/text.h"

namespace profuse::diag {
constexpr Diagnostic yaml_alias{"yaml-alias", "spell it out"};
}  // namespace profuse::diag

namespace profuse::yaml {

// libyaml's state, and the next event.
struct Reader::Parser {
  explicit Parser(std::string_view document) : text(document) {
    if (yaml_parser_initialize(&state) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(
        &state, reinterpret_cast<const unsigned char*>(text.empty() ? "" : text.data()), text.size());
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  Parser(Parser&&) = delete;
  Parser& operator=(Parser&&) = delete;
  ~Parser() {
    yaml_event_delete(&event);
    yaml_parser_delete(&state);
  }

  void advance() {
    yaml_event_delete(&event);
    if (yaml_parser_parse(&state, &event) != 0) return;
    if (state.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    if (state.error == YAML_READER_ERROR) {
      throw malformed(line_at(text, state.problem_offset), "invalid YAML: {}", state.problem);
    }
    if (state.stream_end_produced != 0 || (state.eof != 0 && state.unread <= 1)) {
      throw Error(diag::truncated_file, line_at(text, trim_end(text).size()),
                  "truncated file: the YAML stops short ({})", state.problem);
    }
    throw malformed(at_line(state.problem_mark.line + 1), "invalid YAML: {}", state.problem);
  }

  bool skip_if(yaml_event_type_t type) {
    if (event.type != type) return false;
    advance();
    return true;
  }

  [[nodiscard]] Place place() const { return at_line(event.start_mark.line + 1); }

  void require(yaml_event_type_t type, const char* what) const {
    if (event.type == YAML_ALIAS_EVENT) throw Error(diag::yaml_alias, place(), "YAML aliases are not read");
    if (event.type != type) throw malformed(place(), "{} was expected here", what);
  }

  [[nodiscard]] std::string_view scalar(const char* what) const {
    require(YAML_SCALAR_EVENT, what);
    return {reinterpret_cast<const char*>(event.data.scalar.value), event.data.scalar.length};
  }

  std::string_view text;
  yaml_parser_t state{};
  yaml_event_t event{};
};

std::string_view first_content_line(std::string_view text) {
  while (!text.empty()) {
    std::string_view line = trim(take_line(text));
    if (line.starts_with("---")) line = trim(line.substr(3));
    if (!line.empty() && line.front() != '#' && line.front() != '%') return line;
  }
  return {};
}

Reader::Reader(std::string_view text) : parser_(std::make_unique<Parser>(text)) {
  parser_->advance();
  parser_->skip_if(YAML_STREAM_START_EVENT);
  parser_->require(YAML_DOCUMENT_START_EVENT, "a YAML document");
  parser_->advance();
}

Reader::~Reader() = default;

bool Reader::finish() {
  parser_->require(YAML_DOCUMENT_END_EVENT, "the end of the document");
  const bool is_marked = parser_->event.data.document_end.implicit == 0;
  parser_->advance();
  if (parser_->event.type != YAML_STREAM_END_EVENT) {
    throw Error(diag::joined_profiles, place(), "a second YAML document starts here");
  }
  return is_marked;
}

Place Reader::place() const { return parser_->place(); }

bool Reader::at_list() const { return parser_->event.type == YAML_SEQUENCE_START_EVENT; }

std::string Reader::text() {
  std::string text(parser_->scalar("text"));
  parser_->advance();
  return text;
}

u64 Reader::number(u64 most) {
  const std::string_view text = parser_->scalar("a number");
  const std::optional<u64> number = parse_c_number(text);
  if (!number || *number > most)
    throw malformed(place(), "'{}' is not a whole number from 0 to {}", excerpt(text), most);
  parser_->advance();
  return *number;
}

bool Reader::boolean() {
  const std::string_view text = parser_->scalar("true or false");
  const bool is_true = text == "true" || text == "True" || text == "TRUE";
  if (!is_true && text != "false" && text != "False" && text != "FALSE") {
    throw malformed(place(), "'{}' is neither true nor false", excerpt(text));
  }
  parser_->advance();
  return is_true;
}

bool Reader::begin_list() {
  const bool is_missing = parser_->event.type == YAML_SCALAR_EVENT && parser_->event.data.scalar.length == 0;
  if (!is_missing) parser_->require(YAML_SEQUENCE_START_EVENT, "a list");
  parser_->advance();
  return !is_missing;
}

bool Reader::end_list() { return parser_->skip_if(YAML_SEQUENCE_END_EVENT); }

void Reader::begin_map() {
  parser_->require(YAML_MAPPING_START_EVENT, "a map of keys and values");
  parser_->advance();
}

bool Reader::end_map() { return parser_->skip_if(YAML_MAPPING_END_EVENT); }

void Reader::skip_unknown(const std::string& key) {
  constexpr int deepest = 32;  // libyaml takes quadratic time over deep nesting
  unknown_keys.insert(excerpt(key));
  int depth = 0;
  do {
    const yaml_event_type_t type = parser_->event.type;
    if (type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT) ++depth;
    if (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT) --depth;
    if (depth > deepest)
      throw malformed(place(), "the value of '{}' is nested over {} deep", excerpt(key), deepest);
    parser_->advance();
  } while (depth > 0);
}

void Reader::fail_missing(Place place, std::string_view key) {
  throw Error(diag::missing_key, place, "the key '{}' is missing", key);
}

}  // namespace profuse::yaml
