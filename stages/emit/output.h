// Where the result goes. A file appears whole or not at all, and a failed run leaves the old one as it was.
#pragma once

#include <functional>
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

  // Adds that of the file that `path` names now, if there is one.
  static void add_identity(const std::string& path, std::vector<FileIdentity>& identities);
  // Throws the Error that opening it would, but leaves a pipe alone, whose reader would see an end.
  static void check_writable(const std::string& path);
  // For a signal. Does nothing if a file has been replaced already, for then the job is all but done.
  // Otherwise no other thread can replace one any more: `explain` runs, the temporary files go, and `die`
  // must not return.
  static void abandon_all(const std::function<void()>& explain, const std::function<void()>& die);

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
