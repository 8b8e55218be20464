#include "pipeline/cli/response_files.h"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "formats/common/error.h"
#include "formats/common/text.h"
#include "stages/read/loader.h"

namespace profuse::diag {
constexpr Diagnostic unclosed_quote{
    "unclosed-quote", "put a backslash before a quote that is part of a name, or list plain paths with -f"};
constexpr Diagnostic response_file_loop{"response-file-loop"};
}  // namespace profuse::diag

namespace profuse::cli {
namespace {

namespace fs = std::filesystem;

Arguments split_words(std::string_view text, const std::string& path) {
  Arguments words;
  bool in_word = false;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && is_blank(c)) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == '\\' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) {
    throw Error(diag::unclosed_quote, "{}: a {} quote is never closed", path, quote);
  }
  return words;
}

void expand(const Arguments& arguments, std::vector<std::string>& open_files, Arguments& expanded,
            std::vector<std::string>& files_read) {
  for (const std::string& argument : arguments) {
    std::error_code ignored;
    const std::string path = argument.starts_with('@') ? argument.substr(1) : "";
    if (path.empty() || !fs::exists(path, ignored)) {
      expanded.push_back(argument);
      continue;
    }
    if (std::ranges::find(open_files, path) != open_files.end()) {
      throw Error(diag::response_file_loop, "{}: the response file includes itself", path);
    }
    open_files.push_back(path);
    files_read.push_back(path);
    expand(split_words(load_text(path), path), open_files, expanded, files_read);
    open_files.pop_back();
  }
}

}  // namespace

std::vector<char*> pointers_to(Arguments& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

Arguments expand_response_files(const Arguments& arguments, std::vector<std::string>& files_read) {
  Arguments expanded;
  std::vector<std::string> open_files;
  expand(arguments, open_files, expanded, files_read);
  return expanded;
}

}  // namespace profuse::cli
