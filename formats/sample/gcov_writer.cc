#include <algorithm>
#include <map>

#include "formats/sample/gcov.h"
#include "formats/sample/symbol_table.h"

namespace profuse::sample::gcov {
namespace {

constexpr u32 pack(Location location) { return line_of(location) << 16U | discriminator_of(location); }
constexpr size_t words_for(std::string_view text) { return text.size() / word_size + 1; }

class GcovWriter {
 public:
  GcovWriter(const Profile& profile, Encoding encoding, ForEach for_each)
      : profile_(&profile), encoding_(encoding), for_each_(for_each), table_(profile, for_each) {}

  Pieces write() {
    Pieces functions =
        map_batches(std::span(profile_->functions), for_each_, [&](std::span<const Function> batch) {
          Writer out;
          for (const Function& function : batch) {
            out.write<u64>(function.head.value);
            if (is_version_3()) out.write<u64>(function.timestamp);
            write_body(out, function);
          }
          return out.take();
        });
    Writer out;
    out.bytes(magic);
    out.write<u32>(version_words.at(static_cast<size_t>(encoding_)));
    out.write<u32>(0);
    if (is_version_3()) write_summary(out);
    write_names(out);
    write_tag(out, functions_tag, 1 + total_size(functions) / word_size);
    out.write<u32>(static_cast<u32>(profile_->functions.size()));
    functions.insert(functions.begin(), out.take());

    write_tag(out, modules_tag, 1);
    out.write<u32>(0);
    write_tag(out, working_set_tag, 3 * profile_->working_set.size());
    for (const auto [counters, least] : profile_->working_set) {
      out.write<u32>(counters);
      out.write<u64>(least);
    }
    functions.push_back(out.take());
    return functions;
  }

 private:
  [[nodiscard]] bool is_version_3() const { return encoding_ == Encoding::gcov_3; }
  // Name 0 is reserved.
  [[nodiscard]] u32 index_of(const Symbol* symbol) const { return table_.index_of(symbol) + 1; }

  static void write_tag(Writer& out, u32 tag, u64 words) {
    out.write<u32>(tag);
    out.write<u32>(static_cast<u32>(words));
  }

  void write_string(Writer& out, std::string_view text) const {
    const bool is_in_words = encoding_ < Encoding::gcov_2;
    out.write<u32>(static_cast<u32>(is_in_words ? words_for(text) : text.size() + 1));
    out.bytes(text);
    out.zeros(is_in_words ? word_size - text.size() % word_size : 1);
  }

  void write_summary(Writer& out) const {
    const Summary summary = summarise(*profile_, for_each_);
    out.write<u32>(summary_tag);
    for (const u64 field : {std::min(summary.total, largest_count), summary.largest, summary.largest_head,
                            summary.counts, summary.functions, u64{summary.cutoffs.size()}}) {
      out.write<u64>(field);
    }
    for (const Cutoff& cutoff : summary.cutoffs) {
      out.write<u32>(cutoff.per_million);
      out.write<u64>(cutoff.least);
      out.write<u64>(cutoff.counts);
    }
  }

  void write_names(Writer& out) const {
    std::map<std::string_view, u32> files = {{"", 0}};
    u64 words = 3;
    for (const Symbol* symbol : table_.symbols()) {
      files.emplace(symbol->file, 0);
      words += 1 + words_for(symbol->name);
    }
    write_tag(out, names_tag, words);
    if (is_version_3()) {
      out.write<u32>(static_cast<u32>(files.size()));
      for (u32 next = 0; auto& [file, index] : files) {
        write_string(out, file);
        index = next++;
      }
    }
    const auto write_name = [&](const Symbol& symbol) {
      write_string(out, symbol.name);
      if (is_version_3()) out.write<u32>(symbol.file.empty() ? no_file : files.at(symbol.file));
    };
    out.write<u32>(static_cast<u32>(table_.symbols().size() + 1));
    write_name({});
    for (const Symbol* symbol : table_.symbols()) write_name(*symbol);
  }

  void write_body(Writer& out, const Body& body) const {
    out.write<u32>(index_of(body.symbol));
    out.write<u32>(static_cast<u32>(std::ranges::count(body.counts, Kind::position, &Count::kind)));
    out.write<u32>(static_cast<u32>(body.callees.size()));
    for_each_site(body, [&](const Site& site) {
      out.write<u32>(pack(site.position->location));
      out.write<u32>(static_cast<u32>(site.targets.size()));
      out.write<u64>(site.position->sum.value);
      for (const Count& target : site.targets) {
        out.write<u32>(call_target_type);
        out.write<u64>(index_of(target.symbol));
        out.write<u64>(target.sum.value);
      }
    });
    for (const Body& callee : body.callees) {
      out.write<u32>(pack(callee.call_site));
      write_body(out, callee);
    }
  }

  const Profile* profile_;
  Encoding encoding_;
  ForEach for_each_;
  SymbolTable table_;
};

}  // namespace

Pieces write(const Profile& profile, Encoding encoding, ForEach for_each) {
  return GcovWriter(profile, encoding, for_each).write();
}

}  // namespace profuse::sample::gcov
