// Where the result goes. A file appears whole or not at all, and a failed run leaves the old one as it was.
#pragma once

#include <optional>
#include <string>

#include "formats/common/writer.h"
#include "stages/common/file.h"

namespace profuse {

class Output {
 public:
  // Opens the destination at once, so that one that cannot be written is found before the merge. A symbolic
  // link is followed; standard output, a pipe or a device is written in place.
  explicit Output(std::string path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  Output(Output&&) = delete;
  Output& operator=(Output&&) = delete;
  ~Output();

  // The file that `path` names now, if any.
  static std::optional<FileIdentity> identity(const std::string& path);

  [[nodiscard]] bool is_terminal() const;

  void commit(const Pieces& pieces);

 private:
  void open_replacement(std::optional<mode_t> old_mode);
  void replace_target();
  [[noreturn]] void fail() const;

  std::string path_;
  std::string target_;     // the file to replace, links resolved; empty when writing in place
  std::string temporary_;  // the new file's name, while it has one of its own
  Descriptor file_;
};

}  // namespace profuse
