#include "pipeline/store/store.h"

#include <fcntl.h>
#include <sys/file.h>

#include "formats/common/counts.h"
#include "formats/common/text.h"
#include "stages/read/codecs.h"
#include "stages/read/store_layout.h"
#include "stages/write/output.h"

namespace profuse::diag {
constexpr Diagnostic not_a_store{"not-a-store", "give --store a new or an empty directory"};
}  // namespace profuse::diag

namespace profuse::collect {
namespace {

constexpr std::string_view lock_name = ".profuse-lock";

// The size comes from the file, so memory is taken only as the bytes arrive.
std::string read_exactly(Stream& stream, size_t size) {
  constexpr size_t step = size_t{64} << 10U;
  std::string bytes;
  while (bytes.size() < size) {
    const size_t held = bytes.size();
    bytes.resize(std::min(size, held + step));
    bytes.resize(held + stream.read(&bytes[held], bytes.size() - held));
    if (bytes.size() == held) throw Error(diag::truncated_file, "the file is cut short");
  }
  return bytes;
}

}  // namespace

std::vector<Day> days_in(const Path& directory) {
  std::vector<Day> days;
  for (const Path& path : entries_of(directory)) {
    if (const std::optional<Day> day = store_layout::day_of_file(path.filename().native()))
      days.push_back(*day);
  }
  return days;
}

partial::Index read_day_index(const Path& file) {
  const Descriptor descriptor(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!descriptor.is_open()) throw cannot("read it", file, errno);
  try {
    FileStream stored(descriptor.number());
    const std::string header = partial::header(partial::version_with_sections);
    if (read_exactly(stored, header.size()) != header)
      throw damaged({}, "it is not a partial merge with days");
    const std::unique_ptr<Stream> content = expanding(Compression::zstd, stored, saturated);
    std::string bytes = read_exactly(*content, sizeof(u32));
    // One more byte takes the decompressor past the checksum of the index's frame.
    bytes += read_exactly(*content, size_t{load<u32>(bytes.data())} + 1);
    std::string_view rest = bytes;
    partial::Index index = partial::read_index(rest);
    for (const partial::Section& section : index.sections) {
      if (section.day != store_layout::day_of_file(file.filename().native()))
        throw damaged({}, "it holds another day than its name says");
    }
    return index;
  } catch (const Error& error) {
    throw Error(diag::damaged_store, "{}: {}", file.native(), error.what());
  }
}

Store::Store(Path directory) : directory_(std::move(directory)) {
  Changes changes;
  changes.make_directories(directory_);
  changes.sync();
  check_is_unused();
  const Path lock = directory_ / lock_name;
  lock_ = Descriptor(::open(lock.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE));
  if (!lock_.is_open() || ::flock(lock_.number(), LOCK_EX) != 0) throw cannot("lock it", lock, errno);
  const std::optional<u64> id = store_layout::find_store(directory_);
  id_ = id ? *id : random_number();
  if (!id) Output(directory_ / store_layout::marker).commit({store_layout::marker_text(id_)});
  // A writer that was killed just before its rename has left a temporary file.
  for (const Path& path : entries_of(directory_)) {
    if (path != lock && store_layout::is_private(path.filename().native()) && !is_directory(path))
      remove_tree(path);
  }
}

// A merge reads only the days of a store, so making a store of a directory in use would hide its files.
// Another process may be making the store meanwhile, which is why the marker is looked for last.
void Store::check_is_unused() const {
  if (!is_directory(directory_))
    throw Error(diag::not_a_store, "{}: this is not a directory", directory_.native());
  for (const Path& path : entries_of(directory_)) {
    const std::string name = path.filename();
    if (name.starts_with('.') || name == "lost+found") continue;
    if (store_layout::find_store(directory_)) return;
    throw Error(diag::not_a_store, "{}: this is not a store, and it already holds {}", directory_.native(),
                name);
  }
}

Path Store::file_of(Day day) const { return directory_ / store_layout::day_file(day); }

partial::Index Store::index_of(Day day) const {
  return link_status(file_of(day)) ? read_day_index(file_of(day)) : partial::Index();
}

std::optional<partial::Ledger::Receipt> Store::find_receipt(const std::string& id) const {
  for (const Day day : days_in(directory_)) {
    const partial::Ledger ledger = index_of(day).ledger;
    if (const auto found = ledger.receipts.find(id); found != ledger.receipts.end()) return found->second;
  }
  return std::nullopt;
}

void Store::commit(Day day, partial::Ledger ledger, std::vector<SavedSection> sections) const {
  std::array<u64, 512> gone{};
  const ssize_t size = ::pread(lock_.number(), gone.data(), sizeof gone, 0);
  for (const u64 folder :
       std::span(gone).first(static_cast<size_t>(std::max<ssize_t>(size, 0)) / sizeof(u64)))
    ledger.folders.erase(folder);
  Output(file_of(day))
      .commit(std::get<Pieces>(write_partial({.ledger = std::move(ledger)}, std::move(sections)).content));
}

// The numbers are kept in the lock file. If they are lost, a ledger only keeps a few that it no longer needs.
void Store::forget_folders(const std::set<u64>& folders) const {
  const std::vector<u64> gone(folders.begin(), folders.end());
  std::ignore = ::pwrite(lock_.number(), gone.data(), gone.size() * sizeof(u64), 0);
}

std::vector<Day> Store::remove_days(const std::function<bool(Day)>& is_removed) const {
  std::vector<Day> days = days_in(directory_);
  std::erase_if(days, std::not_fn(is_removed));
  for (const Day day : days) remove_tree(file_of(day));
  for (const Path& path : entries_of(directory_ / store_layout::rejected)) {
    if (const std::optional<Day> day = parse_day(path.filename().native()); day && is_removed(*day))
      remove_tree(path);
  }
  return days;
}

}  // namespace profuse::collect
