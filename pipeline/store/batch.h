// A batch: files that go into a store together. They are first moved into a folder of the batch, one in each
// spool:
//
//   .profuse-batch-STORE-DAY-BATCH-N[-id]/   the store's id, the day as YYYYMMDD, the batch's random
//                                            number, and the folder's place in the batch
//       files/                               as they lay in the spool
//       bases/                               see shrinker.h
//       roots/                               empty; it says that each child of files/ is a root
//       id                                   the sender's id, written once the batch is complete
//
// The commit of a day puts BATCH + N into its ledger. So whoever finds the folder later knows whether to
// count its files or only to delete them. The process that works on a folder holds a lock on it.
#pragma once

#include <memory>

#include "formats/partial/envelope.h"
#include "pipeline/store/shrinker.h"
#include "pipeline/store/spool.h"

namespace profuse::collect {

// Where the files of a batch folder or a command are set aside, and the note that goes beside each.
Path rejected_folder(const Path& root, Day day, u64 number);
void write_reason(const Path& file, std::string_view reason);

class Batch {
 public:
  static constexpr std::string_view folder_prefix = ".profuse-batch-";

  struct Folder {
    Spool spool;
    Path path{};  // empty if the files are read where they are
    u64 number = 0;
    Descriptor lock{};
  };

  struct File {
    [[nodiscard]] Path origin() const { return folder->spool.directory / name; }
    [[nodiscard]] Path path() const { return is_claimed() ? folder->path / "files" / name : origin(); }
    [[nodiscard]] bool is_claimed() const { return !folder->path.empty(); }
    [[nodiscard]] Input as_input() const;
    // Whether it has no writer, and has had none since it was found.
    [[nodiscard]] bool is_finished(Writers& writers) const;

    const Folder* folder;
    Path name;
    Stamp stamp;
  };

  Batch(u64 store_id, Day on_day, std::string sender_id)
      : day(on_day), id(std::move(sender_id)), store_id_(store_id), has_id_(!id.empty()) {}

  // Takes over the batches of this store that were interrupted, and warns of those of other stores.
  static std::vector<Batch> find_interrupted(std::span<const Spool> spools, u64 store_id,
                                             Diagnostics& diagnostics);

  void claim(const Spool& spool, std::span<const SpoolFile> found, Diagnostics& diagnostics);
  void add_in_place(const Spool& spool, std::span<const SpoolFile> found);
  // Shrinks the files that were claimed since the last call, all from one private spool. Returns whether the
  // batch has room for more.
  bool shrink();
  // Records the id. Before that, a batch with an id may lack some of its files, and must not be counted.
  void seal();
  [[nodiscard]] bool is_complete() const { return !has_id_ || !id.empty(); }

  // Returns a file to its spool. If a new file has its place, it gets another. The caller takes it off the
  // list.
  void put_back(const File& file);
  // Returns every file. One whose sender has already sent it again is deleted.
  void roll_back();
  // Keeps a whole copy of the file under `root`, with its reason.
  void set_aside(const File& file, const Path& root, std::string_view reason);
  // Makes the moves so far survive a crash.
  void sync() { changes_.sync(); }

  // Deletes the folders for which `is_done` holds, with their files.
  void remove_folders(const std::function<bool(u64 number)>& is_done);
  [[nodiscard]] std::set<u64> folder_numbers() const;
  // A hash of the contents of the files, in any order.
  [[nodiscard]] u64 digest() const;

  Day day;
  std::string id;
  u64 number = random_number();
  std::vector<File> files;
  std::vector<Path> unfinished;        // files that were put back, because they turned out to have a writer
  std::unique_ptr<Shrinker> shrinker;  // null unless some file may be a delta

 private:
  // Puts the whole file back in the place of a delta.
  void restore(const File& file) const;
  const Folder& folder_in(const Spool& spool);
  void adopt(const Spool& spool, const Path& path, u64 place, Descriptor lock);

  u64 store_id_;
  bool has_id_;
  std::vector<std::unique_ptr<Folder>> folders_;
  Changes changes_;
  size_t shrunk_files_ = 0;
  u64 whole_bytes_ = 0;
  u64 shrunk_bytes_ = 0;
};

}  // namespace profuse::collect
