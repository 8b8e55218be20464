#include <algorithm>

#include "formats/common/gcov_magic.h"
#include "formats/common/reader.h"
#include "formats/sample/gcov.h"

namespace profuse::diag {
constexpr Diagnostic unknown_autofdo_version{
    "unknown-autofdo-version",
    "profuse reads 407*, 1, 2 and 3; if a newer tool wrote the file, update profuse"};
constexpr Diagnostic mislabelled_autofdo{"mislabelled-autofdo"};
constexpr Diagnostic lipo_profile{"lipo-profile", "make it again with a current create_gcov"};
constexpr Diagnostic big_endian_autofdo{"big-endian-autofdo"};
}  // namespace profuse::diag

namespace profuse::sample::gcov {
namespace {

constexpr std::string_view big_endian_magic = "gcda";

constexpr Location unpack(u32 location) { return location_at(location >> 16U, location & largest_field); }

class GcovReader {
 public:
  GcovReader(std::string_view bytes, const Limits& limits, Records& out)
      : in_(bytes), limits_(&limits), out_(&out) {}

  void read() {
    read_header();
    if (is_version_3()) skip_summary();
    read_names();
    read_functions();
    // GCC also reads files that lack these two sections.
    if (!in_.empty()) read_modules();
    if (!in_.empty()) read_working_set();
    if (!in_.empty()) {
      throw Error(diag::joined_profiles, in_.place(), "{} bytes follow the end of the profile",
                  in_.rest().size());
    }
  }

 private:
  [[nodiscard]] bool is_version_3() const { return out_->encoding == Encoding::gcov_3; }

  void read_header() {
    in_.bytes(magic.size(), "the magic");
    const u32 version = in_.read<u32>("the version");
    const auto* known = std::ranges::find(version_words, version);
    if (known == version_words.end()) {
      throw Error(diag::unknown_autofdo_version, at_offset(word_size), "unsupported AutoFDO version {}",
                  version);
    }
    out_->encoding = static_cast<Encoding>(known - version_words.begin());
    in_.read<u32>("the header");
    if (out_->encoding == Encoding::gcov_407 && Reader(in_).read<u32>("the first section") == summary_tag) {
      out_->encoding = Encoding::gcov_3;
      out_->warnings.push_back(
          Message(diag::mislabelled_autofdo,
                  "the file is labelled 407* but laid out as version 3, and is taken as version 3"));
    }
  }

  void expect_tag(u32 tag, const char* section) {
    const Place place = in_.place();
    if (const u32 found = in_.read<u32>(section); found != tag) {
      throw damaged(place, "{} should start here, with the tag {:#x}, but there is {:#x}", section, tag,
                    found);
    }
    if (tag != summary_tag) in_.read<u32>(section);
  }

  // Summaries cannot be added, so the writer makes a new one.
  void skip_summary() {
    expect_tag(summary_tag, "the summary");
    in_.array(5, sizeof(u64), "the summary");
    in_.array(in_.read<u64>("the summary"), word_size + 2 * sizeof(u64), "the summary's cutoffs");
  }

  // Returns whether string lengths count words, as they do in some files labelled version 2. The first name
  // is empty, and shows which: its NUL is either padded to a word or followed at once by the next field. If
  // it is the only name, that field is a tag which itself starts with three zeros.
  [[nodiscard]] bool has_word_strings(u32 names) const {
    using namespace std::string_view_literals;
    if (out_->encoding != Encoding::gcov_2) return !is_version_3();
    if (!in_.rest().starts_with("\1\0\0\0\0\0\0\0"sv)) return false;
    return names > 1 || !in_.rest().substr(2 * word_size).starts_with('\xac');
  }

  std::string_view read_string(size_t unit, const char* what) {
    const Place place = in_.place();
    const std::string_view stored = in_.array(in_.read<u32>(what), unit, what);
    const std::string_view text = stored.substr(0, stored.find('\0'));
    if (!stored.empty() && (text.size() + unit) / unit * unit != stored.size()) {
      throw damaged(place, "{} does not end where its length says", what);
    }
    limits_->check_name(text, place);
    return text;
  }

  void read_names() {
    expect_tag(names_tag, "the names");
    std::vector<std::string_view> files;
    if (is_version_3()) {
      const u32 count = in_.read<u32>("the number of files");
      in_.require(count, word_size, "the source files");
      for (u32 i = 0; i < count; ++i) files.push_back(read_string(1, "a source file's name"));
    }
    const u32 count = in_.read<u32>("the number of names");
    in_.require(count, word_size, "the names");
    const size_t unit = has_word_strings(count) ? word_size : 1;
    if (unit == word_size && out_->encoding == Encoding::gcov_2) {
      out_->warnings.push_back(Message(
          diag::mislabelled_autofdo,
          "the file is labelled version 2 but has version 1's strings, which crash GCC; they are repaired"));
    }
    for (u32 i = 0; i < count; ++i) {
      Symbol& symbol = out_->symbols.emplace_back(Symbol{read_string(unit, "a name")});
      if (symbol.name.empty()) empty_names_end_ = i + 1;
      if (!is_version_3()) continue;
      const Place place = in_.place();
      const u32 file = in_.read<u32>("a name's file index");
      if (file < files.size()) {
        symbol.file = files[file];
      } else if (file != no_file && !symbol.name.empty()) {
        throw damaged(place, "file index {} is out of range: there are {} files", file, files.size());
      }
    }
  }

  template <class Width>
  u32 symbol_at(const char* field) const {
    const u64 index = load<Width>(field);
    const size_t names = out_->symbols.size() - 1;
    if (index >= names) {
      throw damaged(in_.place_of(field), "name index {} is out of range: there are {} names", index, names);
    }
    if (index < empty_names_end_ && out_->symbols[index + 1].name.empty()) {
      throw damaged(in_.place_of(field), "name index {} is the empty name, to which nothing may refer",
                    index);
    }
    return static_cast<u32>(index + 1);
  }

  void read_functions() {
    expect_tag(functions_tag, "the functions");
    for (u32 count = in_.read<u32>("the number of functions"); count > 0; --count) {
      const u64 head = in_.read<u64>("a head count");
      const u64 timestamp = is_version_3() ? in_.read<u64>("a timestamp") : 0;
      BodyHeader& header = out_->header_of(read_body(0, 0));
      header.head = head;
      header.timestamp = timestamp;
    }
  }

  size_t read_body(Location call_site, u64 depth) {
    limits_->check_nesting(depth, in_.place());
    const char* fields = in_.bytes(3 * word_size, "a function").data();
    const size_t body = out_->open(call_site, symbol_at<u32>(fields));
    u64 total = 0;
    for (u32 positions = load<u32>(fields + word_size); positions > 0; --positions) {
      total = saturating_add(total, read_position());
    }
    for (u32 callees = load<u32>(fields + 2 * word_size); callees > 0; --callees) {
      const size_t callee = read_body(unpack(in_.read<u32>("a call site")), depth + 1);
      total = saturating_add(total, out_->records[callee].count);
    }
    out_->records[body].count = total;
    out_->close(body);
    return body;
  }

  u64 read_position() {
    const char* position = in_.bytes(4 * word_size, "a position").data();
    const Location location = unpack(load<u32>(position));
    const u64 count = load<u64>(position + 2 * word_size);
    out_->add(location, count, Records::no_symbol, Kind::position);
    for (u32 targets = load<u32>(position + word_size); targets > 0; --targets) {
      const char* target = in_.bytes(5 * word_size, "a call target").data();
      if (load<u32>(target) != call_target_type) {
        throw damaged(in_.place_of(target), "a call target has type {}, but only type 7 is defined",
                      load<u32>(target));
      }
      out_->add(location, load<u64>(target + 3 * word_size), symbol_at<u64>(target + word_size),
                Kind::target);
    }
    return count;
  }

  void read_modules() {
    expect_tag(modules_tag, "the module grouping");
    const Place place = in_.place();
    if (const u32 count = in_.read<u32>("the number of modules"); count != 0) {
      throw Error(diag::lipo_profile, place,
                  "the profile groups {} modules for LIPO, which no release of GCC reads", count);
    }
  }

  void read_working_set() {
    expect_tag(working_set_tag, "the working set");
    for (WorkingSetBucket& bucket : out_->working_set.emplace()) {
      bucket = {in_.read<u32>("the working set"), in_.read<u64>("the working set")};
    }
  }

  Reader in_;
  const Limits* limits_;
  Records* out_;
  u64 empty_names_end_ = 0;  // one past the last empty name, so that most references skip that check
};

}  // namespace

bool looks_like(std::string_view bytes) {
  if (is_gcda(bytes)) return false;
  return bytes.starts_with(magic) ||
         (bytes.starts_with(big_endian_magic) && bytes.find('\0') != std::string_view::npos);
}

void read(std::string_view bytes, const Limits& limits, Records& out) {
  if (!bytes.starts_with(magic)) {
    throw Error(diag::big_endian_autofdo, at_offset(0),
                "this AutoFDO profile is big-endian, and profuse reads only little-endian ones");
  }
  out.clear();
  GcovReader(bytes, limits, out).read();
}

}  // namespace profuse::sample::gcov
