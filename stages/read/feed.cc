#include "stages/read/feed.h"

#include <filesystem>

#include "stages/common/waits.h"

namespace profuse::diag {
constexpr Diagnostic vanished_file{"vanished-file",
                                   "if it was a temporary file, leave such files out with --exclude"};
}  // namespace profuse::diag

namespace profuse {

namespace {

// The ._NAME files and __MACOSX folders that its archivers add, and the Finder's .DS_Store.
bool is_macos_metadata(std::string_view bytes) {
  using namespace std::string_view_literals;
  return bytes.starts_with("\0\5\26\7"sv) || bytes.starts_with("\0\0\0\1Bud1"sv);
}

// A live directory loses files at any time. A link that leads nowhere, or a named file, is another matter.
bool has_vanished(const Input& input, const Message& fault) {
  std::error_code ignored;
  return input.was_found() && fault.diagnostic == diag::missing_file &&
         !std::filesystem::is_symlink(input.path, ignored);
}

}  // namespace

std::string InputNames::operator[](InputIndex input) const {
  const std::string& path = files.at(file_of(input)).path;
  const std::string file = path == standard_stream ? "standard input" : path;
  const auto member = members.find(input);
  return member != members.end() ? file + ":" + member->second : file;
}

std::optional<Feed::Source> Feed::take() {
  std::unique_lock lock = lock_of(mutex_);
  const auto has_source = [&] { return !open_archives_.empty() || next_file_ < names_->files.size(); };
  wait_until(Wait::input, changed_, lock, [&] { return is_stopped_ || has_source() || taken_ == 0; });
  if (is_stopped_ || !has_source()) return std::nullopt;
  ++taken_;
  if (open_archives_.empty()) return Source{next_file_++};
  Source source = std::move(open_archives_.back());
  open_archives_.pop_back();
  return source;
}

void Feed::give_back(Source source, std::string member) {
  const std::unique_lock lock = lock_of(mutex_);
  if (!member.empty()) names_->members.emplace(input_index(source.file, source.members), std::move(member));
  if (source.archive) open_archives_.push_back(std::move(source));
  --taken_;
  changed_.notify_all();
}

// Returns false at the end of an archive.
bool Feed::open_next(Source& source, Loader& loader, Arrival& arrival, std::string& member) {
  if (!source.archive) {
    const Input& input = names_->files[source.file];
    std::unique_ptr<Archive> archive = loader.open(input.path);
    if (!archive) return true;
    source.archive = std::make_unique<ArchiveWalk>(std::move(archive), input.relative_path(), *selection_);
  }
  std::optional<ArchiveWalk::Step> step = source.archive->next(loader);
  excluded_ += source.archive->take_excluded();
  for (Message& warning : source.archive->take_warnings())
    diagnostics_->warn(std::move(warning), arrival.input);
  if (!step) {
    source.archive.reset();
    return false;
  }
  member = std::move(step->name);
  if (!member.empty()) arrival.input = input_index(source.file, ++source.members);
  arrival.fault = std::move(step->fault);
  if (step->is_empty) arrival.fault_kind = partial::SkipKind::empty;
  arrival.ends_archive = step->ends_archive;
  return true;
}

std::optional<Arrival> Feed::next(Loader& loader) {
  while (std::optional<Source> source = take()) {
    Arrival arrival{input_index(source->file), names_->files[source->file].weight};
    std::string member;
    bool has_arrived = true;
    const u64 blocks_before = ReadAhead::blocks_read();
    loader.reset();
    try {
      has_arrived = open_next(*source, loader, arrival, member);
    } catch (...) {
      arrival.fault = message_of_current_exception();
      source->archive.reset();
      if (has_vanished(names_->files[source->file], *arrival.fault)) {
        arrival.fault =
            Message(diag::vanished_file, "it vanished after its directory was listed, and is passed over");
        arrival.fault_kind = partial::SkipKind::vanished;
      }
    }
    arrival.ends_archive |= is_named_as_archive(member.empty() ? names_->files[source->file].path : member);
    give_back(std::move(*source), std::move(member));
    if (!has_arrived) {
      loader.trim();
      continue;
    }
    try {
      if (!arrival.fault) arrival.loaded = loader.finish();
    } catch (...) {
      arrival.fault = message_of_current_exception();
    }
    read_ahead_.after(names_->files, file_of(arrival.input), blocks_before);
    if (!is_macos_metadata(arrival.loaded.bytes)) return arrival;
    ++excluded_;
    loader.trim();
  }
  return std::nullopt;
}

bool Feed::is_exhausted() const {
  const std::unique_lock lock = lock_of(mutex_);
  return is_stopped_ || (next_file_ == names_->files.size() && taken_ == 0 && open_archives_.empty());
}

void Feed::stop() {
  const std::scoped_lock lock(mutex_);
  is_stopped_ = true;
  changed_.notify_all();
}

}  // namespace profuse
