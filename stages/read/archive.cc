#include "stages/read/archive.h"

#include <cerrno>
#include <clocale>

#include <archive.h>
#include <archive_entry.h>

#include "formats/common/text.h"
#include "stages/read/codecs.h"
#include "stages/read/zip_end.h"

namespace profuse::diag {
constexpr Diagnostic link_in_archive{
    "link-in-archive",
    "make the archive with `tar --dereference --hard-dereference`; --exclude leaves the member out"};
constexpr Diagnostic encrypted_archive{"encrypted-archive",
                                       "unpack it with its password, or make it without one"};
constexpr Diagnostic zip_method{"zip-method", "unpack it, or make it with deflate"};
constexpr Diagnostic archive_expansion_limit{"archive-expansion-limit", "unpack the outer archive"};
constexpr Diagnostic zeros_in_tar{"zeros-in-tar", "if members are missing, make the archive again"};
constexpr Diagnostic joined_tar{
    "joined-tar", "only another tar can be joined to a tar; give each file as an input of its own"};
}  // namespace profuse::diag

namespace profuse {
namespace {

constexpr size_t block_capacity = size_t{256} << 10U;
constexpr u64 tar_block = 512;
constexpr u64 usual_tar_record = 20 * tar_block;

bool is_read_by(std::string_view bytes, std::initializer_list<int (*)(archive*)> formats) {
  const std::unique_ptr<archive, decltype(&archive_read_free)> handle(archive_read_new(), archive_read_free);
  if (!handle) throw std::bad_alloc();
  for (const auto support : formats) support(handle.get());
  return archive_read_open_memory(handle.get(), bytes.data(), bytes.size()) == ARCHIVE_OK;
}

// Reads the next header under a UTF-8 locale. libarchive converts names to the thread's locale, and loses
// those that the plain C locale cannot represent. When a name does not convert, it ends the process if errno
// happens to be ENOMEM, however old that is.
int next_header(archive* handle, archive_entry*& entry, std::optional<std::string>& name) {
  static const locale_t utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = ::uselocale(utf8);
  errno = 0;
  const int status = archive_read_next_header(handle, &entry);
  const char* path = status == ARCHIVE_OK || status == ARCHIVE_WARN ? archive_entry_pathname(entry) : nullptr;
  ::uselocale(before);
  name = path != nullptr ? std::optional<std::string>(path) : std::nullopt;
  if (name && name->starts_with("./")) name->erase(0, 2);
  return status;
}

Error archive_cut_short() {
  return {diag::truncated_file, "truncated file: the archive stops before its end"};
}

}  // namespace

// Asking libarchive takes longer than merging a small file. A tar starts with zeros, or with a header whose
// checksum is an octal number above zero.
bool looks_like_archive(std::string_view bytes) {
  constexpr size_t checksum_offset = 148;
  const bool may_be_tar =
      bytes.size() >= archive_signature_size &&
      (bytes.front() == '\0' || std::ranges::any_of(bytes.substr(checksum_offset, 8), is_digit));
  return (may_be_tar || bytes.starts_with("PK")) &&
         is_read_by(bytes, {archive_read_support_format_tar, archive_read_support_format_zip_streamable});
}

Archive::Archive(Descriptor file, std::string start, const SizeLimit& limit)
    : file_(std::make_shared<Descriptor>(std::move(file))),
      limit_(limit),
      start_(std::move(start)),
      stored_(start_, &file_stream_) {}

Archive::Archive(Archive& outer, std::string start)
    : outer_(&outer), limit_(outer.limit_), start_(std::move(start)), stored_(start_, &outer) {}

Archive::~Archive() { archive_read_free(handle_); }

void Archive::open() {
  handle_ = archive_read_new();
  if (handle_ == nullptr) throw std::bad_alloc();
  archive_read_support_format_zip_streamable(handle_);
  // A zip file's directory is at its end, and is the best guide to its members.
  const int file = file_->number();
  is_seekable_ = outer_ == nullptr && !is_read_by(start_, {archive_read_support_format_tar}) &&
                 is_read_by(start_, {archive_read_support_format_zip_streamable}) &&
                 ::lseek(file, 0, SEEK_CUR) == static_cast<off_t>(start_.size());
  if (is_seekable_) {
    is_zip_ = true;
    size_ = static_cast<u64>(std::max<off_t>(::lseek(file, 0, SEEK_END), 0));
    tail_.resize(std::min<u64>(size_, zip_tail_size));
    if (::pread(file, tail_.data(), tail_.size(), static_cast<off_t>(size_ - tail_.size())) !=
            std::ssize(tail_) ||
        ::lseek(file, 0, SEEK_SET) != 0) {
      throw archive_cut_short();
    }
    directory_ = ZipDirectory(file, tail_, size_);
    archive_read_support_format_zip_seekable(handle_);
    // It reads a block for each header, and of most members nothing else.
    if (archive_read_open_fd(handle_, file, block_capacity / 8) != ARCHIVE_OK) throw failure(ARCHIVE_FATAL);
    return;
  }
  archive_read_support_format_tar(handle_);
  // Without this option a block of zeros ends the archive, and whatever follows is silently lost.
  archive_read_set_format_option(handle_, "tar", "read_concatenated_archives", "1");
  // Our own streams do the decompressing, because libarchive's do not check a gzip file's checksum.
  expanded_ = expanding(compression_of(start_), stored_, limit_.memory);
  block_.resize(block_capacity);
  const auto supply = [](archive* /*handle*/, void* data, const void** bytes) -> la_ssize_t {
    auto& self = *static_cast<Archive*>(data);
    *bytes = self.block_.data();
    try {
      const size_t size = self.pull();
      errno = 0;  // see next_header
      return static_cast<la_ssize_t>(size);
    } catch (...) {
      self.stream_fault_ = message_of_current_exception();
      return ARCHIVE_FATAL;
    }
  };
  if (archive_read_open(handle_, this, nullptr, supply, nullptr) != ARCHIVE_OK) throw failure(ARCHIVE_FATAL);
}

size_t Archive::pull() {
  block_size_ = (expanded_ ? *expanded_ : static_cast<Stream&>(stored_)).read(block_.data(), block_.size());
  const std::string_view bytes(block_.data(), block_size_);
  size_ += bytes.size();
  ran_dry_ = bytes.empty();
  count_nested(bytes.size());
  count_zeros(bytes);
  // The format is known only after the first header.
  if (is_zip_ || entries_ == 0) {
    if (tail_.size() > 4 * zip_tail_size) tail_.erase(0, tail_.size() - zip_tail_size);
    tail_ += bytes;
  }
  return bytes.size();
}

// Limits what nested archives expand to. Each level could multiply the size by a thousand, so all levels
// together are allowed only the greatest ratio that zstd can reach alone.
void Archive::count_nested(u64 bytes) {
  if (outer_ == nullptr) return;
  constexpr u64 greatest_ratio = 32768;
  Archive* top = outer_;
  while (top->outer_ != nullptr) top = top->outer_;
  const u64 stored = top->is_seekable_ ? top->size_ : top->start_.size() + top->file_stream_.bytes_read();
  const u64 most = std::max(limit_.expanded, saturating_multiply(stored, greatest_ratio));
  top->nested_bytes_ += bytes;
  if (top->nested_bytes_ <= most) return;
  throw Error(diag::archive_expansion_limit, "the archives inside this file expand to more than {} bytes",
              most);
}

void Archive::count_zeros(std::string_view bytes) {
  if (!is_in_zeros_) return;
  const size_t count = std::min(bytes.find_first_not_of('\0'), bytes.size());
  is_in_zeros_ = count == bytes.size();
  zeros_ += count;
  if (zeros_ > limit_.expanded) throw SizeLimit{limit_.expanded}.exceeded();
}

// Reads the stream to its end, to check its checksum. Damage in compressed data may first show as a bad
// header, and only the checksum reveals whether earlier members may be damaged too.
void Archive::drain() {
  if (stream_fault_) return;
  const bool was_dry = ran_dry_;
  try {
    while (!ran_dry_) pull();
  } catch (...) {
    stream_fault_ = message_of_current_exception();
  }
  ran_dry_ = was_dry;
}

Error Archive::failure(int status) {
  is_over_ |= status == ARCHIVE_FATAL;
  if (is_over_ && (expanded_ || outer_ != nullptr)) drain();
  if (!stream_fault_) return library_failure();
  if (stream_fault_->diagnostic != diag::damaged_file || stream_fault_->is_fatal || !was_used_)
    return Error(*stream_fault_);
  return Error(diag::damaged_file, stream_fault_->place,
               "{}, so the members that were merged from it cannot be trusted", stream_fault_->cause)
      .fatal();
}

Error Archive::library_failure() const {
  const char* text = archive_error_string(handle_);
  const std::string_view reason = trim(text != nullptr ? text : "it is damaged");
  if (entry_ != nullptr && archive_entry_is_encrypted(entry_) != 0)
    return {diag::encrypted_archive, "the zip is encrypted, and profuse takes no password"};
  if (reason.starts_with("Unsupported ZIP compression")) return {diag::zip_method, "{}", reason};
  if (entries_ == 0 && zeros_ >= tar_block) {
    return {diag::zero_filled, "the file {} {} bytes of zeros",
            is_in_zeros_ ? "holds nothing but" : "starts with", zeros_};
  }
  if (zeros_ >= 2 * tar_block && !is_in_zeros_ && entry_ == nullptr)
    return {diag::joined_tar,
            "the zeros that end the archive are followed by something that is no whole tar header"};
  if (is_seekable_ ? is_over_ && !read_zip_end(tail_) : ran_dry_) return archive_cut_short();
  return damaged({}, "the archive cannot be read: {}", reason);
}

// A tar ends with zeros up to a whole record, which is 20 blocks unless `tar -b` chose a round number.
void Archive::check_tar_end() {
  constexpr u64 usual_padding = u64{1} << 20U;
  if (zeros_ == 0) throw archive_cut_short();
  if (entries_ == 0 && size_ != 2 * tar_block && size_ % usual_tar_record != 0) throw library_failure();
  if (zeros_ <= usual_padding) return;
  if (size_ % (512 * tar_block) != 0 && size_ % (500 * tar_block) != 0) {
    throw Error(diag::truncated_file,
                "truncated file: the archive ends in {} of zeros, which is no tar's padding",
                in_units(zeros_));
  }
  warnings_.push_back(
      Message(diag::zeros_in_tar,
              "the archive ends in {} of zeros, which are taken as the padding of a large blocking factor",
              in_units(zeros_)));
}

void Archive::finish() {
  if (!is_seekable_) drain();
  if (stream_fault_) throw failure(ARCHIVE_FATAL);
  if (is_zip_) {
    check_zip_end(tail_, size_, entries_);
  } else {
    check_tar_end();
  }
}

// In a piped zip, a member's size may be in a record after its data. Such a member is read, not skipped:
// skipping stops at the first thing that looks like that record, which may belong to a nested zip, whereas
// reading goes on to the record with the right checksum.
void Archive::skip_member() {
  int status = ARCHIVE_OK;
  if (is_zip_ && archive_entry_size_is_set(entry_) == 0) {
    const void* bytes = nullptr;
    size_t size = 0;
    la_int64_t offset = 0;
    while (status == ARCHIVE_OK) status = archive_read_data_block(handle_, &bytes, &size, &offset);
  }
  if (status == ARCHIVE_FATAL || archive_read_data_skip(handle_) == ARCHIVE_FATAL)
    throw failure(ARCHIVE_FATAL);
}

// Returns null at the end of the archive.
archive_entry* Archive::next_entry(std::optional<std::string>& name) {
  if (entries_ > 0) skip_member();
  const auto position = static_cast<u64>(archive_filter_bytes(handle_, 0));
  if (entries_ > 0 && !is_zip_) {
    zeros_ = 0;
    is_in_zeros_ = true;
    const size_t unread = std::min<u64>(size_ - position, block_size_);
    count_zeros({block_.data() + block_size_ - unread, unread});
  }
  entry_ = nullptr;
  archive_entry* entry = nullptr;
  const int status = next_header(handle_, entry, name);
  is_zip_ |= (archive_format(handle_) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
  if (status == ARCHIVE_EOF) return nullptr;
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) throw failure(ARCHIVE_FATAL);
  ++entries_;
  // Zeros that end at a record boundary are the padding between concatenated tar files. Others get a warning.
  if (zeros_ >= tar_block && (position + zeros_) % usual_tar_record != 0) {
    warnings_.push_back(
        Message(diag::zeros_in_tar, at_offset(position),
                "{} of zeros stand between members: either archives were joined here, or members are lost",
                in_units(zeros_)));
  }
  return entry_ = entry;
}

std::optional<Archive::Member> Archive::next() {
  if (std::exchange(is_over_, true)) return std::nullopt;
  if (handle_ == nullptr) open();
  Member member;
  while (archive_entry* entry = next_entry(member.name)) {
    member.stated_size = static_cast<u64>(std::max<la_int64_t>(archive_entry_size(entry), 0));
    // An incremental tar gives directories a size, but a zip directory with a size is a mislabelled file.
    if (archive_entry_filetype(entry) == AE_IFDIR && (!is_zip_ || member.stated_size == 0)) continue;
    member.is_regular = is_regular_member_ =
        archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr;
    is_over_ = false;
    return member;
  }
  finish();
  return std::nullopt;
}

size_t Archive::read(char* out, size_t size) {
  if (!is_regular_member_) {
    throw Error(diag::link_in_archive,
                "this member is a link or a special file, and the archive does not hold its bytes here");
  }
  const la_ssize_t count = archive_read_data(handle_, out, size);
  if (count < 0) throw failure(static_cast<int>(count));
  count_nested(static_cast<u64>(count));
  return static_cast<size_t>(count);
}

std::optional<Archive::Detached> Archive::detach() const {
  if (!is_seekable_ || !is_regular_member_ || archive_entry_is_encrypted(entry_) != 0) return std::nullopt;
  const std::optional<DeflatedMember> member =
      directory_.member_at(file_->number(), static_cast<u64>(archive_filter_bytes(handle_, 0)));
  if (!member || member->size == 0 || std::cmp_not_equal(member->size, archive_entry_size(entry_)))
    return std::nullopt;
  std::string deflated(std::min<u64>(member->stored_size, 4 * archive_signature_size), '\0');
  if (!read_at(file_->number(), deflated.data(), deflated.size(), member->offset)) return std::nullopt;
  const std::string start = inflate_start(deflated, archive_signature_size);
  if (start.size() < std::min<u64>(member->size, archive_signature_size) ||
      compression_of(start) != Compression::none || looks_like_archive(start)) {
    return std::nullopt;
  }
  return Detached{file_, *member};
}

void Archive::mark_used() {
  for (Archive* level = this; level != nullptr; level = level->outer_) level->was_used_ = true;
}

}  // namespace profuse
