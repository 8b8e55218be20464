#include "stages/read/loader.h"

#include <array>
#include <atomic>
#include <cerrno>
#include <thread>

#include <fcntl.h>

#include "formats/common/text.h"
#include "formats/common/zlib.h"
#include "formats/partial/envelope.h"
#include "stages/common/parallel.h"
#include "stages/common/waits.h"
#include "stages/read/codecs.h"

namespace profuse::diag {

constexpr Diagnostic file_changed{"file-changed", "merge once whatever writes it has finished"};
constexpr Diagnostic not_text{"not-text", "list one path on each line"};
constexpr Diagnostic file_locked{"file-locked", "merge once the program that writes it has finished"};
}  // namespace profuse::diag

namespace profuse {
namespace {

// A file up to this size is read in one go, whatever it turns out to be.
constexpr size_t small_file = size_t{16} << 20U;
constexpr size_t read_step = size_t{64} << 10U;

Descriptor open_input(const std::string& path) {
  Descriptor file(path == standard_stream ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.is_open()) return file;
  const int code = errno;
  if (code == EACCES || code == EIO) throw Error(diag::unreadable_file, "{}", describe_errno(code));
  // Other errors are faults of the command line or the system, not of a profile, so the file cannot be
  // skipped.
  throw Error(is_missing(code) ? diag::missing_file : diag::unreadable_file, "{}", describe_errno(code))
      .fatal();
}

// Takes a read lock, which lasts until the file is closed. To add its counts to a %m pool file, LLVM's
// runtime locks the file, cuts off its value data and writes it again, and a new pool file is empty
// meanwhile. So this waits for a locked file only if it may be a pool or is empty. A lock on any other file
// follows somebody else's convention, and may be the caller's own. Some file systems have no locks, which is
// not an error.
void lock_for_reading(int file, const Loader::Tests::Test& is_pool) {
  constexpr std::chrono::seconds patience{10};
  const Clock::time_point start = Clock::now();
  struct flock whole_file{};
  whole_file.l_type = F_RDLCK;
  while (::fcntl(file, F_OFD_SETLK, &whole_file) != 0 && errno == EAGAIN) {
    std::array<char, sizeof(u64)> magic{};
    const ssize_t size = ::pread(file, magic.data(), magic.size(), 0);
    if (size != 0 && !(is_pool && is_pool({magic.data(), magic.size()}))) return;
    if (Clock::now() - start > patience) {
      if (size == 0) return;
      throw Error(diag::file_locked, "another process has kept the file locked for {} seconds",
                  patience.count());
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

enum class OnFault : u8 { raise, stop };

std::string read_start(Stream& stream, size_t most, OnFault on_fault = OnFault::raise) {
  std::string start(most, '\0');
  size_t size = 0;
  try {
    for (size_t count = 1; size < most && count > 0; size += count)
      count = stream.read(&start[size], most - size);
  } catch (const Error&) {
    if (on_fault == OnFault::raise) throw;
  }
  start.resize(size);
  return start;
}

std::string read_head(const std::string& path, OnFault on_fault) {
  const Descriptor file = open_input(path);
  FileStream rest(file.number());
  const std::string start = read_start(rest, read_step, on_fault);
  StoredStream stored(start, &rest);
  const std::unique_ptr<Stream> expanded = expanding(compression_of(start), stored, saturated);
  return expanded ? read_start(*expanded, read_step, on_fault) : start;
}

// Reads whole 8 MiB pieces of a large file in parallel, and leaves the file's position after them.
void read_in_pieces(int file, size_t size, Buffer& out) {
  constexpr size_t piece = size_t{8} << 20U;
  const off_t start = ::lseek(file, 0, SEEK_CUR);
  if (size < 4 * piece || start < 0) return;
  std::atomic<bool> is_complete = true;
  parallel_for(size / piece, [&](size_t i) {
    if (::pread(file, out.room() + i * piece, piece, start + static_cast<off_t>(i * piece)) != piece)
      is_complete = false;
  });
  // After a short read nothing is kept, and the caller's serial loop reads the file again and reports the
  // cause.
  if (is_complete && ::lseek(file, static_cast<off_t>(size / piece * piece), SEEK_CUR) > 0)
    out.grew(size / piece * piece);
}

}  // namespace

Loader::Loader(SizeLimit limit, MemoryGate::Lease* lease, Tests tests)
    : limit_(limit), tests_(std::move(tests)), lease_(lease) {
  if (lease == nullptr) return;
  // Decoding will take several times the file's bytes. Asking for that already keeps the files that then have
  // to wait from holding much.
  constexpr u64 growth = 4;
  for (Buffer* buffer : {&stored_, &expanded_, &unpacked_})
    buffer->before_growing = [this](size_t bytes) { lease_->need(lease_->needed() + growth * bytes); };
}

void Loader::reset() {
  file_ = Descriptor();
  detached_.reset();
  is_skimming_ = false;
  fetched_.clear();
  size_on_disk_ = 0;
  is_all_read_ = false;
  for (Buffer* buffer : {&stored_, &expanded_, &unpacked_}) buffer->clear();
}

void Loader::read_until(Stream& source, size_t size) {
  while (!is_all_read_ && stored_.size() < size) {
    if (stored_.room_size() == 0) stored_.make_room(read_step);
    const size_t wanted = std::min(stored_.room_size(), size - stored_.size());
    const size_t count = source.read(stored_.room(), wanted);
    stored_.grew(count);
    // A file that gives less than was asked for, and just its size, has ended.
    is_all_read_ =
        count == 0 || (file_.is_open() && is_regular_ && count < wanted && stored_.size() == size_on_disk_);
  }
}

// A stream of the start of a file. The loader reads and keeps only as much as a decompressor asks for.
class Loader::Head final : public Stream {
 public:
  Head(Loader& loader, Stream& source) : loader_(&loader), source_(&source) {}

  size_t read(char* out, size_t size) override {
    if (position_ >= small_file) return 0;
    is_source_at_fault = true;
    loader_->read_until(*source_, position_ + size);
    is_source_at_fault = false;
    const size_t count = loader_->stored_.view().copy(out, size, position_);
    position_ += count;
    return count;
  }

  bool is_source_at_fault = false;

 private:
  Loader* loader_;
  Stream* source_;
  size_t position_ = 0;
};

bool Loader::starts_as_archive(Stream& source, Intent intent, u64 max_at_once) {
  // libarchive takes zeros for an empty tar file. When peeking at a file that a filter leaves out, leading
  // zeros count as an archive only if another tar follows them.
  constexpr size_t empty_tar_size = 10240;
  const size_t wanted = archive_signature_size + (intent == Intent::peek ? empty_tar_size : 0);
  const auto is_archive = [&](std::string_view start) {
    const size_t zeros = intent == Intent::peek ? start.find_first_not_of('\0') : 0;
    return zeros < start.size() && zeros % archive_signature_size == 0 &&
           looks_like_archive(start.substr(zeros));
  };
  read_until(source, wanted);
  const Compression compression = compression_of(stored_.view());
  if (compression == Compression::none) return is_archive(stored_.view());
  try {
    // Peeking would decompress one block twice. A small file has to be expanded anyway, so expand all of it
    // now.
    if (intent == Intent::load && is_all_read_ &&
        stated_size(stored_.view()).value_or(saturated) <= max_at_once) {
      decompressor_.expand(compression, stored_.view(), limit_, expanded_);
      return is_archive(expanded_.view());
    }
    // A tar is left to its stream.
    if (intent == Intent::load && is_all_read_ && compression == Compression::gzip &&
        last_gzip_size(stored_.view()) % archive_signature_size != 0 &&
        decompressor_.expand_gzip_at_once(stored_.view(), std::min(max_at_once, limit_.bytes()), expanded_)) {
      return is_archive(expanded_.view());
    }
  } catch (const Error&) {
    expanded_.clear();
  }
  Head head(*this, source);
  try {
    return is_archive(read_start(*expanding(compression, head, limit_.memory), wanted));
  } catch (const Error&) {
    if (head.is_source_at_fault || intent == Intent::peek) throw;
    return false;  // expanding it will say why
  }
}

// Without the advice, the kernel would read ahead into the parts that are never wanted.
bool Loader::starts_skimming(Stream& file) {
  if (!tests_.is_skimmed || size_on_disk_ > limit_.memory) return false;
  ::posix_fadvise(file_.number(), 0, 0, POSIX_FADV_RANDOM);
  const u64 head = std::min<u64>(size_on_disk_, skimmed_head);
  read_until(file, head);
  is_skimming_ = stored_.size() == head && tests_.is_skimmed(stored_.view());
  if (!is_skimming_) ::posix_fadvise(file_.number(), 0, 0, POSIX_FADV_NORMAL);
  return is_skimming_;
}

// A build tree has gigabytes of programs and objects.
bool Loader::stops_at_head(Stream& file) {
  if (!tests_.is_useless || size_on_disk_ <= 4 * read_step) return false;
  read_until(file, skimmed_head);
  if (!tests_.is_useless(stored_.view())) return false;
  file_ = Descriptor();
  return true;
}

void Loader::fetch(ByteRange range) {
  fetched_.push_back(range);
  const u64 first = std::max<u64>(range.first, skimmed_head);
  char* const bytes = stored_.room() - stored_.size();
  for_each_stretch(range.end - std::min(first, range.end), skimmed_head, [&](size_t offset, size_t size) {
    if (read_at(file_.number(), bytes + first + offset, size, first + offset)) return;
    if (errno != 0) throw Error(diag::unreadable_file, "{}", describe_errno(errno));
    throw Error(diag::file_changed, "the file shrank from {} bytes while it was read", size_on_disk_);
  });
  if (char more = 0; range.end == size_on_disk_ && read_at(file_.number(), &more, 1, size_on_disk_))
    throw Error(diag::file_changed, "the file grew from {} bytes while it was read", size_on_disk_);
}

std::unique_ptr<Archive> Loader::open(const std::string& path, Intent intent) {
  reset();
  file_ = open_input(path);
  // Standard input is not locked: the caller shares that descriptor, so the lock would outlive this process.
  if (intent == Intent::load && path != standard_stream) lock_for_reading(file_.number(), tests_.is_pool);
  struct stat status{};
  is_regular_ = ::fstat(file_.number(), &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
  if (is_regular_) {
    const off_t position = path == standard_stream ? ::lseek(file_.number(), 0, SEEK_CUR) : 0;
    size_on_disk_ = static_cast<u64>(std::max<off_t>(status.st_size - position, 0));
  }
  FileStream file(file_.number());
  if (intent == Intent::load && is_regular_ && path != standard_stream &&
      (starts_skimming(file) || stops_at_head(file)))
    return nullptr;
  if (intent == Intent::load && is_regular_ && size_on_disk_ <= small_file) {
    stored_.make_room(size_on_disk_ + 1 - stored_.size());  // one byte more finds the end
    read_until(file, size_on_disk_ + 1);
  }
  if (!starts_as_archive(file, intent, 4 * small_file)) return nullptr;
  auto archive = std::make_unique<Archive>(std::move(file_), std::string(stored_.view()), limit_);
  reset();
  return archive;
}

std::unique_ptr<Archive> Loader::open(Archive& archive, u64 member_size, Intent intent,
                                      bool is_named_as_archive) {
  reset();
  size_on_disk_ = std::min(member_size, limit_.bytes());
  if (intent == Intent::load && member_size <= limit_.bytes()) detached_ = archive.detach();
  if (detached_) {
    archive.mark_used();
    return nullptr;
  }
  if (intent == Intent::load) read_until(archive, 2 * read_step);
  // Other threads are waiting for the archive meanwhile, so at most the one block that a peek takes is
  // expanded here, and not even that if the member's stated size rules out a tar. Always peeking would make
  // small zstd profiles take half as long again.
  const bool may_be_archive = intent == Intent::peek || is_named_as_archive ||
                              stated_size(stored_.view()).value_or(0) % archive_signature_size == 0;
  if (may_be_archive && starts_as_archive(archive, intent, 2 * read_step)) {
    auto inner = std::make_unique<Archive>(archive, std::string(stored_.view()));
    reset();
    return inner;
  }
  if (intent == Intent::peek) return nullptr;
  if (member_size > limit_.bytes()) throw limit_.exceeded();
  read_all(archive, limit_, stored_);
  archive.mark_used();
  return nullptr;
}

void Loader::read_rest() {
  const SizeLimit limit{is_regular_ ? saturated : limit_.expanded, limit_.memory};
  if (size_on_disk_ > limit.bytes()) throw limit.exceeded();
  if (!is_all_read_ && size_on_disk_ > stored_.size()) {
    stored_.make_room(size_on_disk_ + 1 - stored_.size());
    read_in_pieces(file_.number(), size_on_disk_ - stored_.size(), stored_);
  }
  FileStream file(file_.number());
  read_until(file, saturating_add(limit.bytes(), 1));
  if (stored_.size() > limit.bytes()) throw limit.exceeded();
  if (is_regular_ && stored_.size() != size_on_disk_) {
    throw Error(diag::file_changed, "the file {} from {} to {} bytes while it was read",
                stored_.size() < size_on_disk_ ? "shrank" : "grew", size_on_disk_, stored_.size());
  }
}

void Loader::inflate_detached(const Archive::Detached& detached) {
  const auto [offset, stored_size, size, checksum] = detached.member;
  if (stored_size > limit_.memory) throw limit_.exceeded();
  unpacked_.make_room(stored_size);
  if (!read_at(detached.file->number(), unpacked_.room(), stored_size, offset)) {
    if (errno != 0) throw Error(diag::unreadable_file, "{}", describe_errno(errno));
    throw Error(diag::truncated_file, "truncated file: the archive stops before the member's end");
  }
  if (!decompressor_.inflate({unpacked_.room(), stored_size}, size, stored_))
    throw damaged({}, "the archive cannot be read: the member is not a deflate stream of {} bytes", size);
  if (const u32 found = crc32_of(stored_.view()); found != checksum) {
    throw damaged(
        {}, "the archive cannot be read: the member's CRC is {:#010x}, but the zip's directory has {:#010x}",
        found, checksum);
  }
}

Loaded Loader::finish() {
  if (is_skimming_) {
    stored_.make_room(size_on_disk_ - stored_.size());
    stored_.grew(size_on_disk_ - stored_.size());
    return {stored_.view()};
  }
  if (const std::optional<Archive::Detached> detached = std::exchange(detached_, std::nullopt))
    inflate_detached(*detached);
  if (file_.is_open()) read_rest();
  file_ = Descriptor();
  std::string_view bytes = stored_.view();
  if (const Compression compression = compression_of(bytes); compression != Compression::none) {
    if (expanded_.size() == 0) decompressor_.expand(compression, bytes, limit_, expanded_);
    bytes = expanded_.view();
  }
  if (!partial::looks_like(bytes)) return {bytes};
  const partial::Envelope envelope = partial::open_envelope(bytes);
  decompressor_.expand(Compression::zstd, envelope.frame, limit_, unpacked_);
  return {unpacked_.view(), envelope.version};
}

Loaded Loader::load(const std::string& path) {
  if (open(path)) throw Error(diag::not_text, "this is not text: it is an archive, or is filled with zeros");
  return finish();
}

u64 Loader::expanded_size() const {
  const u64 stated = stated_size(stored_.view()).value_or(0);
  return std::max<u64>({stored_size(), expanded_.size(), stated <= limit_.bytes() ? stated : 0});
}

bool Loader::was_partial() const {
  return partial::looks_like(stored_.view()) || partial::looks_like(expanded_.view());
}

void Loader::release() {
  file_ = Descriptor();
  if (lease_ == nullptr) return;
  const u64 held = stored_.capacity() + expanded_.capacity() + unpacked_.capacity();
  if (lease_->was_short() && held > limit_.memory / 4) free_buffers();
  lease_->release();
}

std::shared_ptr<const void> Loader::hand_over() {
  if (was_partial()) return unpacked_.hand_over();
  return (expanded_.size() > 0 ? expanded_ : stored_).hand_over();
}

void Loader::free_buffers() {
  for (Buffer* buffer : {&stored_, &expanded_, &unpacked_}) buffer->free();
}

std::string load_head(const std::string& path) { return read_head(path, OnFault::raise); }

std::string load_intact_head(const std::string& path) { return read_head(path, OnFault::stop); }

std::string load_text(const std::string& path, const SizeLimit& limit) {
  try {
    Loader loader(limit);
    const std::string_view text = without_byte_order_mark(loader.load(path).bytes);
    if (text.find('\0') != std::string_view::npos) {
      throw Error(diag::not_text, "this is not text: it holds a NUL byte");
    }
    return std::string(text);
  } catch (const Error& error) {
    throw error.within(path);
  }
}

std::string load_lines(const std::string& path, const SizeLimit& limit) {
  std::string text = load_text(path, limit);
  if (const std::optional<Message> fault = find_cr_line_end(text)) throw Error(*fault).within(path);
  return text;
}

void for_each_listed(const std::string& path, const SizeLimit& limit,
                     const std::function<void(std::string_view)>& take) {
  const std::string content = load_lines(path, limit);
  u64 number = 0;
  for (std::string_view rest = content; !rest.empty();) {
    ++number;
    const std::string_view line = trim(take_line(rest));
    if (line.empty() || line.front() == '#') continue;
    try {
      take(line);
    } catch (const Error& error) {
      throw error.within(fmt::format("{}: line {}", path, number)).about(fmt::format("{}:{}", path, number));
    }
  }
}

}  // namespace profuse
