#include "pipeline/guard.h"

#include <algorithm>
#include <atomic>
#include <filesystem>

#include "formats/partial/envelope.h"
#include "pipeline/families.h"
#include "pipeline/mergers.h"
#include "stages/read/loader.h"
#include "stages/read/store_layout.h"
#include "stages/write/compress.h"
#include "stages/write/output.h"

namespace profuse::diag {
constexpr Diagnostic outputs_collide{"outputs-collide"};
constexpr Diagnostic output_holds_profile{"output-holds-profile",
                                          "give the output another name, or remove that file first"};
constexpr Diagnostic old_output_kept{"old-output-kept",
                                     "to have an empty profile there, remove the old one first"};
}  // namespace profuse::diag

namespace profuse {
namespace {

std::string shown(const std::string& output) {
  return output == standard_stream ? "standard output" : output;
}

Message overwrites(const std::string& output, std::string_view what) {
  return {diag::output_is_input, "{}: this is {}, and would be overwritten", shown(output), what};
}

Message holds_profile(const std::string& output) {
  return {diag::output_holds_profile, "{}: this holds a profile or binary data, and would be overwritten",
          output};
}

std::optional<FileIdentity> identity_of(const std::string& output) {
  const std::optional<struct stat> status = status_of_output(output);
  return status ? std::optional(FileIdentity(*status)) : std::nullopt;
}

// Returns one spelling of a path, whether or not the file exists.
std::filesystem::path resolved(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(follow_links(path), ignored), ignored);
}

bool is_name_in_store(const std::string& path) {
  const std::filesystem::path target = follow_links(path);
  const std::string name = target.filename();
  return (name == store_layout::marker || store_layout::day_of_file(name)) &&
         store_layout::is_store(target.parent_path() / ".");
}

// Returns whether the file holds exactly `bytes`. It reads only the file's head, which is enough for an empty
// profile.
bool holds_exactly(const std::string& path, const Pieces& bytes) try {
  return load_head(path) == joined(bytes);
} catch (const Error&) {
  return false;
}

bool is_text_of(const std::string& path, std::string_view family) {
  const std::string head = family.empty() ? "" : load_intact_head(path);
  return !head.empty() && head.find('\0') == std::string::npos &&
         recognise(all_families(), head).family == family;
}

// A file of the output that its tree will replace.
struct Replaced {
  explicit Replaced(std::string its_path) : path(std::move(its_path)) {}

  std::string path;  // in the tree
  std::atomic<bool> is_input = false;
};

// If the output is named as an input, each of its files must have been added before it is replaced.
void check_none_left_out(const MergeOptions& options, FileIdentity root,
                         const std::map<FileIdentity, Replaced>& replaced) {
  if (!options.selection.has_filters() && options.selection.shards == 1) return;
  std::set<std::string> unread;
  for (const auto& [identity, file] : replaced) {
    if (!file.is_input) unread.insert(file.path);
  }
  const auto is_output = [&](const Input& input) { return identity_of(input.path) == root; };
  if (unread.empty() || std::ranges::none_of(options.inputs, is_output)) return;
  throw Error(overwrites(std::filesystem::path(options.output) / *unread.begin(),
                         "an input that was left out by a filter or --shard"));
}

}  // namespace

Content content_of(const std::string& path) {
  std::error_code ignored;
  if (is_inherited(path) || !std::filesystem::is_regular_file(path, ignored)) return Content::other;
  std::string head;
  try {
    head = load_head(path);
  } catch (const Error& error) {
    // Compressed data that is damaged may still be somebody's only copy.
    return error.message().diagnostic == diag::unreadable_file ? Content::other : Content::profile;
  }
  if (head.find_first_not_of(std::string_view(" \r\n\0", 4)) == std::string::npos) return Content::other;
  if (head.starts_with("# Ordered ")) return Content::other;  // an order file may have nothing but comments
  if (looks_like_archive(head)) return Content::archive;
  if (head.starts_with("\177ELF")) return Content::binary;
  if (partial::looks_like(head)) return Content::partial;
  const Claim claim = recognise(all_families(), head).claim;
  if (claim.kind == Claim::Kind::raw_dump) return Content::raw_dump;
  if (claim.kind == Claim::Kind::listing || head.starts_with("---")) return Content::yaml;
  if (claim.evidence != Evidence::none) return Content::profile;
  return head.find('\0') != std::string::npos ? Content::unknown_data : Content::other;
}

void Guard::add_output(const std::string& path, Role role, std::string_view family) {
  if (path.empty()) return;
  Written output{path, role};
  if (const std::optional<struct stat> status = status_of_output(path)) {
    if (S_ISCHR(status->st_mode) && FileIdentity(*status) == identity_of("/dev/null")) return;
    output.identity.emplace(*status);
    output.is_regular = S_ISREG(status->st_mode);
    output.has_data = output.is_regular && status->st_size > 0;
    if (output.has_data) output.content = content_of(path);
  } else {
    const std::filesystem::path target = follow_links(path);
    output.identity = identity_of(target.parent_path() / ".");
    output.new_name = target.filename();
  }
  for (Written& other : outputs_) {
    // A caller may well send two of its descriptors to one terminal or log.
    if (is_inherited(path) && is_inherited(other.path) && !is_same_descriptor(path, other.path)) continue;
    if (output.identity && output.identity == other.identity && output.new_name == other.new_name)
      other.clash = output.clash =
          Message(diag::outputs_collide, "{}: two outputs cannot go to one place", shown(path));
  }
  const bool may_replace = role == Role::result || output.content == Content::other ||
                           (role == Role::listing && output.content == Content::yaml) ||
                           (output.content == Content::profile && is_text_of(path, family));
  if (!output.clash && !may_replace) output.clash = holds_profile(path);
  if (!is_inherited(path) && is_name_in_store(path))
    output.clash = Message(diag::output_is_input, "{}: a store keeps this name for a file of its own", path);
  outputs_.push_back(std::move(output));
}

void Guard::add_read(const std::string& path, bool is_profile) {
  const std::optional<struct stat> status = status_of(path, STDIN_FILENO);
  if (!status) return;
  for (Written& output : outputs_) {
    // The profile that a listing would replace may be an input in this directory.
    if (S_ISDIR(status->st_mode) && !output.clash && output.role != Role::result &&
        output.content != Content::other)
      output.clash = holds_profile(output.path);
    if (!output.is_regular || output.identity != FileIdentity(*status)) continue;
    // The shell's > has already emptied its file, so nothing more can be lost. A file opened with >> is still
    // whole.
    if (is_inherited(output.path) && !output.has_data) continue;
    if (!is_profile) {
      output.clash = overwrites(output.path, "a file that the command reads");
    } else if (output.role != Role::result || is_inherited(output.path)) {
      output.clash = overwrites(output.path, "an input");
    } else if (output.content == Content::archive) {
      output.clash = overwrites(output.path, "an archive of inputs");
    }
  }
}

void Guard::add_inputs(std::span<const Input> inputs, const BinarySearch& binaries) {
  // Usually the only output is the result, which may be an input, and then 100,000 inputs need not be
  // examined.
  const auto could_clash = [](const Written& output) {
    return output.is_regular &&
           (output.role != Role::result ||
            (output.has_data && (is_inherited(output.path) || output.content == Content::archive)));
  };
  if (!inputs.empty() && std::ranges::any_of(outputs_, could_clash)) {
    for (const Input& input : inputs) add_read(input.path, true);
  }
  add_other_reads(binaries.paths);
  // Which other binaries are read, through debug links and build ids, is known only during the merge.
  if (binaries.paths.empty() && binaries.directories.empty() && !binaries.asks_debuginfod) return;
  for (Written& output : outputs_) {
    if (!output.clash && output.content == Content::binary)
      output.clash = overwrites(output.path, "a binary that the command may read");
  }
}

void Guard::add_other_reads(std::span<const std::string> paths) {
  for (const std::string& path : paths) add_read(path, false);
}

bool Guard::allows(const std::string& output) const {
  return std::ranges::none_of(outputs_,
                              [&](const Written& known) { return known.path == output && known.clash; });
}

void Guard::check() const {
  for (const Written& output : outputs_) {
    if (output.clash) throw Error(*output.clash);
  }
}

bool spares_old_output(const MergeOptions& options, const Pieces& new_bytes, Diagnostics& diagnostics) {
  const Content content = content_of(options.output);
  // An empty shard must replace its old partial merge, which would otherwise be counted again.
  const bool is_partial = options.product == Product::partial;
  if (content == Content::other || content == Content::unknown_data ||
      (is_partial && content == Content::partial))
    return false;
  if (holds_exactly(options.output, new_bytes)) return false;
  Message message(diag::old_output_kept, "{}: the result has no record, so the old output was kept",
                  options.output);
  if (is_partial) {
    diagnostics.error(std::move(message));
  } else {
    diagnostics.warn(std::move(message));
  }
  return true;
}

Listing list_guarded(const MergeOptions& options, Diagnostics& diagnostics) {
  OwnFiles own;
  for (const std::string& path : options.side_files) {
    if (const std::optional<FileIdentity> identity = identity_of(path)) own.others.push_back(*identity);
  }
  const std::optional<struct stat> status = status_of_output(options.output);
  if (status) own.output.emplace(*status);
  own.may_be_files = !own.others.empty() || (status && S_ISREG(status->st_mode));
  own.reads_output = options.policy.reads_output_in_directory && !is_inherited(options.output);
  const Family* roots = family_of_roots(all_families());
  Listing listing = list_files(options.inputs, options.selection, own, diagnostics,
                               roots != nullptr ? roots->suffix_in_roots : "");
  // A merge never writes an archive or a raw dump, so such a file is an input and not an earlier result.
  // A root's file may be either.
  if (listing.holds_output) {
    const Content content = content_of(options.output);
    const bool may_be_a_run =
        content == Content::raw_dump ||
        (roots != nullptr && content == Content::profile &&
         recognise(all_families(), load_intact_head(options.output)).family == roots->name);
    if (content == Content::archive || (may_be_a_run && !own.reads_output))
      throw Error(overwrites(options.output, "an input that its directory holds"));
  }
  return listing;
}

void guard_tree(const MergeOptions& options, const Tree& tree, const Report& report) {
  std::map<FileIdentity, Replaced> replaced;
  const auto place_of = [&](const std::string& path) {
    return (std::filesystem::path(options.output) / path).string();
  };
  std::vector<std::filesystem::path> side_files(options.side_files.size());
  std::ranges::transform(options.side_files, side_files.begin(), resolved);
  for (const auto& [path, bytes] : tree) {
    const std::string place = place_of(path);
    if (!side_files.empty() && std::ranges::find(side_files, resolved(place)) != side_files.end())
      throw Error(overwrites(place, "a list or a report of this command"));
    if (content_of(place) == Content::archive) throw Error(overwrites(place, "an archive"));
    if (const std::optional<FileIdentity> identity = identity_of(place))
      replaced.try_emplace(*identity, path);
  }
  const std::optional<FileIdentity> root = identity_of(options.output);
  if (!root) return;
  parallel_for(report.inputs.files.size(), [&](size_t i) {
    const Input& input = report.inputs.files[i];
    const std::string path = input.matching_path();
    if (compression_for(input.path) != Compression::none && tree.contains(path) && !input.root().empty() &&
        identity_of(std::string(input.root())) == root) {
      throw Error(diag::output_is_input,
                  "{}: this input would stay beside its sum in the output, and count again", input.path);
    }
    if (replaced.empty()) return;
    const std::optional<struct stat> status = status_of(input.path, STDIN_FILENO);
    const auto found = status ? replaced.find(FileIdentity(*status)) : replaced.end();
    if (found == replaced.end()) return;
    found->second.is_input = true;
    if (found->second.path != path)
      throw Error(overwrites(place_of(found->second.path), "an input that is merged under another path"));
    const auto skipped = report.statistics.skipped.find(input_index(i));
    if (skipped != report.statistics.skipped.end() && skipped->second.kind == SkipKind::bad)
      throw Error(overwrites(place_of(path), "an input that was skipped"));
  });
  check_none_left_out(options, *root, replaced);
}

}  // namespace profuse
