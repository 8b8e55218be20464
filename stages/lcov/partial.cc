#include "stages/lcov/partial.h"

#include "formats/lcov/writer.h"
#include "formats/partial/codec.h"

namespace profuse::partial {

// These leave out the names and the optional lines, which are stored after the lists.
template <>
struct Members<lcov::Function> {
  static auto of(auto& function) { return std::tie(function.count, function.has_other_start); }
};
template <>
struct Members<lcov::Branch> {
  static auto of(auto& branch) {
    return std::tie(branch.line, branch.block, branch.number, branch.kind, branch.is_unreachable,
                    branch.is_evaluated, branch.count);
  }
};
template <>
struct Members<lcov::Condition> {
  static auto of(auto& condition) {
    return std::tie(condition.line, condition.group_size, condition.index, condition.is_false,
                    condition.is_unreachable, condition.count);
  }
};
template <>
struct Members<lcov::Line> {
  static auto of(auto& line) { return std::tie(line.line, line.count); }
};
template <>
struct Members<lcov::Fingerprint> {
  static auto of(auto& fingerprint) {
    auto& site = fingerprint.site;
    return std::tie(site.kind, site.line, site.group_size, site.index, site.is_false);
  }
};

}  // namespace profuse::partial

namespace profuse::lcov {
namespace {

constexpr std::string_view payload_magic{"\0lcov", 5};

template <class Record>
void write_texts(partial::Encoder& out, const std::vector<Record>& records, const Name* Record::* member) {
  for (const Record& record : records) out(record.*member != nullptr ? (record.*member)->text : "");
}

std::string write_source(MergedSource& source) {
  partial::Encoder out;
  for (auto& [name, records] : source.tests) {
    sort_for_output(records);
    out(source.path->text, name->text);
    for_each_list([&](const auto& list) { out(list); }, records);
    for (const Function& function : records.functions) {
      for (const std::optional<u32> line : {function.start, function.end}) out(line ? u64{*line} + 1 : 0);
    }
    write_texts(out, records.functions, &Function::name);
    write_texts(out, records.branches, &Branch::label);
    write_texts(out, records.fingerprints, &Fingerprint::text);
    records = {};
  }
  return out.take();
}

template <class Record>
void read_texts(partial::Decoder& in, std::vector<Record>& records, const Name* Record::* member,
                const Intern& intern) {
  PendingNames names;
  for (size_t i = 0; i < records.size(); ++i) {
    const auto text = in.read<std::string_view>();
    in.require(!text.empty() || std::is_same_v<Record, Branch>, "an empty name");
    if (!text.empty()) names.add(text, i);
  }
  names.resolve(records, member, intern);
}

std::optional<u32> read_optional_line(partial::Decoder& in) {
  const auto stored = in.read<u64>();
  in.require(stored <= u64{1} << 32U, "a number that is too large");
  return stored > 0 ? std::optional(static_cast<u32>(stored - 1)) : std::nullopt;
}

}  // namespace

bool looks_like_payload(std::string_view bytes) { return bytes.starts_with(payload_magic); }

Pieces write_payload(Merged merged) {
  Pieces pieces(1 + merged.sources.size());
  pieces.front() = payload_magic;
  parallel_for(merged.sources.size(), [&](size_t i) { pieces[1 + i] = write_source(merged.sources[i]); });
  return pieces;
}

std::vector<StoredSection> read_payload(std::string_view bytes, const Intern& intern) {
  std::vector<StoredSection> sections;
  for (partial::Decoder in(bytes.substr(payload_magic.size())); !in.reader().empty();) {
    auto& [path, test_name, records] = sections.emplace_back();
    in(path, test_name);
    for_each_list([&](auto& list) { in(list); }, records);
    for (Function& function : records.functions) {
      function.start = read_optional_line(in);
      function.end = read_optional_line(in);
    }
    read_texts(in, records.functions, &Function::name, intern);
    read_texts(in, records.branches, &Branch::label, intern);
    read_texts(in, records.fingerprints, &Fingerprint::text, intern);
    for (const Branch& branch : records.branches)
      in.require(branch.kind <= Branch::Kind::exception, "an unknown kind of branch");
    for (const Fingerprint& fingerprint : records.fingerprints)
      in.require(fingerprint.site.kind <= Fingerprint::Kind::condition, "an unknown kind of checksum");
  }
  return sections;
}

}  // namespace profuse::lcov
