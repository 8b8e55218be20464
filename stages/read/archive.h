// Streams the members of a tar or zip archive one after another, with no scratch file.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stages/common/file.h"
#include "stages/read/decompress.h"
#include "stages/read/zip_directory.h"

struct archive;
struct archive_entry;

namespace profuse::diag {
inline constexpr Diagnostic zero_filled{
    "zero-filled",
    "a crash or a full disk leaves zeros where data was never written; make the file again or leave it out"};
}  // namespace profuse::diag

namespace profuse {

// How many leading bytes looks_like_archive needs. It asks libarchive, which takes zeros for an empty tar
// file.
inline constexpr size_t archive_signature_size = 512;
bool looks_like_archive(std::string_view bytes);

// Use it from one thread at a time. As a Stream, it yields the bytes of the member that next() last returned.
class Archive final : public Stream {
 public:
  static constexpr size_t max_depth = 8;

  struct Member {
    std::optional<std::string> name;  // nothing if it cannot be decoded
    u64 stated_size = 0;
    bool is_regular = false;
  };

  // `start` holds the bytes already read from `file`, or from the current member of `outer`.
  Archive(Descriptor file, std::string start, const SizeLimit& limit);
  Archive(Archive& outer, std::string start);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  Archive(Archive&&) = delete;
  Archive& operator=(Archive&&) = delete;
  ~Archive() override;

  // Moves to the next member that is not a directory. Returns nothing at the end, and on any call after it
  // has thrown an Error.
  std::optional<Member> next();

  // If this throws an Error, next() may still find more members.
  size_t read(char* out, size_t size) override;

  // A member that can be read without the archive, and so while other threads read later ones.
  struct Detached {
    std::shared_ptr<const Descriptor> file;
    DeflatedMember member;
  };
  // Returns the current member if it is a deflated one of a zip file on a disk, and neither compressed again
  // nor an archive itself.
  [[nodiscard]] std::optional<Detached> detach() const;

  // Records that a member is being merged. A checksum that fails later is then fatal, because skipping the
  // archive cannot undo that.
  void mark_used();

  [[nodiscard]] bool is_over() const { return is_over_; }
  std::vector<Message> take_warnings() { return std::exchange(warnings_, {}); }

 private:
  void open();
  size_t pull();
  void count_nested(u64 bytes);
  void count_zeros(std::string_view bytes);
  void skip_member();
  archive_entry* next_entry(std::optional<std::string>& name);
  void finish();
  void check_tar_end();
  void drain();
  Error failure(int status);
  [[nodiscard]] Error library_failure() const;

  Archive* outer_ = nullptr;
  std::shared_ptr<const Descriptor> file_ = std::make_shared<Descriptor>();
  FileStream file_stream_{file_->number()};
  SizeLimit limit_;
  std::string start_;
  StoredStream stored_;
  std::unique_ptr<Stream> expanded_;  // null unless the whole archive is compressed
  std::optional<Message> stream_fault_;

  std::string block_;      // the block last handed to libarchive
  size_t block_size_ = 0;  // how much of block_ is filled
  u64 size_ = 0;           // the total bytes handed to libarchive
  bool ran_dry_ = false;
  std::string tail_;  // the last bytes of a zip
  u64 zeros_ = 0;     // how many zeros are where the next header of a tar should be
  bool is_in_zeros_ = true;
  u64 nested_bytes_ = 0;  // the bytes that archives nested in this one have read and produced

  archive* handle_ = nullptr;
  archive_entry* entry_ = nullptr;
  ZipDirectory directory_;
  bool is_zip_ = false;
  bool is_seekable_ = false;
  u64 entries_ = 0;
  bool is_regular_member_ = false;
  bool is_over_ = false;
  bool was_used_ = false;
  std::vector<Message> warnings_;
};

}  // namespace profuse
