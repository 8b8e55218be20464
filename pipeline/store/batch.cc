#include "pipeline/store/batch.h"

#include <fcntl.h>

#include "formats/common/name.h"
#include "formats/common/text.h"
#include "formats/common/zlib.h"
#include "pipeline/families.h"
#include "pipeline/mergers.h"
#include "stages/common/parallel.h"
#include "stages/read/loader.h"
#include "stages/write/output.h"

namespace profuse::diag {
constexpr Diagnostic batch_of_other_store{"batch-of-other-store",
                                          "collect this spool into that store once more; if that store is "
                                          "gone, move the files back into the spool"};
constexpr Diagnostic cannot_claim{
    "cannot-claim", "collect must be able to rename a file within its spool; --keep only reads it"};
}  // namespace profuse::diag

namespace profuse::collect {
namespace {

struct FolderName {
  u64 store_id = 0;
  Day day{};
  u64 batch = 0;
  u64 place = 0;
  bool has_id = false;
};

std::string spell_folder(const FolderName& name) {
  std::string day = spell(name.day);
  std::erase(day, '-');
  return fmt::format("{}{:016x}-{}-{:016x}-{}{}", Batch::folder_prefix, name.store_id, day, name.batch,
                     name.place, name.has_id ? "-id" : "");
}

std::optional<FolderName> parse_folder_name(std::string_view text) {
  const std::vector<std::string_view> fields = split(text.substr(Batch::folder_prefix.size()), "-");
  if (fields.size() < 4) return std::nullopt;
  const FolderName name{parse_number(fields[0], 16).value_or(0), parse_day(fields[1]).value_or(first_day),
                        parse_number(fields[2], 16).value_or(0), parse_number(fields[3]).value_or(0),
                        fields.size() > 4};
  return spell_folder(name) == text ? std::optional(name) : std::nullopt;
}

u64 digest_of(const Path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string block(size_t{128} << 10U, '\0');
  u32 checksum = 0;
  u64 size = 0;
  while (const ssize_t count = file.is_open() ? read_some(file.number(), block.data(), block.size()) : -1) {
    if (count < 0) throw cannot("read it", path, errno);
    checksum = crc32_of({block.data(), static_cast<size_t>(count)}, checksum);
    size += static_cast<u64>(count);
  }
  return md5_hash(fmt::format("{} {}", checksum, size));
}

// A file that matches by its path keeps that, in a new root. Any other keeps its suffix, by which --include
// may choose it.
Path another_place_for(const Batch::File& file) {
  const std::string name = fmt::format("{:016x}", random_number());
  const Input input = file.as_input();
  const Family* roots = family_of_roots(all_families());
  if (roots == nullptr || !input.matching_path().ends_with(roots->suffix_in_roots))
    return file.origin().replace_filename(name + file.name.extension().native());
  return file.folder->spool.directory / spooled_roots / name / input.path.substr(input.root().size());
}

}  // namespace

Path rejected_folder(const Path& root, Day day, u64 number) {
  return root / spell(day) / fmt::format("{:016x}", number);
}

void write_reason(const Path& file, std::string_view reason) {
  constexpr size_t longest_name = 240;
  Output(file.parent_path() / (file.filename().native().substr(0, longest_name) + ".reason"))
      .commit({fmt::format("{}\n", reason)});
}

std::vector<Batch> Batch::find_interrupted(std::span<const Spool> spools, u64 store_id,
                                           Diagnostics& diagnostics) {
  std::vector<Batch> batches;
  for (const Spool& spool : spools) {
    for (const Path& path : find_batch_folders(spool)) {
      const std::optional<FolderName> name = parse_folder_name(path.filename().native());
      Descriptor lock = name ? try_lock(path) : Descriptor();
      if (!name || !lock.is_open() || !link_status(path)) continue;
      if (name->store_id != store_id) {
        if (!entries_of(path / "files").empty())
          diagnostics.warn(Message(diag::batch_of_other_store,
                                   "{}: left alone: it was on its way to another store", path.native()));
        continue;
      }
      auto batch = std::ranges::find(batches, name->batch, &Batch::number);
      if (batch == batches.end()) batch = batches.emplace(batch, store_id, name->day, "");
      batch->number = name->batch;
      batch->has_id_ = name->has_id;
      batch->adopt({path.parent_path(), "", spool.is_private}, path, name->place, std::move(lock));
    }
  }
  return batches;
}

void Batch::adopt(const Spool& spool, const Path& path, u64 place, Descriptor lock) {
  Folder& folder = *folders_.emplace_back(new Folder{spool, path, number + place, std::move(lock)});
  folder.spool.has_roots = link_status(path / "roots").has_value();
  if (link_status(path / "id")) id = load_text(path / "id");
  if (link_status(path / "bases")) shrinker = std::make_unique<Shrinker>(path);
  std::vector<Path> directories = {""};
  for (size_t i = 0; i < directories.size(); ++i) {
    for (const Path& entry : entries_of(path / "files" / directories[i])) {
      const Path name = directories[i] / entry.filename();
      const std::optional<struct stat> status = link_status(entry);
      if (status && S_ISDIR(status->st_mode)) {
        directories.push_back(name);
      } else if (status) {
        files.push_back({&folder, name, Stamp(*status)});
        changes_.note(files.back().path());
        changes_.note(files.back().origin());
      }
    }
  }
}

const Batch::Folder& Batch::folder_in(const Spool& spool) {
  for (const std::unique_ptr<Folder>& folder : folders_) {
    if (folder->spool.directory == spool.directory) return *folder;
  }
  const u64 place = folders_.size();
  const Path path = spool.directory / spell_folder({store_id_, day, number, place, has_id_});
  if (::mkdir(path.c_str(), ACCESSPERMS) != 0)
    throw Error(diag::cannot_claim, "{}: cannot make a folder in it: {}", spool.directory.native(),
                describe_errno(errno));
  changes_.note(path);
  if (spool.has_roots) {
    changes_.make_directories(path / "roots");
    changes_.sync();
  }
  return *folders_.emplace_back(new Folder{spool, path, number + place, try_lock(path)});
}

// A file whose name the batch already has waits for the next batch.
void Batch::claim(const Spool& spool, std::span<const SpoolFile> found, Diagnostics& diagnostics) {
  if (found.empty()) return;
  const Folder& folder = folder_in(spool);
  for (const auto& [name, stamp, stray_family] : found) {
    const File file{&folder, name, stamp};
    if (const int code = changes_.move(file.origin(), file.path()); code == 0) {
      files.push_back(file);
    } else if (!is_missing(code) && code != EEXIST) {
      diagnostics.error(
          Message(diag::cannot_claim, "{}: left alone: {}", file.origin().native(), describe_errno(code)));
    }
  }
}

void Batch::add_in_place(const Spool& spool, std::span<const SpoolFile> found) {
  const Folder& folder = *folders_.emplace_back(new Folder{spool});
  for (const auto& [name, stamp, stray_family] : found) files.push_back({&folder, name, stamp});
}

// The whole size is bounded too, since the last batch is merged after the command has ended.
bool Batch::shrink() {
  constexpr u64 max_shrunk_bytes = u64{64} << 20U;
  constexpr u64 max_whole_bytes = u64{1} << 30U;
  if (files.empty()) return false;
  if (!shrinker) shrinker = std::make_unique<Shrinker>(folders_.front()->path);
  Writers writers;
  for (File& file : std::span(files).subspan(std::exchange(shrunk_files_, files.size()))) {
    whole_bytes_ += static_cast<u64>(file.stamp.size);
    if (file.is_finished(writers)) {
      shrinker->shrink(file.path());
      if (const std::optional<struct stat> status = link_status(file.path());
          status && FileIdentity(*status) != file.stamp.identity)
        file.stamp = Stamp(*status);
    }
    shrunk_bytes_ += static_cast<u64>(file.stamp.size);
  }
  return shrunk_bytes_ + shrinker->size() < max_shrunk_bytes && whole_bytes_ < max_whole_bytes;
}

Input Batch::File::as_input() const {
  const std::string whole = path();
  const size_t start = whole.size() - name.native().size();
  if (name.has_parent_path() && *name.begin() == spooled_roots)
    return {.path = whole, .root_size = start + spooled_roots.size() + 1, .has_roots = true};
  return {.path = whole, .root_size = start, .has_roots = folder->spool.has_roots};
}

bool Batch::File::is_finished(Writers& writers) const {
  const bool is_open = writers.of(path()) == Writers::State::present;
  const std::optional<struct stat> status = status_of(path(), STDIN_FILENO);
  return !is_open && status && Stamp(*status) == stamp;
}

void Batch::seal() {
  if (id.empty()) return;
  sync();
  for (const std::unique_ptr<Folder>& folder : folders_) {
    if (!folder->path.empty()) Output(folder->path / "id").commit({id});
  }
}

void Batch::restore(const File& file) const {
  if (shrinker) shrinker->restore(file.path());
}

void Batch::put_back(const File& file) {
  if (!file.is_claimed()) return;
  restore(file);
  Path place = file.origin();
  int code = changes_.move(file.path(), place);
  if (code == EEXIST) {
    place = another_place_for(file);
    code = changes_.move(file.path(), place);
  }
  if (code != 0) throw cannot("return it to the spool", file.path(), code);
}

void Batch::roll_back() {
  for (const File& file : std::exchange(files, {})) {
    const std::optional<struct stat> sent_again = link_status(file.origin());
    if (!has_id_ || !sent_again || !S_ISREG(sent_again->st_mode) ||
        digest_of(file.origin()) != digest_of(file.path()))
      put_back(file);
  }
}

void Batch::set_aside(const File& file, const Path& root, std::string_view reason) {
  if (!file.is_claimed()) return;
  restore(file);
  const Path place = rejected_folder(root, day, file.folder->number) / file.name;
  changes_.duplicate(file.path(), place);
  write_reason(place, reason);
}

// The files go before the id, without which they would be taken for a batch that was never complete.
void Batch::remove_folders(const std::function<bool(u64 number)>& is_done) {
  sync();
  std::erase_if(files, [&](const File& file) { return is_done(file.folder->number); });
  std::erase_if(folders_, [&](const std::unique_ptr<Folder>& folder) {
    if (folder->path.empty() || !is_done(folder->number)) return false;
    remove_tree(folder->path / "files");
    remove_tree(folder->path);
    changes_.note(folder->path);
    return true;
  });
  sync();
}

std::set<u64> Batch::folder_numbers() const {
  std::set<u64> numbers;
  for (const std::unique_ptr<Folder>& folder : folders_) {
    if (!folder->path.empty()) numbers.insert(folder->number);
  }
  return numbers;
}

u64 Batch::digest() const {
  std::atomic<u64> sum = 0;
  parallel_for(files.size(), [&](size_t i) { sum += digest_of(files[i].path()); });
  return sum;
}

}  // namespace profuse::collect
