#include "pipeline/cli/drop_in/layouts/parts.h"

namespace profuse::cli {

void put_row(std::string& out, std::span<const size_t> columns, std::initializer_list<std::string> cells) {
  std::string line = *cells.begin();
  for (size_t i = 1; i < cells.size(); ++i) {
    line.resize(std::max(columns[i - 1], line.size() + 1), ' ');
    line += cells.begin()[i];
  }
  out += line + '\n';
}

double percent(u64 part, u64 whole) {
  return whole == 0 ? 0 : static_cast<double>(part) * 100 / static_cast<double>(whole);
}

void put_summary(std::string& out, const SummaryFigures& figures) {
  put(out, "Total functions: {}\nMaximum function count: {}\nMaximum internal block count: {}\n",
      figures.functions, figures.largest_entry_count, figures.largest_other_count);
  put(out, "Total number of blocks: {}\nTotal count: {}\n", figures.blocks, figures.total);
}

void put_cutoffs(std::string& out, std::span<const Cutoff> cutoffs, u64 blocks) {
  out += "Detailed summary:\n";
  for (const Cutoff& cutoff : cutoffs) {
    put(out, "{} blocks ({:.2f}%) with count >= {} account for {:.6g}% of the total counts.\n", cutoff.counts,
        100 * static_cast<float>(cutoff.counts) / static_cast<float>(std::max<u64>(blocks, 1)), cutoff.least,
        static_cast<double>(cutoff.per_million) / 10'000);
  }
}

LazyPieces in_batches(size_t items, size_t batch, std::function<void(std::string&, size_t)> put_item) {
  constexpr size_t usual_item_size = 256;
  return {(items + batch - 1) / batch, [items, batch, put_item = std::move(put_item)](size_t piece) {
            std::string out;
            out.reserve(usual_item_size * batch);
            for (size_t i = piece * batch; i < std::min(items, (piece + 1) * batch); ++i) put_item(out, i);
            return out;
          }};
}

LazyPieces framed(std::string head, LazyPieces body, std::string tail) {
  const size_t count = body.count + 2;
  return {count, [head = std::move(head), body = std::move(body), tail = std::move(tail)](size_t piece) {
            if (piece == 0) return head;
            return piece <= body.count ? body.make(piece - 1) : tail;
          }};
}

}  // namespace profuse::cli
