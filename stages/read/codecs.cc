#include "stages/read/codecs.h"

#include <vector>

#include <boost/iostreams/filter/bzip2.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <isa-l/igzip_lib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "formats/common/text.h"
#include "stages/read/gzip_header.h"

namespace profuse::diag {
constexpr Diagnostic zstd_dictionary{
    "zstd-dictionary", "expand it with `zstd -d -D DICTIONARY`, or compress without a dictionary"};
constexpr Diagnostic compression_window{
    "compression-window",
    "compress it with a smaller window; for zstd, a larger --max-memory allows up to 2 GiB"};
}  // namespace profuse::diag

namespace profuse {
namespace {

namespace io = boost::iostreams;

// What a codec has left to read, and the room that it has left to write in.
struct Buffers {
  const char* in = nullptr;
  const char* in_end = nullptr;
  char* out = nullptr;
  char* out_end = nullptr;
  bool is_last = false;  // no more input will come
};

enum class Step : u8 { in_frame, frame_ended, corrupt };

// Runs ISA-L's inflater as far as it gets, and returns its status.
int inflate_some(inflate_state& state, Buffers& at) {
  state.next_in =
      reinterpret_cast<u8*>(const_cast<char*>(at.in));  // NOLINT(cppcoreguidelines-pro-type-const-cast)
  state.avail_in = static_cast<u32>(at.in_end - at.in);
  state.next_out = reinterpret_cast<u8*>(at.out);
  state.avail_out = static_cast<u32>(at.out_end - at.out);
  const int status = isal_inflate(&state);
  at.in = at.in_end - state.avail_in;
  at.out = at.out_end - state.avail_out;
  return status;
}

// Each codec's step() advances the buffers as far as it can. Boost's filters are called directly, because
// their stream interface cannot skip padding.
//
// ISA-L inflates streams twice as fast as zlib. It cannot take a gzip header in pieces, so that is read here.
class GzipCodec {
 public:
  static constexpr std::string_view name = "gzip";

  Step step(Buffers& at) {
    if (!header_.is_complete()) {
      std::string_view rest(at.in, at.in_end);
      if (!header_.read(rest)) return Step::corrupt;
      at.in = rest.data();
      if (!header_.is_complete()) return Step::in_frame;
      isal_inflate_init(state_.get());
      state_->crc_flag = ISAL_GZIP_NO_HDR_VER;
    }
    if (inflate_some(*state_, at) != ISAL_DECOMP_OK) return Step::corrupt;
    if (state_->block_state != ISAL_BLOCK_FINISH) return Step::in_frame;
    header_ = {};
    return Step::frame_ended;
  }

 private:
  GzipHeader header_;
  std::unique_ptr<inflate_state> state_ = std::make_unique_for_overwrite<inflate_state>();
};

class Bzip2Codec {
 public:
  static constexpr std::string_view name = "bzip2";

  Step step(Buffers& at) try {
    return bzip2_.filter().filter(at.in, at.in_end, at.out, at.out_end, false) ? Step::in_frame
                                                                               : Step::frame_ended;
  } catch (const io::bzip2_error& error) {
    // Boost goes straight on to the next stream, and stops at the first byte that cannot start one.
    if (error.error() != io::bzip2::data_error_magic || at.in[-1] != '\0') return Step::corrupt;
    --at.in;
    bzip2_.filter().close();
    return Step::frame_ended;
  }

 private:
  io::bzip2_decompressor bzip2_;
};

// liblzma reads joined streams and their padding as one.
class XzCodec {
 public:
  static constexpr std::string_view name = "xz";

  Step step(Buffers& at) try {
    return lzma_.filter().filter(at.in, at.in_end, at.out, at.out_end, at.is_last) ? Step::in_frame
                                                                                   : Step::frame_ended;
  } catch (const io::lzma_error& error) {
    constexpr int over_memory_limit = 6;  // LZMA_MEMLIMIT_ERROR, for which Boost has no name
    if (error.error() != over_memory_limit) return Step::corrupt;
    throw Error(diag::compression_window,
                "the xz data needs a window (its dictionary) above the 100 MiB allowed");
  }

 private:
  io::lzma_decompressor lzma_;
};

// Boost's zstd filter does not notice truncation, so this calls the library.
class ZstdCodec {
 public:
  static constexpr std::string_view name = "zstd";

  explicit ZstdCodec(u64 memory) : memory_(memory) {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  Step step(Buffers& at) {
    ZSTD_inBuffer in{at.in, static_cast<size_t>(at.in_end - at.in), 0};
    ZSTD_outBuffer out{at.out, static_cast<size_t>(at.out_end - at.out), 0};
    const size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
    at.in += in.pos;
    at.out += out.pos;
    // `zstd --long` asks for a large window even for a small file. Only what is written into it takes memory.
    produced_ += out.pos;
    if (std::min<u64>(produced_, ZSTD_sizeof_DCtx(context_.get())) > memory_) fail_window();
    switch (ZSTD_getErrorCode(result)) {
      case ZSTD_error_no_error: return result == 0 ? Step::frame_ended : Step::in_frame;
      case ZSTD_error_dictionary_wrong:
        throw Error(diag::zstd_dictionary,
                    "the zstd data was compressed with a dictionary, and cannot be read without it");
      case ZSTD_error_frameParameter_windowTooLarge:
      case ZSTD_error_memory_allocation: fail_window();
      default: return Step::corrupt;
    }
  }

 private:
  [[noreturn]] void fail_window() const {
    constexpr u64 largest_window = u64{2} << 30U;
    throw Error(diag::compression_window, "the zstd data needs a window of more than {} of memory",
                in_units(std::min(memory_, largest_window)));
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  u64 memory_;
  u64 produced_ = 0;
};

template <class Codec>
class CodecStream final : public Stream {
 public:
  explicit CodecStream(Stream& source, auto... settings) : source_(&source), codec_(settings...) {}

  size_t read(char* out, size_t size) override {
    constexpr size_t max_at_once = size_t{1} << 20U;  // limits are checked between steps
    at_.out = out;
    at_.out_end = out + std::min(size, max_at_once);
    while (at_.out == out) {
      if (at_.in == at_.in_end && !at_.is_last) refill();
      if (!is_in_frame_ && !find_frame()) {
        if (at_.is_last) break;
        continue;
      }
      const Step step = codec_.step(at_);
      is_in_frame_ = step != Step::frame_ended;
      if (is_in_frame_ && at_.is_last && at_.out == out) {
        throw Error(diag::truncated_file, at_offset(served_),
                    "truncated file: the {} data stops before its end", Codec::name);
      }
      if (step == Step::corrupt) fail_corrupt();
    }
    return static_cast<size_t>(at_.out - out);
  }

 private:
  void refill() {
    const size_t count = source_->read(buffer_.data(), buffer_.size());
    served_ += count;
    at_.in = buffer_.data();
    at_.in_end = at_.in + count;
    at_.is_last = count == 0;
  }

  // Skips zeros, and returns whether a frame starts in the buffer. bsdtar pads what it writes to a pipe to
  // whole blocks, so zeros that end at a block boundary are padding. Other zeros mean that a frame was lost.
  bool find_frame() {
    constexpr u64 block_size = 512;
    for (; at_.in != at_.in_end && *at_.in == '\0'; ++at_.in) is_in_padding_ = true;
    if (at_.in == at_.in_end) return false;
    if (std::exchange(is_in_padding_, false) && position() % block_size != 0 &&
        (position() - frame_start_) % block_size != 0) {
      fail_corrupt();
    }
    frame_start_ = position();
    return true;
  }

  [[nodiscard]] u64 position() const { return served_ - static_cast<u64>(at_.in_end - at_.in); }

  [[noreturn]] void fail_corrupt() const {
    throw damaged(at_offset(served_),
                  "the {} data before this point is corrupt, or is followed by something else", Codec::name);
  }

  Stream* source_;
  Codec codec_;
  std::vector<char> buffer_ = std::vector<char>(size_t{64} << 10U);
  Buffers at_;
  u64 served_ = 0;
  u64 frame_start_ = 0;
  bool is_in_frame_ = false;
  bool is_in_padding_ = false;
};

}  // namespace

std::string inflate_start(std::string_view deflated, size_t size) {
  std::string start(size, '\0');
  const auto state = std::make_unique_for_overwrite<inflate_state>();
  isal_inflate_init(state.get());
  Buffers at{deflated.data(), deflated.data() + deflated.size(), start.data(), start.data() + size};
  start.resize(inflate_some(*state, at) == ISAL_DECOMP_OK ? static_cast<size_t>(at.out - start.data()) : 0);
  return start;
}

std::unique_ptr<Stream> expanding(Compression compression, Stream& source, u64 memory) {
  switch (compression) {
    case Compression::zstd: return std::make_unique<CodecStream<ZstdCodec>>(source, memory);
    case Compression::gzip: return std::make_unique<CodecStream<GzipCodec>>(source);
    case Compression::bzip2: return std::make_unique<CodecStream<Bzip2Codec>>(source);
    case Compression::xz: return std::make_unique<CodecStream<XzCodec>>(source);
    case Compression::none: break;
  }
  return nullptr;
}

}  // namespace profuse
