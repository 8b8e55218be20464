#include "formats/gcda/reader.h"

#include <optional>

#include "formats/common/reader.h"

namespace profuse::diag {
constexpr Diagnostic old_gcda{"old-gcda", "merge such files with that release's own gcov-tool"};
constexpr Diagnostic mislabelled_gcda{"mislabelled-gcda", "compile without `-Xclang -coverage-version`"};
constexpr Diagnostic unknown_counter_kind{"unknown-counter-kind",
                                          "if a newer compiler wrote it, update profuse"};
constexpr Diagnostic negative_counter{
    "negative-counter", "the file is damaged, or a tool has overflowed it; make it again or leave it out"};
}  // namespace profuse::diag

namespace profuse::gcda {
namespace {

constexpr u32 stream_magic = 0x6763666e;
constexpr u64 word_size = 4;
constexpr u64 counter_size = 8;

constexpr bool is_negative(u64 counter) { return counter >> 63U != 0; }

// Returns the order in which the bytes start with this word, if there is one.
std::optional<std::endian> order_of(std::string_view bytes, u32 word) {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    if (bytes.size() >= word_size && load<u32>(bytes.data(), order) == word) return order;
  }
  return std::nullopt;
}

// The order is a parameter of the type, because most of a file is words that are only compared.
template <std::endian order>
class ObjectReader {
 public:
  ObjectReader(Reader in, Object& out) : in_(in), out_(&out), shape_(&out.shape) { in_.set_order(order); }

  // Returns a reader of what follows the file.
  Reader read(bool is_in_stream) {
    clear();
    read_header();
    try {
      read_body(is_in_stream);
    } catch (const Error& error) {
      if (shape_->version.major() <= newest_gcc) throw;
      throw Error(diag::unknown_version, error.message().place,
                  "this is from {}, and does not have the layout of GCC {}: {}", shape_->version.compiler(),
                  newest_gcc, error.message().cause);
    }
    return in_;
  }

 private:
  static u32 word(const char* bytes, size_t index) { return load<u32>(bytes + word_size * index, order); }
  static u64 counter(const char* bytes, size_t index) {
    if constexpr (order == std::endian::little) return load<u64>(bytes + counter_size * index);
    return word(bytes, 2 * index) | u64{word(bytes, 2 * index + 1)} << 32U;
  }

  [[nodiscard]] bool is_next(u32 wanted, size_t index = 0) const {
    return in_.rest().size() >= word_size * (index + 1) && word(in_.rest().data(), index) == wanted;
  }

  void clear() {
    shape_->kinds.clear();
    shape_->functions.clear();
    shape_->sizes.clear();
    out_->starts.clear();
    out_->counters.clear();
    out_->sites.clear();
    out_->runs = out_->sum_max = 0;
    out_->layout = Layout::bare;
    out_->is_little_endian = order == std::endian::little;
  }

  void read_header() {
    const char* header = in_.bytes(3 * word_size, "the header").data();
    const Version version{word(header, 1)};
    if (!version.is_well_formed())
      throw damaged(in_.place_of(header + word_size), "{:#010x} is not a version of GCC", version.word);
    shape_->version = version;
    out_->stamp = word(header, 2);
    unit_ = version.length_unit();
    if (version.has_checksum() && is_next(function_tag) && is_next(3, 1)) {
      throw Error(diag::mislabelled_gcda, in_.place(),
                  "clang has labelled this file {}, but it has GCC 11's layout", version.text());
    }
    shape_->checksum = version.has_checksum() ? in_.read<u32>("the header") : 0;
  }

  [[nodiscard]] Error too_old() const {
    return {diag::old_gcda, at_offset(word_size), "this is from {}, and profuse reads GCC {} and later",
            shape_->version.compiler(), oldest_gcc};
  }

  [[nodiscard]] bool is_at_summary() const { return is_next(summary_tag) || is_next(program_summary_tag); }

  void read_body(bool is_in_stream) {
    const bool has_leading_summary = is_at_summary();
    if (has_leading_summary) read_summary();
    while (is_next(function_tag)) read_function();
    if (has_leading_summary) {
      // The summary of an object with no function is both first and last.
      const bool is_clang = shape_->functions.empty() && !shape_->version.has_checksum() && is_next(0, 1);
      if (!is_clang && shape_->version.major() < oldest_gcc && in_.rest().size() >= 2 * word_size)
        throw too_old();
      read_end(is_clang || shape_->version.major() < oldest_gcc ? Layout::clang : Layout::gcc);
    } else if (is_at_summary() && out_->layout == Layout::bare) {
      read_summary();
      read_end(Layout::clang);
    } else {
      end_bare_file(is_in_stream);
    }
  }

  // Of the versions before GCC 9, clang writes only 4.7 and 4.8 unless it is told to.
  void end_bare_file(bool is_in_stream) {
    const Place place = in_.place();
    if (is_in_stream || !in_.empty() || shape_->functions.empty()) expect_end_word();
    if (shape_->functions.empty()) throw damaged(place, "the file has neither a summary nor a function");
    const std::string release = shape_->version.text().substr(0, 3);
    if (shape_->version.major() < oldest_gcc && release != "407" && release != "408") throw too_old();
  }

  void read_summary() {
    const Place place = in_.place();
    const bool is_of_program = in_.read<u32>("the summary") == program_summary_tag;
    const u64 size = u64{in_.read<u32>("the summary")} * unit_;
    const bool is_old = shape_->version.major() < oldest_gcc;
    if (is_of_program != is_old || size != (is_old ? 3 : 2) * word_size) {
      if (is_old) throw too_old();
      throw damaged(place, "this is not the summary that {} writes", shape_->version.compiler());
    }
    const char* fields = in_.bytes(size, "the summary").data();
    out_->runs = word(fields, is_old ? 2 : 0);
    out_->sum_max = is_old ? 0 : word(fields, 1);
  }

  void read_end(Layout layout) {
    out_->layout = layout;
    expect_end_word();
    if (layout == Layout::clang) expect_end_word();
  }

  void expect_end_word() {
    const Place place = in_.place();
    const u32 tag = in_.read<u32>("the word that ends the file");
    if (tag == 0) return;
    if (tag == magic) throw Error(diag::joined_profiles, place, "another file starts here");
    const std::optional<Kind> kind = kind_of(tag, place);
    if (kind) throw damaged(place, "a record of {} does not belong here", name_of(*kind));
    throw damaged(place, "{:#010x} is not the tag of a function, or of the end", tag);
  }

  // Returns nothing unless this is the tag of a record of counters.
  [[nodiscard]] std::optional<Kind> kind_of(u32 tag, Place place) const {
    constexpr u32 step = tag_of(Kind::interval) - tag_of(Kind::arcs);
    if (tag < tag_of(Kind::arcs) || tag >= 2 * function_tag || (tag - tag_of(Kind::arcs)) % step != 0)
      return std::nullopt;
    const u32 number = (tag - tag_of(Kind::arcs)) / step;
    if (number < shape_->version.kinds()) return static_cast<Kind>(number);
    const bool is_retired = shape_->version.major() == 9 && number == 8;
    throw Error(diag::unknown_counter_kind, place, "counters of kind {}{} cannot be merged for {}", number,
                is_retired ? ", indirect_call_topn," : "", shape_->version.compiler());
  }

  void read_function() {
    const char* head = in_.bytes(2 * word_size, "a function").data();
    const u64 size = u64{word(head, 1)} * unit_;
    if (size != 3 * word_size) {
      read_placeholder(size, in_.place_of(head));
      return;
    }
    const char* fields = in_.bytes(size, "a function").data();
    shape_->functions.push_back({word(fields, 0), word(fields, 1), word(fields, 2)});
    if (shape_->kinds.empty()) {
      read_first_records();
      return;
    }
    for (const Kind kind : shape_->kinds) read_record(kind);
    if (shape_->kinds.size() == 1 && shape_->kinds.front() == Kind::arcs) read_coverage();
  }

  // The fast path for files that have only arcs: it reads the functions in the next few kilobytes into lists
  // that are sized ahead. It stops at anything unusual, and so leaves every fault for read_function to name.
  [[gnu::noinline]] void read_coverage() {
    constexpr size_t window_size = 8192;
    constexpr size_t head_size = 7 * word_size;  // of a function, up to its counters
    const std::string_view window = in_.rest().substr(0, window_size);
    size_t function = shape_->functions.size();
    size_t start = out_->counters.size();
    resize_lists(function + window.size() / head_size, start + window.size() / counter_size);

    const u32 unit = unit_;
    const u32 function_length = 3 * word_size / unit;
    const bool may_omit_zeros = out_->layout == Layout::gcc;
    Function* const functions = shape_->functions.data();
    u32* const sizes = shape_->sizes.data();
    u32* const starts = out_->starts.data();
    u64* const counters = out_->counters.data();
    u64 total = counters_;
    const char* head = window.data();
    const char* const end = head + window.size();
    for (; end - head >= std::ptrdiff_t{head_size}; head += head_size, ++function) {
      const i64 length = i64{static_cast<i32>(word(head, 6))} * unit;
      const u64 count = static_cast<u64>(std::abs(length)) / counter_size;
      if (word(head, 0) != function_tag || word(head, 1) != function_length ||
          word(head, 5) != tag_of(Kind::arcs) || length % i64{counter_size} != 0 ||
          total + count > max_counters)
        break;
      functions[function] = {word(head, 2), word(head, 3), word(head, 4)};
      sizes[function] = static_cast<u32>(count);
      if (length < 0 && may_omit_zeros) {
        starts[function] = Object::absent;
      } else {
        if (length <= 0 || length > end - head - std::ptrdiff_t{head_size} ||
            is_negative(copy_counters(head + head_size, count, counters + start)))
          break;
        starts[function] = static_cast<u32>(start);
        start += count;
        head += length;
      }
      total += count;
    }

    counters_ = total;
    resize_lists(function, start);
    in_.bytes(static_cast<u64>(head - window.data()), "a function");
  }

  void resize_lists(size_t functions, size_t counters) {
    shape_->functions.resize(functions);
    shape_->sizes.resize(functions);
    out_->starts.resize(functions);
    out_->counters.resize(counters);
  }

  // Returns the bitwise OR of the counters.
  static u64 copy_counters(const char* bytes, size_t count, u64* to) {
    u64 bits = 0;
    for (size_t i = 0; i < count; ++i) bits |= to[i] = counter(bytes, i);
    return bits;
  }

  [[gnu::noinline]] void read_placeholder(u64 size, Place place) {
    if (size == 2 * word_size && shape_->version.major() < oldest_gcc) {
      throw Error(diag::mislabelled_gcda, place,
                  "this has the layout of {}, whose functions have no CFG checksum",
                  shape_->version.compiler());
    }
    if (size != 0) throw damaged(place, "a function has a length of {} bytes, and not 12", size);
    shape_->functions.push_back({.is_placeholder = 1});
    insert_empty_records(shape_->sizes.size(), shape_->kinds.size());
  }

  void insert_empty_records(size_t position, size_t count) {
    const auto offset = static_cast<std::ptrdiff_t>(position);
    shape_->sizes.insert(shape_->sizes.begin() + offset, count, 0);
    out_->starts.insert(out_->starts.begin() + offset, count, Object::absent);
  }

  // The first function that is no placeholder shows which kinds the file has.
  [[gnu::noinline]] void read_first_records() {
    std::vector<Kind>& kinds = shape_->kinds;
    while (in_.rest().size() >= word_size) {
      const std::optional<Kind> kind = kind_of(word(in_.rest().data(), 0), in_.place());
      if (!kind || (!kinds.empty() && *kind <= kinds.back())) break;
      read_record(kinds.emplace_back(*kind));
    }
    if (kinds.empty()) read_record(Kind::arcs);  // this says what is there instead
    insert_empty_records(0, (shape_->functions.size() - 1) * kinds.size());
  }

  [[gnu::always_inline]] void read_record(Kind kind) {
    const char* head = in_.bytes(2 * word_size, "a record of counters").data();
    const i64 length = i64{static_cast<i32>(word(head, 1))} * unit_;
    const auto size = static_cast<u64>(std::abs(length));
    counters_ += size / counter_size;
    if (word(head, 0) != tag_of(kind) || size % counter_size != 0 || counters_ > max_counters)
      refuse_record(kind, head, length);
    if (length <= 0) {
      if (length < 0 && (out_->layout != Layout::gcc || holds(kind) == Holds::sites)) allow_zeros(kind, head);
      shape_->sizes.push_back(static_cast<u32>(size / counter_size));
      out_->starts.push_back(Object::absent);
    } else if (const std::string_view bytes = in_.bytes(size, "the counters"); holds(kind) == Holds::sites) {
      read_sites(bytes);
    } else {
      read_counters(kind, bytes);
    }
  }

  [[noreturn, gnu::noinline]] void refuse_record(Kind kind, const char* head, i64 length) const {
    const Place place = in_.place_of(head);
    if (word(head, 0) != tag_of(kind))
      throw damaged(place, "a record of {} should be here, but the tag is {:#010x}", name_of(kind),
                    word(head, 0));
    if (length % static_cast<i64>(counter_size) != 0)
      throw damaged(place, "a record has a length of {} bytes, which is no whole number of counters", length);
    if (length > 0) in_.require(static_cast<u64>(length), 1, "the counters");
    throw damaged(place, "the file claims more than {} counters, which is the limit", max_counters);
  }

  // Only GCC writes a negative length.
  [[gnu::noinline]] void allow_zeros(Kind kind, const char* head) {
    if (holds(kind) == Holds::sites || !shape_->version.has_negative_lengths())
      throw damaged(in_.place_of(head), "a record of {} has a negative length", name_of(kind));
    out_->layout = Layout::gcc;
  }

  void read_counters(Kind kind, std::string_view bytes) {
    const size_t count = bytes.size() / counter_size;
    const size_t start = out_->counters.size();
    shape_->sizes.push_back(static_cast<u32>(count));
    out_->starts.push_back(static_cast<u32>(start));
    out_->counters.resize(start + count);
    u64* const counters = &out_->counters[start];
    if (!is_negative(copy_counters(bytes.data(), count, counters)) || holds(kind) == Holds::bits) return;
    const u64* const bad = std::find_if(counters, counters + count, is_negative);
    throw Error(diag::negative_counter, in_.place_of(bytes.data() + counter_size * (bad - counters)),
                "a counter of {} is {}", name_of(kind), static_cast<i64>(*bad));
  }

  [[gnu::noinline]] void read_sites(std::string_view bytes) {
    const size_t start = out_->sites.size();
    for (Reader in = in_.within(bytes, "the record"); !in.empty();) read_site(in, out_->sites.emplace_back());
    shape_->sizes.push_back(static_cast<u32>(out_->sites.size() - start));
    out_->starts.push_back(static_cast<u32>(start));
  }

  void read_site(Reader& in, Site& site) const {
    const auto next = [&] { return counter(in.bytes(counter_size, "a site of values").data(), 0); };
    const u32 fixed = shape_->version.fixed_values();
    const bool is_total_last = fixed == 1;
    u64 total = is_total_last ? 0 : next();
    const u64 count = fixed != 0 ? fixed : next();
    const char* pairs = in.array(count, 2 * counter_size, "the values of a site").data();
    if (is_total_last) total = next();
    site.has_lost_values = is_negative(total);
    site.total = site.has_lost_values ? -total : total;
    site.values.reserve(count);
    for (size_t i = 0; i < count; ++i) {
      const u64 times = counter(pairs, 2 * i + 1);
      if (times != 0 && !is_negative(times)) site.values.push_back({counter(pairs, 2 * i), times});
    }
  }

  Reader in_;
  Object* out_;
  Shape* shape_;
  u32 unit_ = 1;
  u64 counters_ = 0;
};

Reader read_object(Reader in, bool is_in_stream, Object& out) {
  in.require(1, word_size, "the header");
  const std::optional<std::endian> order = order_of(in.rest(), magic);
  if (!order) throw damaged(in.place(), "a .gcda file should start here");
  return order == std::endian::little ? ObjectReader<std::endian::little>(in, out).read(is_in_stream)
                                      : ObjectReader<std::endian::big>(in, out).read(is_in_stream);
}

}  // namespace

void read(std::string_view bytes, Object& out) {
  const Reader rest = read_object(Reader(bytes), false, out);
  if (order_of(rest.rest(), magic))
    throw Error(diag::joined_profiles, rest.place(), "another file starts here");
}

bool looks_like_stream(std::string_view bytes) { return order_of(bytes, stream_magic).has_value(); }

void read_stream(std::string_view bytes, const std::function<void(StreamEntry)>& take) {
  Object object;  // an entry gets a copy, which has none of the room that reading leaves in the lists
  for (Reader in(bytes); !in.empty();) {
    const Reader start = in;
    const std::optional<std::endian> order = order_of(in.bytes(2 * word_size, "a file's name"), stream_magic);
    if (!order) throw damaged(start.place(), "the name of another file should start here, or the stream end");
    in.set_order(*order);
    const std::string_view name = in.bytes(in.read<u32>("a file's name"), "a file's name");
    if (name.empty() || name.find('\0') != name.size() - 1)
      throw damaged(start.place(), "a file's name does not end where its length says");
    in = read_object(in, true, object);
    take({name.substr(0, name.size() - 1), start.place(), start.rest().size() - in.rest().size(), object});
  }
}

}  // namespace profuse::gcda
