// The read stage: a path in, the bytes of a profile out.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "stages/common/file_facts.h"
#include "stages/read/archive.h"
#include "stages/read/memory_gate.h"

namespace profuse::diag {
inline constexpr Diagnostic missing_file{"missing-file"};
}  // namespace profuse::diag

namespace profuse {

struct Loaded {
  std::string_view bytes;   // decompressed; valid until the loader's next file
  u32 partial_version = 0;  // if not 0, the bytes are the content of a partial merge
};

// Reads files into buffers that it reuses. That measures faster than mapping each file, and a file that
// shrinks meanwhile cannot raise SIGBUS. Errors do not name the path.
class Loader {
 public:
  // For a file that a filter leaves out, all that matters is whether it is an archive.
  enum class Intent : u8 { load, peek };

  // Each tells something of a file from its first eight bytes or more. A null one says no.
  struct Tests {
    using Test = std::function<bool(std::string_view start)>;

    Test is_pool;     // running programs may be rewriting it under a lock
    Test is_skimmed;  // its decoder asks for the parts that it needs
    Test is_useless;  // it is no profile, so the start of a large one is enough to say so
  };

  explicit Loader(SizeLimit limit = {}, MemoryGate::Lease* lease = nullptr, Tests tests = {});
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;
  Loader(Loader&&) = delete;
  Loader& operator=(Loader&&) = delete;
  ~Loader() = default;

  // Reads enough of a file, a pipe or standard input to tell whether it is an archive. Returns the archive,
  // or null for any other file.
  std::unique_ptr<Archive> open(const std::string& path, Intent intent = Intent::load);
  // The same for an archive's current member, which is read to its end if it is to be loaded and cannot be
  // detached.
  std::unique_ptr<Archive> open(Archive& archive, u64 member_size, Intent intent, bool is_named_as_archive);
  // Reads the rest of what was opened, and expands it.
  Loaded finish();

  // Whether finish() read only the head of the file. The rest of its bytes are then valid only once fetched.
  [[nodiscard]] bool is_skimming() const { return is_skimming_; }
  void fetch(ByteRange range);
  [[nodiscard]] std::span<const ByteRange> fetched() const { return fetched_; }

  Loaded load(const std::string& path);

  // The sizes of the last file, even if it was bad. For a bad file, expanded_size() is a best guess.
  [[nodiscard]] u64 stored_size() const { return std::max<u64>(stored_.size(), size_on_disk_); }
  [[nodiscard]] u64 expanded_size() const;
  [[nodiscard]] bool was_partial() const;
  [[nodiscard]] bool was_compressed() const { return compression_of(stored_.view()) != Compression::none; }

  // Returns the owner of the last file's bytes, which stay valid while it lives.
  std::shared_ptr<const void> hand_over();

  // Forgets the last file.
  void reset();
  // Ends the file's lease. If memory was short, it also frees buffers that are a large part of the limit.
  void release();
  void free_buffers();

 private:
  class Head;

  void read_until(Stream& source, size_t size);
  bool starts_skimming(Stream& file);
  bool stops_at_head(Stream& file);
  void read_rest();
  void inflate_detached(const Archive::Detached& detached);
  bool starts_as_archive(Stream& source, Intent intent, u64 max_at_once);

  SizeLimit limit_;
  Tests tests_;
  MemoryGate::Lease* lease_;
  Descriptor file_;
  std::optional<Archive::Detached> detached_;
  bool is_skimming_ = false;
  std::vector<ByteRange> fetched_;
  bool is_regular_ = false;
  bool is_all_read_ = false;
  u64 size_on_disk_ = 0;
  Buffer stored_;
  Buffer expanded_;
  Buffer unpacked_;  // a partial merge's content, and before that a zip member as it is stored
  Decompressor decompressor_;
};

// Returns the first bytes of a file, decompressed: enough to tell its format.
std::string load_head(const std::string& path);
// The same, but it returns what comes before any fault, instead of throwing.
std::string load_intact_head(const std::string& path);

// Returns the text of a list or response file, without a byte-order mark. Errors name the path.
std::string load_text(const std::string& path, const SizeLimit& limit = {});

// The same for text that is read by lines, which is refused if they end in a lone CR.
std::string load_lines(const std::string& path, const SizeLimit& limit = {});

// Calls take(line) for each trimmed line of a list, skipping blank lines and those that start with #. Errors
// name the path and the line.
void for_each_listed(const std::string& path, const SizeLimit& limit,
                     const std::function<void(std::string_view)>& take);

}  // namespace profuse
