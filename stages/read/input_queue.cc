#include "stages/read/input_queue.h"

#include <filesystem>

#include "stages/read/store_layout.h"

namespace profuse::diag {
constexpr Diagnostic vanished_file{"vanished-file",
                                   "if it was a temporary file, leave such files out with --exclude"};
}  // namespace profuse::diag

namespace profuse {

namespace {

// Asking the kernel whether a read has waited costs a fifth of what a small cached file does. So a thread
// asks only if its last read was too slow to rule that out.
constexpr std::chrono::microseconds quick_read{25};
thread_local bool was_slow = true;

// Recognises the ._NAME files and the contents of __MACOSX folders that macOS archivers add, and the Finder's
// .DS_Store.
bool is_macos_metadata(std::string_view bytes) {
  using namespace std::string_view_literals;
  return bytes.starts_with("\0\5\26\7"sv) || bytes.starts_with("\0\0\0\1Bud1"sv);
}

// Returns whether a file disappeared after its directory was listed, which is normal while the directory is
// in use. A dangling link, or a missing file that was named directly, does not count.
bool has_vanished(const Input& input, const Message& fault) {
  std::error_code ignored;
  return input.was_found() && fault.diagnostic == diag::missing_file &&
         !std::filesystem::is_symlink(input.path, ignored);
}

// `path` is the end of `name` that lies within the innermost archive, or is empty after a fault.
void place_member(const Input& archive, std::string_view name, std::string_view path, LoadedInput& loaded) {
  const std::string_view inner_archives = name.substr(0, path.empty() ? 0 : name.size() - path.size());
  loaded.path = matching_path(name.substr(inner_archives.size()));
  loaded.root = fmt::format("{}:{}", archive.path, inner_archives);
  if (!archive.is_archive_of_roots() || !inner_archives.empty()) return;
  if (loaded.path.starts_with("../")) return;  // a family must see that it leads out
  const std::optional<std::string_view> child = archive.child_with(loaded.path);
  if (!child) return;
  const auto start = static_cast<size_t>(child->data() - loaded.path.data());
  const size_t end = std::max(start, loaded.path.find('/', start) + 1);
  loaded.root += loaded.path.substr(0, end);
  loaded.path.erase(0, end);
}

}  // namespace

std::string InputNames::operator[](InputIndex input) const {
  const std::string& path = files.at(file_of(input)).path;
  const std::string file = path == standard_stream ? "standard input" : path;
  const auto member = members.find(input);
  return member != members.end() ? file + ":" + member->second : file;
}

std::optional<InputQueue::Source> InputQueue::take() {
  std::unique_lock lock = waits_.lock(mutex_);
  const auto has_source = [&] { return !open_archives_.empty() || next_file_ < names_->files.size(); };
  waits_.wait_until(Wait::input, changed_, lock, [&] { return is_stopped_ || has_source() || taken_ == 0; });
  if (is_stopped_ || !has_source()) return std::nullopt;
  ++taken_;
  if (open_archives_.empty()) return Source{next_file_++};
  Source source = std::move(open_archives_.back());
  open_archives_.pop_back();
  return source;
}

void InputQueue::give_back(Source source, std::string member) {
  const std::unique_lock lock = waits_.lock(mutex_);
  if (!member.empty()) names_->members.emplace(input_index(source.file, source.members), std::move(member));
  if (source.archive) open_archives_.push_back(std::move(source));
  --taken_;
  changed_.notify_all();
}

// Returns false at the end of an archive.
bool InputQueue::open_next(Source& source, Loader& loader, LoadedInput& loaded, std::string& member) {
  if (!source.archive) {
    const Input& input = names_->files[source.file];
    loaded.path = input.matching_path();
    loaded.root = input.root();
    std::unique_ptr<Archive> archive = loader.open(input.path);
    if (!archive) return true;
    source.archive = std::make_unique<ArchiveWalk>(std::move(archive), input, *selection_);
  }
  std::optional<ArchiveWalk::Step> step = source.archive->next(loader);
  if (const u64 count = source.archive->take_excluded(); count > 0) {
    const std::unique_lock lock = waits_.lock(mutex_);
    excluded_ += count;
    names_->filtered_archives.insert(source.file);
  }
  for (Message& warning : source.archive->take_warnings())
    diagnostics_->warn(std::move(warning), loaded.input);
  if (!step) {
    source.archive.reset();
    return false;
  }
  member = std::move(step->name);
  if (!member.empty()) {
    loaded.input = input_index(source.file, ++source.members);
    place_member(names_->files[source.file], member, step->path, loaded);
  }
  loaded.fault = std::move(step->fault);
  if (step->is_empty) loaded.fault_kind = partial::SkipKind::empty;
  loaded.ends_archive = step->ends_archive;
  return true;
}

std::optional<LoadedInput> InputQueue::next(Loader& loader) {
  read_ahead_.note_skimmed(loader.stored_size(), loader.fetched());
  while (std::optional<Source> source = take()) {
    LoadedInput loaded{input_index(source->file), names_->files[source->file].weight};
    std::string member;
    bool has_file = true;
    const Clock::time_point start = Clock::now();
    std::optional<ThreadUsage> before;
    if (was_slow || read_ahead_.is_cold()) before = ThreadUsage::now();
    loader.reset();
    try {
      has_file = open_next(*source, loader, loaded, member);
    } catch (...) {
      loaded.fault = message_of_current_exception();
      source->archive.reset();
      if (has_vanished(names_->files[source->file], *loaded.fault)) {
        loaded.fault =
            Message(diag::vanished_file, "it vanished after its directory was listed, and is passed over");
        loaded.fault_kind = partial::SkipKind::vanished;
      }
    }
    loaded.has_waited = before && !source->archive && ThreadUsage::now().sleeps != before->sleeps;
    loaded.ends_archive |= is_named_as_archive(member.empty() ? names_->files[source->file].path : member);
    give_back(std::move(*source), std::move(member));
    if (!has_file) {
      loader.release();
      continue;
    }
    bool is_marker = false;  // of a store in an archive
    try {
      if (!loaded.fault) loaded.content = loader.finish();
      is_marker = store_layout::looks_like_marker(loaded.content.bytes);
      if (is_marker) store_layout::read_marker(loaded.content.bytes);
    } catch (...) {
      loaded.fault = message_of_current_exception();
    }
    was_slow = Clock::now() - start > quick_read;
    if (before)
      read_ahead_.after(names_->files, file_of(loaded.input), before->blocks_read, loader.is_skimming());
    if (loaded.fault || !(is_marker || is_macos_metadata(loaded.content.bytes))) return loaded;
    ++excluded_;
    loader.release();
  }
  return std::nullopt;
}

bool InputQueue::is_exhausted() const {
  const std::unique_lock lock = waits_.lock(mutex_);
  return is_stopped_ || (next_file_ == names_->files.size() && taken_ == 0 && open_archives_.empty());
}

void InputQueue::stop() {
  const std::scoped_lock lock(mutex_);
  is_stopped_ = true;
  changed_.notify_all();
}

}  // namespace profuse
