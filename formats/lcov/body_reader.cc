#include <absl/container/flat_hash_map.h>

#include "formats/lcov/count.h"
#include "formats/lcov/reader.h"
#include "formats/lcov/tag.h"

namespace profuse::lcov {
namespace {

// The comma-separated fields of one record.
class Fields {
 public:
  // `syntax` is the record's form, for messages.
  Fields(std::string_view line, std::string_view value, std::string_view syntax)
      : line_(line), rest_(value), syntax_(syntax) {}

  void require(bool holds) const {
    if (!holds) throw malformed({}, "'{}' is not {}", excerpt(trim(line_)), syntax_);
  }

  [[nodiscard]] bool has_more() const { return has_more_; }

  std::string_view next() {
    require(has_more_);
    const size_t comma = rest_.find(',');
    has_more_ = comma != std::string_view::npos;
    const std::string_view field = rest_.substr(0, comma);
    rest_.remove_prefix(field.size() + (has_more_ ? 1 : 0));
    return field;
  }

  std::string_view last() {
    const size_t comma = rest_.rfind(',');
    require(comma != std::string_view::npos);
    const std::string_view field = rest_.substr(comma + 1);
    rest_ = rest_.substr(0, comma);
    return field;
  }

  // All that is left, commas included.
  [[nodiscard]] std::string_view rest() const {
    require(has_more_);
    return rest_;
  }

  u32 number() {
    const std::string_view field = next();
    const std::optional<u32> value = parse_number<u32>(field);
    if (value) return *value;
    require(is_digits(field));
    throw Error(diag::format_limit, "{} is above 4294967295, the largest number of a line or a block",
                excerpt(field));
  }

  bool take_prefix(char prefix) {
    const bool has_it = rest_.starts_with(prefix);
    rest_.remove_prefix(has_it ? 1 : 0);
    return has_it;
  }

  static bool is_digits(std::string_view text) {
    return !text.empty() && std::ranges::all_of(text, is_digit);
  }

 private:
  std::string_view line_;
  std::string_view rest_;
  std::string_view syntax_;
  bool has_more_ = true;
};

class BodyReader {
 public:
  BodyReader(std::string_view text, const Limits& limits) : text_(text), limits_(&limits) {}

  void read_line(std::string_view line) {
    ++line_number_;
    const auto [tag, value] = read_tag(line);
    switch (tag) {
      case Tag::da: read_da({line, value, "DA:LINE,COUNT[,CHECKSUM]"}); break;
      case Tag::brda: read_brda({line, value, "BRDA:LINE,BLOCK,BRANCH,COUNT"}); break;
      case Tag::ba: read_ba({line, value, "BA:LINE,STATE with a state of 0, 1 or 2"}); break;
      case Tag::fn: read_fn({line, value, "FN:LINE,[END,]NAME"}); break;
      case Tag::fnda: read_calls({line, value, "FNDA:COUNT,NAME"}, {}); break;
      case Tag::fnl: read_fnl({line, value, "FNL:INDEX,LINE[,END]"}); break;
      case Tag::fna: read_fna({line, value, "FNA:INDEX,COUNT,NAME"}); break;
      case Tag::mcdc:
        read_mcdc({line, value, "MCDC:LINE,SIZE,t|f,COUNT,INDEX,TEXT with INDEX below SIZE"});
        break;
      case Tag::ver: add_fingerprint({}, value); break;
      case Tag::summary: read_summary(line, value); break;
      case Tag::tn: body_.next_test_name = checked(value); break;
      case Tag::sf:
        throw malformed({}, "the section for {} starts here, but the one before it has no end_of_record",
                        value);
      case Tag::unknown: throw unknown_record(line);
      case Tag::nothing:
      case Tag::end: break;
    }
  }

  Body finish(const Intern& intern) {
    function_names_.resolve(body_.records.functions, &Function::name, intern);
    labels_.resolve(body_.records.branches, &Branch::label, intern);
    fingerprints_.resolve(body_.records.fingerprints, &Fingerprint::text, intern);
    return std::move(body_);
  }

 private:
  [[nodiscard]] std::string_view checked(std::string_view name) const {
    limits_->check_name(name);
    return name;
  }

  void add_field(Field::Kind kind, std::string_view text, size_t record) {
    body_.fields.push_back({static_cast<u32>(text.data() - text_.data()), static_cast<u32>(text.size()),
                            static_cast<u32>(record), kind});
  }

  void add_count(Field::Kind kind, std::string_view text, size_t record) {
    const bool is_valid =
        Fields::is_digits(text) || (kind == Field::Kind::taken && text == "-") || read_count(text);
    if (!is_valid) throw malformed({}, "the count '{}' is not a number", excerpt(text));
    add_field(kind, text, record);
  }

  void add_fingerprint(Fingerprint::Site site, std::string_view text) {
    if (text.empty()) return;
    fingerprints_.add(checked(text), body_.records.fingerprints.size());
    body_.records.fingerprints.push_back({.site = site, .origin = {no_input, line_number_}});
  }

  void add_function(const Function& function, const Fields& fields) {
    fields.require(!fields.rest().empty());
    function_names_.add(checked(fields.rest()), body_.records.functions.size());
    body_.records.functions.push_back(function);
  }

  // LF is the same in every run, so it is no field.
  void read_summary(std::string_view line, std::string_view value) {
    if (trim(line).starts_with("LF:")) {
      body_.claims_lines |= parse_number(value) > 0U;
    } else if (Fields::is_digits(value)) {
      add_field(Field::Kind::summary, value, 0);
    }
  }

  void read_da(Fields fields) {
    const Line record{fields.number()};
    add_count(Field::Kind::executions, fields.next(), body_.records.lines.size());
    body_.records.lines.push_back(record);
    if (!fields.has_more()) return;
    fields.require(fields.rest().find_first_of(", ") == std::string_view::npos);
    add_fingerprint(Fingerprint::Site::of(record), fields.rest());
  }

  void read_brda(Fields fields) {
    std::vector<Branch>& branches = body_.records.branches;
    Branch branch{fields.number()};
    if (fields.take_prefix('e')) {
      branch.kind = Branch::Kind::exception;
    } else if (fields.take_prefix('f')) {
      branch.kind = Branch::Kind::fall_through;
    }
    branch.is_unreachable = fields.take_prefix('U');
    branch.block = fields.number();
    add_count(Field::Kind::taken, fields.last(), branches.size());
    const std::string_view label = fields.rest();
    fields.require(!label.empty());
    const std::optional<u32> number = parse_number<u32>(label);
    if (number && (label.size() == 1 || label.front() != '0')) {
      branch.number = *number;
    } else {
      labels_.add(checked(label), branches.size());
    }
    branches.push_back(branch);
  }

  void read_ba(Fields fields) {
    const u32 line = fields.number();
    const std::string_view state = fields.rest();
    fields.require(state == "0" || state == "1" || state == "2");
    add_field(Field::Kind::state, state, body_.records.branches.size());
    body_.records.branches.push_back({.line = line, .number = states_on_line_[line]++});
  }

  void read_fn(Fields fields) {
    Function function{.start = fields.number()};
    if (starts_with_end_line(fields.rest())) function.end = fields.number();
    add_function(function, fields);
  }

  void read_calls(Fields fields, const Function& function) {
    add_count(Field::Kind::calls, fields.next(), body_.records.functions.size());
    add_function(function, fields);
  }

  void read_fnl(Fields fields) {
    const u32 index = fields.number();
    Function group{.start = fields.number()};
    if (fields.has_more()) group.end = fields.number();
    fields.require(!fields.has_more());
    if (!groups_.emplace(index, group).second)
      throw malformed({}, "the section already has an FNL:{}", index);
  }

  void read_fna(Fields fields) {
    const u32 index = fields.number();
    const auto group = groups_.find(index);
    if (group == groups_.end()) throw malformed({}, "no FNL:{} comes before this FNA", index);
    read_calls(fields, group->second);
  }

  void read_mcdc(Fields fields) {
    Condition condition{fields.number()};
    condition.is_unreachable = fields.take_prefix('U');
    condition.group_size = fields.number();
    const std::string_view sense = fields.next();
    condition.is_false = sense == "f";
    add_count(Field::Kind::outcome, fields.next(), body_.records.conditions.size());
    condition.index = fields.number();
    fields.require((sense == "t" || sense == "f") && condition.index < condition.group_size);
    body_.records.conditions.push_back(condition);
    add_fingerprint(Fingerprint::Site::of(condition), fields.rest());
  }

  std::string_view text_;
  const Limits* limits_;
  u64 line_number_ = 0;
  Body body_;
  PendingNames function_names_;
  PendingNames labels_;
  PendingNames fingerprints_;
  absl::flat_hash_map<u32, Function> groups_;
  absl::flat_hash_map<u32, u32> states_on_line_;
};

}  // namespace

Body read_body(std::string_view text, std::string_view file, const Limits& limits, const Intern& intern) {
  // A hole that a crash left in the file could otherwise pass for a part of a name.
  if (const size_t nul = text.find('\0'); nul != std::string_view::npos)
    throw placed_at_line_of(file, text.substr(nul), unknown_record(text.substr(nul, 1)));
  BodyReader reader(text, limits);
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = take_line(rest);
    at_line_of(file, line, [&] { reader.read_line(line); });
  }
  return reader.finish(intern);
}

}  // namespace profuse::lcov
