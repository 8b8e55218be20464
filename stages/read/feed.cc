#include "stages/read/feed.h"

#include "stages/common/waits.h"

namespace profuse {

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
bool Feed::open_next(Source& source, Loader& loader, Arrival& arrival, std::string& member) const {
  if (!source.archive) source.archive = loader.open(names_->files[source.file].path);
  if (!source.archive) return true;
  while (const std::optional<std::string> name = source.archive->next()) {
    if (!selection_->takes(*name)) continue;
    member = *name;
    arrival.input = input_index(source.file, ++source.members);
    loader.open(*source.archive);
    return true;
  }
  source.archive.reset();
  return false;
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
      arrival.ends_archive = source->archive && source->archive->is_over();
    }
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
    return arrival;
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
