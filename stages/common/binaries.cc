#include "stages/common/binaries.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "formats/common/text.h"
#include "stages/common/debuginfod.h"

namespace profuse::diag {
constexpr Diagnostic missing_debug_directory{"missing-debug-directory"};
}  // namespace profuse::diag

namespace profuse {
namespace {

namespace fs = std::filesystem;

std::string spell(std::string_view build_id) { return build_id.empty() ? "<None>" : to_hex(build_id); }

}  // namespace

BinaryFinder::BinaryFinder(BinarySearch search, u64 memory_limit)
    : search_(std::move(search)), memory_limit_(memory_limit) {
  for (const std::string& path : search_.paths) {
    const elf::File file(path);
    named_.push_back({path, std::string(file.build_id()), std::string(file.debug_link())});
  }
  for (const std::string& directory : search_.directories) {
    if (std::error_code ignored; !fs::is_directory(directory, ignored)) {
      throw Error(diag::missing_debug_directory, "{}: there is no such directory of debug files", directory);
    }
  }
}

bool BinaryFinder::was_named(std::string_view build_id) const {
  return std::ranges::find(named_, build_id, &Named::build_id) != named_.end();
}

std::vector<std::string> BinaryFinder::local_candidates(std::string_view build_id) const {
  std::vector<std::string> paths;
  for (const Named& named : named_) {
    if (named.build_id != build_id) continue;
    paths.push_back(named.path);
    if (named.debug_link.empty()) continue;
    const fs::path directory = fs::path(named.path).parent_path();
    paths.insert(paths.end(), {directory / named.debug_link, directory / ".debug" / named.debug_link});
  }
  if (build_id.empty()) return paths;
  const std::string hex = to_hex(build_id);
  for (const std::string& directory : search_.directories) {
    const std::string stem = fs::path(directory) / ".build-id" / hex.substr(0, 2) / hex.substr(2);
    paths.insert(paths.end(), {stem + ".debug", stem});
  }
  return paths;
}

std::unique_ptr<elf::File> BinaryFinder::open(std::string_view build_id,
                                              const std::function<bool(const elf::File&)>& is_useful) const {
  const std::vector<std::string> candidates = local_candidates(build_id);
  const auto try_path = [&](const std::string& path) -> std::unique_ptr<elf::File> {
    if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return nullptr;
    auto file = std::make_unique<elf::File>(path, memory_limit_);
    file->set_aliases(candidates);
    return file->build_id() == build_id && is_useful(*file) ? std::move(file) : nullptr;
  };

  for (const std::string& path : candidates) {
    if (auto file = try_path(path)) return file;
  }
  std::exception_ptr failure;
  for (const DebugFileKind kind : {DebugFileKind::debug_info, DebugFileKind::executable}) {
    if (!search_.asks_debuginfod || build_id.empty()) break;
    try {
      if (auto file = try_path(fetch_from_debuginfod(build_id, kind).value_or(""))) return file;
    } catch (const Error& error) {
      if (error.message().diagnostic != diag::debuginfod_error) throw;
      if (!failure) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  return was_named(build_id) ? std::make_unique<elf::File>(candidates.front(), memory_limit_) : nullptr;
}

std::vector<std::string> BinaryFinder::needed_by(const elf::File& file) {
  std::vector<std::string> names = file.needed_libraries();
  for (const std::string& path : file.aliases()) {
    if (!names.empty()) break;
    try {
      if (const elf::File alias(path); alias.build_id() == file.build_id()) names = alias.needed_libraries();
    } catch (const Error&) {
      continue;  // an alias need not exist
    }
  }
  return names;
}

std::string BinaryFinder::describe_search() const {
  constexpr size_t max_named = 3;
  std::string tried;
  for (const Named& named : std::span(named_).first(std::min(named_.size(), max_named))) {
    tried += named.build_id.empty() ? fmt::format("{} has no build id; ", named.path)
                                    : fmt::format("{} has build id {}; ", named.path, to_hex(named.build_id));
  }
  if (named_.size() > max_named) tried += fmt::format("{} more do not match; ", named_.size() - max_named);
  if (!search_.directories.empty()) tried += "no debug file directory has it; ";
  if (search_.asks_debuginfod) tried += "no debuginfod server has it; ";
  return tried;
}

Message BinaryFinder::with_ids(Message message, std::span<const std::string_view> build_ids) {
  message.lacks_binary = true;
  message.lines.emplace_back();
  for (std::set<std::string_view> listed; const std::string_view id : build_ids) {
    if (listed.insert(id).second) message.lines.push_back(" BuildId: " + spell(id));
  }
  return message;
}

}  // namespace profuse
