#include "formats/lcov/reader.h"
#include "formats/lcov/tag.h"

namespace profuse::lcov {

Likeness likeness_of(std::string_view bytes) {
  Likeness found = Likeness::no_record;
  for (std::string_view rest = without_utf8_mark(bytes); !rest.empty();) {
    const Tag tag = read_tag(take_line(rest)).tag;
    if (tag == Tag::nothing) continue;
    if (found == Likeness::one_record) return tag == Tag::unknown ? found : Likeness::two_records;
    if (tag != Tag::tn && tag != Tag::sf) return Likeness::none;
    found = Likeness::one_record;
  }
  return found;
}

SectionFinder::SectionFinder(std::string_view file, const Limits& limits) : limits_(&limits), rest_(file) {}

bool SectionFinder::open_next() try {
  test_name_.reset();
  while (!rest_.empty()) {
    ++line_;
    // Each of the files that cat has joined may start with a byte-order mark.
    const std::string_view line = without_utf8_mark(take_line(rest_));
    const auto [tag, value] = read_tag(line);
    if (tag == Tag::unknown || line.find('\0') != std::string_view::npos) throw unknown_record(line);
    if (tag == Tag::nothing || tag == Tag::end) continue;
    if (tag != Tag::tn && tag != Tag::sf)
      throw malformed({}, "'{}' is outside any section: no SF line comes before it", excerpt(trim(line)));
    limits_->check_name(value);
    if (tag == Tag::sf) {
      if (value.empty()) throw malformed({}, "the SF line has no path");
      path_ = value;
      return true;
    }
    test_name_ = value;
  }
  return false;
} catch (const Error& error) {
  Message message = error.message();
  message.place = at_line(line_);
  throw Error(std::move(message));
}

SectionFinder::Extent SectionFinder::find_end() const {
  Extent body;
  for (std::string_view rest = rest_; !rest.empty();) {
    const std::string_view line = trim_end(take_line(rest));
    ++body.lines;
    if (!line.ends_with(end_of_record) || trim(line) != end_of_record) continue;
    body.size = static_cast<size_t>(line.data() - rest_.data()) + line.size();
    if (body.size > std::numeric_limits<u32>::max())
      throw Error(diag::format_limit, at_line(line_), "the section that starts here is larger than 4 GiB");
    return body;
  }
  throw Error(diag::truncated_file, at_line(line_),
              "truncated file: the section for {} starts here, but has no end_of_record", path_);
}

bool SectionFinder::close(Extent body) {
  std::string_view after = rest_.substr(body.size);
  if (!trim_end(take_line(after)).empty()) return false;
  rest_ = after;
  line_ += body.lines;
  return true;
}

}  // namespace profuse::lcov
