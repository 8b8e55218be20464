#include "formats/lcov/writer.h"

#include <span>

#include <fmt/format.h>

#include "formats/lcov/tag.h"

namespace profuse::lcov {
namespace {

// Removes the digits at the start of `text`, and returns a key that orders them as a number.
std::pair<size_t, std::string_view> take_digits(std::string_view& text) {
  std::string_view digits = leading_digits(text);
  text.remove_prefix(digits.size());
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  return {digits.size(), digits};
}

std::strong_ordering compare_naturally(std::string_view a, std::string_view b) {
  const std::strong_ordering by_bytes = a <=> b;
  while (!a.empty() && !b.empty()) {
    if (is_digit(a.front()) && is_digit(b.front())) {
      if (const auto order = take_digits(a) <=> take_digits(b); std::is_neq(order)) return order;
      continue;
    }
    if (a.front() != b.front()) return static_cast<u8>(a.front()) <=> static_cast<u8>(b.front());
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  return a.empty() && b.empty() ? by_bytes : a.size() <=> b.size();
}

// `digits` holds the text of a label that is a number.
std::string_view label_of(const Branch& branch, const fmt::format_int& digits) {
  return branch.label != nullptr ? branch.label->text : std::string_view(digits.data(), digits.size());
}

bool is_branch_before(const Branch& a, const Branch& b) {
  if (a.line != b.line || a.block != b.block || (a.label == nullptr && b.label == nullptr))
    return a.key() < b.key();
  return std::is_lt(
      compare_naturally(label_of(a, fmt::format_int(a.number)), label_of(b, fmt::format_int(b.number))));
}

class SectionWriter {
 public:
  SectionWriter(const Section& section, std::string& out) : section_(&section), out_(&out) {}

  void write(std::string_view path, std::string_view test_name, Style style) {
    if (style == Style::lcov) put("TN:", test_name, "\n");
    put("SF:", path, "\n");
    if (const std::string_view version = fingerprint_of({}); !version.empty()) put("VER:", version, "\n");
    write_functions();
    write_branches();
    write_conditions();
    write_lines(style);
    put("end_of_record\n");
  }

 private:
  void append(std::string_view text) { out_->append(text); }
  void append(u64 number) {
    const fmt::format_int digits(std::min(number, max_count));
    out_->append(digits.data(), digits.size());
  }
  void put(const auto&... parts) { (append(parts), ...); }

  void put_ratio(std::string_view found_tag, std::string_view hit_tag, Ratio ratio) {
    put(found_tag, ratio.found, "\n", hit_tag, ratio.hit, "\n");
  }

  [[nodiscard]] std::string_view fingerprint_of(const Fingerprint::Site& site) const {
    const auto found = std::ranges::lower_bound(section_->fingerprints, site, {}, &Fingerprint::site);
    return found != section_->fingerprints.end() && found->site == site ? found->text->text : "";
  }

  void write_functions() {
    for (const Function& function : section_->functions) {
      if (!function.start) continue;
      put("FN:", *function.start, ",");
      // A name such as "12,x" would pass for an end line and a name.
      if (function.end || starts_with_end_line(function.name->text))
        put(function.end.value_or(*function.start), ",");
      put(function.name->text, "\n");
    }
    for (const Function& function : section_->functions)
      put("FNDA:", function.count, ",", function.name->text, "\n");
    put_ratio("FNF:", "FNH:", ratio_of(section_->functions));
  }

  void write_branches() {
    if (section_->branches.empty()) return;
    for (const Branch& branch : section_->branches) {
      put("BRDA:", branch.line, ",");
      if (branch.kind != Branch::Kind::plain) put(branch.kind == Branch::Kind::exception ? "e" : "f");
      if (branch.is_unreachable) put("U");
      put(branch.block, ",", label_of(branch, fmt::format_int(branch.number)));
      branch.is_evaluated ? put(",", branch.count, "\n") : put(",-\n");
    }
    put_ratio("BRF:", "BRH:", ratio_of(section_->branches));
  }

  void write_conditions() {
    if (section_->conditions.empty()) return;
    for (const Condition& condition : section_->conditions) {
      put("MCDC:", condition.line, condition.is_unreachable ? ",U" : ",", condition.group_size,
          condition.is_false ? ",f," : ",t,", condition.count, ",", condition.index, ",",
          fingerprint_of(Fingerprint::Site::of(condition)), "\n");
    }
    put_ratio("MCF:", "MCH:", ratio_of(section_->conditions));
  }

  void write_lines(Style style) {
    for (const Line& line : section_->lines) {
      put("DA:", line.line, ",", line.count);
      const std::string_view checksum = fingerprint_of(Fingerprint::Site::of(line));
      checksum.empty() ? put("\n") : put(",", checksum, "\n");
    }
    const Ratio ratio = ratio_of(section_->lines);
    style == Style::bazel ? put("LH:", ratio.hit, "\nLF:", ratio.found, "\n")
                          : put_ratio("LF:", "LH:", ratio);
  }

  const Section* section_;
  std::string* out_;
};

}  // namespace

void sort_for_output(Section& section) {
  std::ranges::sort(section.functions, {},
                    [](const Function& function) { return std::pair(function.start, function.name->text); });
  if (!std::ranges::is_sorted(section.branches, is_branch_before))
    std::ranges::sort(section.branches, is_branch_before);
  std::ranges::sort(section.fingerprints, {}, [](const Fingerprint& fingerprint) {
    return std::pair(fingerprint.site, fingerprint.text->text);
  });
}

void reduce_to_version_1(Section& section) {
  for (Function& function : section.functions) function.end.reset();
  for (Branch& branch : section.branches) {
    branch.kind = Branch::Kind::plain;
    branch.is_unreachable = false;
  }
  section.conditions.clear();
  std::erase_if(section.fingerprints, [](const Fingerprint& fingerprint) {
    return fingerprint.site.kind != Fingerprint::Kind::checksum;
  });
}

void number_labels(std::vector<Branch>& branches) {
  const auto is_same_block = [](const Branch& a, const Branch& b) {
    return a.line == b.line && a.block == b.block;
  };
  for_each_run(std::span(branches), is_same_block, [](std::span<Branch> block) {
    if (std::ranges::none_of(block, [](const Branch& branch) { return branch.label != nullptr; })) return;
    for (u32 number = 0; Branch& branch : block) {
      branch.label = nullptr;
      branch.number = number++;
    }
  });
}

size_t likely_size(const Section& section) {
  constexpr size_t line_size = 16;
  size_t size = 0;
  for_each_list([&](const auto& list) { size += line_size * list.size(); }, section);
  for (const Function& function : section.functions) size += line_size + 2 * function.name->text.size();
  return size;
}

void write_section(std::string_view path, std::string_view test_name, const Section& section, Style style,
                   std::string& out) {
  SectionWriter(section, out).write(path, test_name, style);
}

}  // namespace profuse::lcov
