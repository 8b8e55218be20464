#include "stages/read/archive.h"

#include <clocale>

#include <archive.h>
#include <archive_entry.h>

#include "stages/read/codecs.h"

namespace profuse::diag {
constexpr Diagnostic link_in_archive{
    "link-in-archive",
    "make the archive with `tar --dereference --hard-dereference`; --exclude leaves the member out"};
}  // namespace profuse::diag

namespace profuse {
namespace {

constexpr size_t block_size = size_t{256} << 10U;

bool looks_like_zip(std::string_view bytes) {
  return bytes.starts_with("PK\3\4") || bytes.starts_with("PK\5\6");
}

// libarchive converts names to the thread's locale, and loses those that the plain C locale cannot spell.
int next_header(archive* handle, archive_entry*& entry, std::string& name) {
  static const locale_t utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = ::uselocale(utf8);
  const int status = archive_read_next_header(handle, &entry);
  const char* path = status == ARCHIVE_OK || status == ARCHIVE_WARN ? archive_entry_pathname(entry) : nullptr;
  name = path != nullptr ? path : "(a member with no readable name)";
  ::uselocale(before);
  return status;
}

Error archive_cut_short() {
  return Error(diag::truncated_file, "truncated file: the archive stops before its end");
}

}  // namespace

bool looks_like_archive(std::string_view bytes) {
  constexpr size_t tar_magic_offset = 257;
  const std::string_view magic = bytes.substr(std::min(bytes.size(), tar_magic_offset), 8);
  return looks_like_zip(bytes) || magic == std::string_view("ustar\00000", 8) ||
         magic == std::string_view("ustar  \0", 8);
}

class Archive::MemberStream final : public Stream {
 public:
  explicit MemberStream(Archive& archive) : archive_(&archive) {}

  size_t read(char* out, size_t size) override {
    const la_ssize_t count = archive_read_data(archive_->handle_, out, size);
    if (count < 0) throw archive_->failure(static_cast<int>(count));
    return static_cast<size_t>(count);
  }

 private:
  Archive* archive_;
};

Archive::Archive(Descriptor file, std::string start)
    : file_(std::move(file)),
      start_(std::move(start)),
      rest_(file_.number()),
      stored_(start_, &rest_),
      expanded_(expanding(compression_of(start_), stored_, saturated)) {}

Archive::~Archive() { archive_read_free(handle_); }

// Our own streams do the decompressing, because libarchive's do not check a gzip file's checksum.
size_t Archive::pull() {
  const size_t count =
      (expanded_ ? *expanded_ : static_cast<Stream&>(stored_)).read(block_.data(), block_.size());
  ran_dry_ = count == 0;
  return count;
}

void Archive::open() {
  handle_ = archive_read_new();
  if (handle_ == nullptr) throw std::bad_alloc();
  // A zip file's directory is at its end, and is the only sure list of its members.
  if (looks_like_zip(start_) && ::lseek(file_.number(), -static_cast<off_t>(start_.size()), SEEK_CUR) == 0) {
    archive_read_support_format_zip_seekable(handle_);
    if (archive_read_open_fd(handle_, file_.number(), block_size) != ARCHIVE_OK) throw archive_cut_short();
    return;
  }
  archive_read_support_format_tar(handle_);
  // Otherwise a block of zeros ends the archive, and whatever follows is lost in silence.
  archive_read_set_format_option(handle_, "tar", "read_concatenated_archives", "1");
  archive_read_support_format_zip_streamable(handle_);
  block_.resize(block_size);
  const auto supply = [](archive* /*handle*/, void* data, const void** bytes) -> la_ssize_t {
    auto& self = *static_cast<Archive*>(data);
    *bytes = self.block_.data();
    try {
      return static_cast<la_ssize_t>(self.pull());
    } catch (...) {
      self.stream_fault_ = message_of_current_exception();
      return ARCHIVE_FATAL;
    }
  };
  if (const int status = archive_read_open(handle_, this, nullptr, supply, nullptr); status != ARCHIVE_OK)
    throw failure(status);
}

Error Archive::failure(int status) {
  is_over_ |= status == ARCHIVE_FATAL;
  // Damage in compressed data may surface as a bad header first, and only the checksum shows how far back it
  // goes.
  if (is_over_ && expanded_ && !stream_fault_) {
    try {
      const bool was_dry = ran_dry_;
      while (!ran_dry_) pull();
      ran_dry_ = was_dry;
    } catch (...) {
      stream_fault_ = message_of_current_exception();
    }
  }
  if (stream_fault_ && (stream_fault_->diagnostic != diag::damaged_file || !has_given_bytes_))
    return Error(*stream_fault_);
  if (stream_fault_) {
    return Error(diag::damaged_file, stream_fault_->place,
                 "{}, so the members that were merged from it cannot be trusted", stream_fault_->cause)
        .fatal();
  }
  if (ran_dry_) return archive_cut_short();
  const char* reason = archive_error_string(handle_);
  return damaged({}, "the archive cannot be read: {}", reason != nullptr ? reason : "it is damaged");
}

void Archive::finish() {
  const bool is_tar = (archive_format(handle_) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
  // More zeros than any record's padding stand where members should.
  constexpr la_int64_t most_zeros = 1 << 20;
  const la_int64_t zeros = archive_filter_bytes(handle_, 0) - archive_read_header_position(handle_);
  if (is_tar && (zeros == 0 || zeros > most_zeros)) throw archive_cut_short();
  if (!expanded_) return;
  const Error fault = failure(ARCHIVE_FATAL);
  if (stream_fault_) throw Error(fault.message());
}

std::optional<std::string> Archive::next() {
  if (std::exchange(is_over_, true)) return std::nullopt;
  if (handle_ == nullptr) open();
  for (std::string name;;) {
    archive_entry* entry = nullptr;
    const int status = next_header(handle_, entry, name);
    if (status == ARCHIVE_EOF) return finish(), std::nullopt;
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) throw failure(ARCHIVE_FATAL);
    if (archive_entry_filetype(entry) == AE_IFDIR) continue;
    is_regular_member_ =
        archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr;
    stated_size_ = static_cast<u64>(std::max<la_int64_t>(archive_entry_size(entry), 0));
    is_over_ = false;
    return name.starts_with("./") ? name.substr(2) : name;
  }
}

void Archive::read(const SizeLimit& limit, Buffer& out) {
  out.clear();
  if (!is_regular_member_) {
    throw Error(diag::link_in_archive,
                "this member is a link or a special file, and the archive does not hold its bytes here");
  }
  if (stated_size_ > limit.bytes()) throw limit.exceeded();
  MemberStream member(*this);
  read_all(member, limit, out);
  has_given_bytes_ = true;
}

}  // namespace profuse
