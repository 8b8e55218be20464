#include "stages/read/inputs.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include <fnmatch.h>

#include "formats/common/name.h"
#include "formats/common/text.h"
#include "stages/read/loader.h"
#include "stages/read/store_layout.h"

namespace profuse::diag {
constexpr Diagnostic invalid_weight{"invalid-weight"};
constexpr Diagnostic unexamined_file{"unexamined-file",
                                     "if it is no archive of profiles, leave it out with --exclude"};
}  // namespace profuse::diag

namespace profuse {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view root_mark = "/./";

bool any_matches(const std::vector<std::string>& globs, std::span<const std::string> parts) {
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    const auto matches = [&](const char* path) { return ::fnmatch(glob.c_str(), path, 0) == 0; };
    if (glob.find('/') == std::string::npos)
      return matches(parts.back().c_str() + (parts.back().rfind('/') + 1));
    std::string path;
    for (size_t i = parts.size(); i-- > 0;) {
      const std::string& part = parts[i];
      path = path.empty() ? part : part + '/' + path;
      if (!part.empty() && matches(path.c_str())) return true;
    }
    return false;
  });
}

// `path` has a name for each level of archive. A leading "./" may be left out of each.
Choice choose_member(std::string_view wanted, std::span<const std::string> path) {
  const auto without_dot = [](std::string_view name) { return name.substr(name.starts_with("./") ? 2 : 0); };
  for (const std::string& level : path) {
    const std::string_view name = without_dot(level);
    wanted = without_dot(wanted);
    if (wanted == name) return Choice::take;
    if (!wanted.starts_with(name) || wanted[name.size()] != ':') return Choice::exclude;
    wanted.remove_prefix(name.size() + 1);
  }
  return Choice::take_if_archive;
}

Input parse_list_line(std::string_view line, Weights weights) {
  const size_t comma = line.find(',');
  if (comma == std::string_view::npos) return {std::string(line)};
  // A comma usually ends a weight, but a path may have one too.
  std::error_code ignored;
  if (!parse_number(line.substr(0, comma)) && fs::exists(line, ignored)) return {std::string(line)};
  return parse_weighted_input(line, weights);
}

}  // namespace

std::string_view without_compression_suffixes(std::string_view path) {
  for (const std::string_view suffix : {".gz", ".zst", ".xz", ".bz2", ".lz4"}) {
    if (path.ends_with(suffix))
      return without_compression_suffixes(path.substr(0, path.size() - suffix.size()));
  }
  return path;
}

std::string matching_path(std::string_view path) {
  path = without_compression_suffixes(path);
  const bool is_normal =
      path.find("./") == std::string_view::npos && path.find("//") == std::string_view::npos;
  return is_normal ? std::string(path) : fs::path(path).lexically_normal().native();
}

std::string_view Input::root() const {
  const std::string_view whole = path;
  if (was_found()) return whole.substr(0, std::max(root_size, has_roots ? path.find('/', root_size) + 1 : 0));
  const size_t mark = path.rfind(root_mark);
  return whole.substr(0, mark == std::string::npos ? 0 : mark + root_mark.size());
}

std::string Input::path_with_root() const {
  const std::string_view start = root();
  if (start.empty() || start.ends_with(root_mark)) return path;
  return fmt::format("{}./{}", start, path.substr(start.size()));
}

std::string Input::matching_path() const {
  const size_t start = root().size();
  return profuse::matching_path(std::string_view(path).substr(start > 0 ? start : path.rfind('/') + 1));
}

std::optional<std::string_view> Input::child_with(std::string_view member) const {
  const std::string_view folder = roots_folder ? *roots_folder : std::string_view();
  member.remove_prefix(member.starts_with('/') ? 1 : 0);
  if (!member.starts_with(folder)) return std::nullopt;
  member.remove_prefix(folder.size());
  return member.substr(0, member.find('/'));
}

Input parse_weighted_input(std::string_view text, Weights weights) {
  const size_t comma = text.find(',');
  const std::optional<Weight> weight = parse_weight(text.substr(0, comma));
  if (comma == std::string_view::npos || comma + 1 == text.size() || !weight ||
      (weights == Weights::whole && text.find('.') < comma)) {
    throw Error(diag::invalid_weight, "'{}' is not WEIGHT,FILE: input weight must be a positive integer{}",
                text, weights == Weights::whole ? "" : ", or a decimal fraction such as 0.25");
  }
  return {std::string(text.substr(comma + 1)), *weight};
}

std::vector<Input> read_input_list(const std::string& path, const SizeLimit& limit, Weights weights) {
  std::vector<Input> inputs;
  for_each_listed(path, limit,
                  [&](std::string_view line) { inputs.push_back(parse_list_line(line, weights)); });
  return inputs;
}

bool is_named_as_archive(std::string_view path) {
  path = without_compression_suffixes(path);
  constexpr std::array suffixes = {".tar", ".tgz", ".tzst", ".txz", ".tbz", ".tbz2", ".zip", ".7z", ".rar"};
  return std::ranges::any_of(suffixes, [&](const char* suffix) { return path.ends_with(suffix); });
}

Choice Selection::choose(std::span<const std::string> path) const {
  if (path.back().empty()) return Choice::take_if_archive;
  if (!member.empty()) return choose_member(member, path.subspan(1));
  if (any_matches(excludes, path) || store_layout::is_private(path.back())) return Choice::exclude;
  if (includes.empty() || any_matches(includes, path)) return Choice::take;
  const auto chooses_archives = [](std::string_view glob) {
    return is_named_as_archive(glob.substr(0, glob.find_last_not_of(".*") + 1));
  };
  if (!enters_found_archives || (path.size() == 1 && std::ranges::any_of(includes, chooses_archives)))
    return Choice::exclude;
  return Choice::take_if_archive;
}

bool Selection::is_excluded(const std::string& path) const { return any_matches(excludes, {&path, 1}); }

Message unexamined(const Error& error) {
  return {diag::unexamined_file, "left out, although it may be an archive of files that --include takes: {}",
          error.what()};
}

bool Selection::is_in_shard(std::string_view path) const {
  return shards == 1 || md5_hash(fs::path(path).lexically_normal().native()) % shards == shard;
}

}  // namespace profuse
