// The members of a tar or zip archive, one after another, with no scratch file.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "stages/common/file.h"
#include "stages/read/decompress.h"

struct archive;

namespace profuse {

// From this many leading bytes.
inline constexpr size_t archive_signature_size = 512;
bool looks_like_archive(std::string_view bytes);

// For one thread at a time.
class Archive {
 public:
  // `start` is what has been read of `file` already.
  Archive(Descriptor file, std::string start);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  Archive(Archive&&) = delete;
  Archive& operator=(Archive&&) = delete;
  ~Archive();

  // Moves to the next member that is not a directory, and gives its name, or nothing at the end. After an
  // Error there is nothing more.
  std::optional<std::string> next();

  // Of the member that next() named. After an Error there may be more members.
  void read(const SizeLimit& limit, Buffer& out);
  [[nodiscard]] bool is_over() const { return is_over_; }
  [[nodiscard]] u64 stated_size() const { return stated_size_; }

 private:
  class MemberStream;

  void open();
  void finish();
  size_t pull();
  Error failure(int status);

  Descriptor file_;
  std::string start_;
  FileStream rest_;
  StoredStream stored_;
  std::unique_ptr<Stream> expanded_;  // null unless the whole archive is compressed
  std::string block_;
  bool ran_dry_ = false;
  std::optional<Message> stream_fault_;

  archive* handle_ = nullptr;
  bool is_over_ = false;
  bool has_given_bytes_ = false;
  bool is_regular_member_ = false;
  u64 stated_size_ = 0;
};

}  // namespace profuse
