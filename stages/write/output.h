// Where the result goes. A file appears whole or not at all, and a failed run leaves the old one as it was.
#pragma once

#include <atomic>
#include <filesystem>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "formats/common/error.h"
#include "formats/common/lazy_pieces.h"
#include "stages/common/file.h"

namespace profuse {

// Returns the status of the file that is at an output's path before it is written, if there is one.
std::optional<struct stat> status_of_output(const std::string& path);

// Whether the path names a descriptor that the caller holds, as - and /dev/stdout do.
bool is_inherited(const std::string& path);
bool is_same_descriptor(const std::string& a, const std::string& b);

// Follows links, also to a file that does not exist yet.
std::filesystem::path follow_links(std::filesystem::path path);

// Only an I/O error or a full disk is a failure: an unreadable directory cannot be synced, and some file
// systems sync no directories.
bool sync_directory(const char* path) noexcept;

// Above this many files or directories, syncing their file systems is quicker than syncing each.
inline constexpr size_t most_synced_singly = 512;
// Returns one that could not be synced, with errno set.
std::optional<std::filesystem::path> sync_directories(const std::set<std::filesystem::path>& directories);
std::optional<std::filesystem::path> sync_file_systems(const std::set<std::filesystem::path>& directories);

// Give a new file what the one that it replaces has, as far as this user may.
void copy_permissions(const char* from, mode_t mode, int to) noexcept;
void copy_owner(const struct stat& from, int to) noexcept;

// Returns a new name for a file that waits beside its place.
std::string temporary_name();

// This leaves less for the final sync to wait for.
void start_writing_back(int file) noexcept;

// Returns the error for an output that failed with this errno value. `context` goes before the cause.
Error cannot_write(const std::string& path, int code, std::string_view context = "");

class Output {
 public:
  // When to open a named pipe. Opening one waits for a reader, who sees end of file as soon as it is closed.
  enum class Fifo : u8 { open_now, open_at_commit, only_if_read };

  // Throws an Error if the destination cannot be written, so that this is found before the merge. A symbolic
  // link is followed; standard output, a pipe or a device is written as a stream.
  explicit Output(std::string path, Fifo fifo = Fifo::open_now);

  // Call this when the process is about to end. It removes the temporary file, and stops every other thread
  // from replacing an output. Does not allocate.
  static void abandon_all() noexcept;
  // While the lock is held, abandon_all waits.
  [[nodiscard]] static std::unique_lock<std::recursive_mutex> delay_abandoning();

  [[nodiscard]] bool is_terminal() const;
  [[nodiscard]] bool is_stream() const { return target_.empty(); }
  // Whether the file could not be replaced, and was overwritten.
  [[nodiscard]] bool is_in_place() const { return is_in_place_; }

  // Writes the output, or throws an Error. `is_written` is set under the same lock as the file is replaced,
  // so after abandon_all it tells whether the file was written.
  void commit(const Pieces& pieces, std::atomic<bool>* is_written = nullptr);
  // Returns the number of bytes.
  u64 commit(const LazyPieces& lazy, std::atomic<bool>& is_written);
  // Like commit, but a stream too gets the pieces as they are made. It is for a listing, whose reader can
  // tell from the exit status whether it is whole.
  void stream(const LazyPieces& lazy);
  // Like commit, but it does not allocate, and on failure it returns false and sets errno.
  bool try_commit(const Pieces& pieces, std::atomic<bool>* is_written = nullptr) noexcept;

 private:
  void probe_file(bool exists);
  Descriptor open_temporary() noexcept;
  void remove_temporary() noexcept;
  // write(descriptor) fills the temporary file, and returns false with errno set if it cannot.
  template <class Write>
  bool try_replacing(const Write& write, std::atomic<bool>& is_written);
  template <class Write>
  bool replace(const Write& write, std::atomic<bool>& is_written);
  bool rename_into_place(int file, const struct stat* old) noexcept;
  bool overwrite(const Pieces& pieces, std::atomic<bool>& is_written) noexcept;
  [[noreturn]] void fail(std::string_view context = "") const;

  std::string path_;
  Fifo fifo_;
  Descriptor stream_;
  std::string target_;  // the file to replace, links resolved
  std::string directory_;
  std::string temporary_;  // the new file's name, for when it needs one
  bool has_temporary_ = false;
  bool is_in_place_ = false;
};

}  // namespace profuse
