#include "stages/read/store_layout.h"

#include "formats/common/text.h"
#include "stages/read/loader.h"

namespace profuse::diag {
constexpr Diagnostic unknown_store_version{"unknown-store-version",
                                           "use the profuse that wrote it, or a later one"};
}  // namespace profuse::diag

namespace profuse::store_layout {
namespace {

constexpr std::string_view opening = "profuse store ";

std::string marker_in(const std::string& directory) { return fmt::format("{}/{}", directory, marker); }

}  // namespace

std::string day_file(Day day) { return spell(day) + ".partial"; }

std::optional<Day> day_of_file(std::string_view name) {
  const std::optional<Day> day = parse_day(name.substr(0, name.rfind('.')));
  return day && name == day_file(*day) ? day : std::nullopt;
}

bool is_private(std::string_view path) {
  if (path.find("profuse-") == std::string_view::npos) return false;
  return std::ranges::any_of(split(path, "/"), [](std::string_view name) {
    return name == rejected || name.starts_with(private_prefix);
  });
}

std::string marker_text(u64 store_id) {
  return fmt::format("{}{}\nid {:016x}\n", opening, version, store_id);
}

bool looks_like_marker(std::string_view bytes) { return without_utf8_mark(bytes).starts_with(opening); }

u64 read_marker(std::string_view bytes) {
  std::string_view rest = trim(without_utf8_mark(bytes));
  const auto number_after = [&](std::string_view label, int base) {
    const std::string_view line = trim(take_line(rest));
    rest = trim(rest);
    const std::optional<u64> number =
        line.starts_with(label) ? parse_number(line.substr(label.size()), base) : std::nullopt;
    if (!number) throw Error(diag::damaged_file, "a store's marker needs a line '{}NUMBER'", label).fatal();
    return *number;
  };
  if (const u64 found = number_after(opening, 10); found == 0 || found > version) {
    throw Error(diag::unknown_store_version,
                "this is a store of version {}, and this profuse reads up to version {}", found, version)
        .fatal();
  }
  return number_after("id ", 16);
}

bool is_store(const std::string& directory) {
  const std::optional<struct stat> status = status_of(marker_in(directory), STDIN_FILENO);
  return status && S_ISREG(status->st_mode);
}

std::optional<u64> find_store(const std::string& directory) {
  if (!is_store(directory)) return std::nullopt;
  const std::string path = marker_in(directory);
  try {
    return read_marker(load_head(path));
  } catch (const Error& error) {
    throw error.within(path);
  }
}

}  // namespace profuse::store_layout
