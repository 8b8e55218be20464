#include "formats/common/counts.h"
#include "formats/common/name_section.h"
#include "formats/memprof/section.h"

namespace profuse::memprof {

DataAccess read_data_access(Reader& in, MemoryBudget& budget) {
  const Place place = in.place();
  const u64 counted = in.read<u64>("the number of strings");
  const u64 cold = in.read<u64>("the number of cold symbols");
  const std::vector<std::string> strings = read_names(
      in.within(in.padded(in.read<u64>("the strings' size"), "the strings"), "the strings"), budget);
  if (counted > strings.size() || cold != strings.size() - counted) {
    throw damaged(place, "the data accesses claim {} and {} strings, but have {}", counted, cold,
                  strings.size());
  }
  const auto string_at = [&](u64 index) -> const std::string& {
    if (index >= counted)
      throw damaged(in.place(), "string index {}, before this point, is out of range", index);
    return strings[index];
  };

  DataAccess data;
  data.cold_symbols = {strings.begin() + static_cast<i64>(counted), strings.end()};
  for (u64 count = in.read<u64>("the number of cold literals"); count > 0; --count) {
    data.cold_literals.insert(in.read<u64>("a cold literal"));
  }
  for (u64 count = in.read<u64>("the number of data accesses"); count > 0; --count) {
    const u64 id = in.read<u64>("a data access");
    const bool is_literal = in.read<u8>("a data access") != 0;
    DataAccess::Samples& samples =
        data.sampled[is_literal ? DataAccess::Key{"", id} : DataAccess::Key{string_at(id)}];
    add_to(samples.count, in.read<u64>("a data access"));
    for (u64 locations = in.read<u64>("a data access"); locations > 0; --locations) {
      const std::string& file = string_at(in.read<u64>("a location's file"));
      budget.take(file.size());  // each location stores its own copy of the name
      samples.locations.emplace(file, in.read<u32>("a location's line"));
    }
  }
  return data;
}

std::string write_data_access(const DataAccess& data, bool compresses_names) {
  std::vector<std::string_view> strings;
  std::map<std::string_view, u64> indexes;
  const auto index_of = [&](std::string_view text) {
    const auto [known, is_new] = indexes.try_emplace(text, strings.size());
    if (is_new) strings.push_back(text);
    return known->second;
  };

  Writer records;
  records.write<u64>(data.cold_literals.size());
  for (const u64 hash : data.cold_literals) records.write<u64>(hash);
  records.write<u64>(data.sampled.size());
  for (const auto& [key, samples] : data.sampled) {
    records.write<u64>(key.symbol.empty() ? key.literal_hash : index_of(key.symbol));
    records.write<u8>(key.symbol.empty() ? 1 : 0);
    records.write<u64>(samples.count);
    records.write<u64>(samples.locations.size());
    for (const auto& [file, line] : samples.locations) {
      records.write<u64>(index_of(file));
      records.write<u32>(line);
    }
  }
  for (const std::string& symbol : data.cold_symbols) index_of(symbol);

  Writer out;
  out.write<u64>(strings.size());
  out.write<u64>(data.cold_symbols.size());
  strings.insert(strings.end(), data.cold_symbols.begin(), data.cold_symbols.end());
  const std::string chunk = write_names(strings, compresses_names);
  out.write<u64>(chunk.size());
  out.padded(chunk);
  return out.take() + records.take();
}

}  // namespace profuse::memprof
