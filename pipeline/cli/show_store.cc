#include "pipeline/cli/show_store.h"

#include "pipeline/cli/console.h"
#include "pipeline/cli/json.h"
#include "pipeline/store/store.h"
#include "stages/read/store_layout.h"

namespace profuse::cli {
namespace {

struct StoredDay {
  Day day;
  partial::Index index;
  u64 size = 0;
  u64 files = 0;
};

struct StoreListing {
  explicit StoreListing(const collect::Path& directory) {
    for (const Day day : collect::days_in(directory)) {
      const collect::Path file = directory / store_layout::day_file(day);
      StoredDay& stored = days.emplace_back(StoredDay{day, collect::read_day_index(file), file_size(file)});
      for (const partial::Section& section : stored.index.sections) {
        add_to(stored.files, section.files.merged);
        files.add(section.files);
        binary_ids.insert(section.binary_ids.begin(), section.binary_ids.end());
      }
    }
  }

  std::vector<StoredDay> days;
  partial::Manifest files;
  BinaryIds binary_ids;
};

std::string store_as_json(const std::string& directory, const StoreListing& store) {
  Json days = Json::array();
  for (const StoredDay& stored : store.days) {
    Json builds = Json::array();
    for (const partial::Section& section : stored.index.sections) {
      builds.push_back({{"binary_ids", in_hex(section.binary_ids)},
                        {"files", section.files.merged},
                        {"pooled", section.is_pooled}});
    }
    Json ids = Json::array();
    for (const auto& [id, receipt] : stored.index.ledger.receipts) ids.push_back(id);
    days.push_back({{"date", spell(stored.day)},
                    {"files", stored.files},
                    {"bytes", stored.size},
                    {"builds", builds},
                    {"ids", ids}});
  }
  return to_text({{"schema_version", 1},
                  {"path", directory},
                  {"format", fmt::format("profuse store {}", store_layout::version)},
                  {"files", store.files.merged},
                  {"formats", store.files.formats},
                  {"binary_ids", in_hex(store.binary_ids)},
                  {"days", days}});
}

std::string name_of_build(const partial::Section& section) {
  if (section.is_pooled)
    return fmt::format("further builds, with {}", plural(section.binary_ids.size(), "binary id"));
  std::string text = section.binary_ids.empty() ? "a build with no id" : "build";
  for (const std::string& id : section.binary_ids) text += ' ' + to_hex(id);
  return text;
}

std::string store_as_text(const StoreListing& store) {
  std::string out = fmt::format("Format:  profuse store {}\nDays:    {}\nFiles:   {}\n",
                                store_layout::version, store.days.size(), store.files.merged);
  for (const auto& [format, files] : store.files.formats)
    out += fmt::format("         {} in {}\n", files, escape_controls(format));
  for (const StoredDay& stored : store.days) {
    out += fmt::format("\n{}: {}, stored in {}\n", spell(stored.day), plural(stored.files, "file"),
                       in_units(stored.size));
    for (const partial::Section& section : stored.index.sections)
      out += fmt::format("  {:>6} of {}\n", section.files.merged, name_of_build(section));
    for (const auto& [id, receipt] : stored.index.ledger.receipts)
      out += fmt::format("  batch {}\n", escape_controls(id));
  }
  return out;
}

}  // namespace

std::string describe_store(const std::string& directory, bool as_json) {
  const StoreListing store(directory);
  return as_json ? store_as_json(directory, store) : store_as_text(store);
}

}  // namespace profuse::cli
