// The flow graph that every merge runs through, whatever the family:
//
//   inputs -> limiter -> read -> decode -> normalise -> accumulate -> retire  ...  shard-merge -> emit
//                ^-----------------------------------------------------'
#include "pipeline/graph.h"

#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include "pipeline/host.h"
#include "pipeline/job.h"

namespace profuse {
namespace {

namespace flow = tbb::flow;

// With one, a thread that finishes a file waits for the limiter and the input node to hand it the next. The
// spare tokens hold nothing, because a thread loads a file only when it is free to take it through.
constexpr size_t lanes_for_each_thread = 2;

// A thread that finishes a node goes straight on to the task for the next, so a file stays on the core whose
// cache holds it. These must not be lightweight nodes, which run under a lock of the node before, one file at
// a time.
using FileNode = flow::function_node<Lane*, Lane*>;

FileNode file_node(flow::graph& graph, Job& job, void (Job::*stage)(Lane&) noexcept) {
  return {graph, flow::unlimited, [&job, stage](Lane* lane) noexcept {
            (job.*stage)(*lane);
            return lane;
          }};
}

// oneTBB throws, with the task already queued, if the system refuses it a thread. Unwinding would destroy the
// nodes under that task, so the exception goes to the terminate handler.
template <class Put>
void start(const Put& put) noexcept {
  put();
}

void run_graph(Job& job) {
  flow::graph graph;

  // Only tickets wait in the graph. A file is loaded once the limiter has let one through.
  flow::input_node<flow::continue_msg> inputs(graph, [&](tbb::flow_control& control) {
    if (!job.has_inputs_left()) control.stop();
    return flow::continue_msg();
  });
  flow::limiter_node<flow::continue_msg> limiter(graph, job.lane_count());
  flow::function_node<flow::continue_msg, Lane*> read(
      graph, flow::unlimited, [&](flow::continue_msg) noexcept { return &job.read(); });
  FileNode decode = file_node(graph, job, &Job::decode);
  FileNode normalise = file_node(graph, job, &Job::normalise);
  FileNode accumulate = file_node(graph, job, &Job::accumulate);
  flow::function_node<Lane*, flow::continue_msg> retire(graph, flow::unlimited, [&](Lane* lane) noexcept {
    job.retire(*lane);
    return flow::continue_msg();
  });
  flow::continue_node<flow::continue_msg> shard_merge(graph, [&](flow::continue_msg) { job.shard_merge(); });
  flow::continue_node<flow::continue_msg> emit(graph, [&](flow::continue_msg) { job.emit(); });

  flow::make_edge(inputs, limiter);
  flow::make_edge(limiter, read);
  flow::make_edge(read, decode);
  flow::make_edge(decode, normalise);
  flow::make_edge(normalise, accumulate);
  flow::make_edge(accumulate, retire);
  flow::make_edge(retire, limiter.decrementer());
  flow::make_edge(shard_merge, emit);

  start([&] { inputs.activate(); });
  graph.wait_for_all();
  start([&] { shard_merge.try_put(flow::continue_msg()); });
  graph.wait_for_all();
}

}  // namespace

Report run_merge(const MergeOptions& options, Families families, Progress* progress) {
  Progress unwatched;
  Report report;
  report.threads = options.threads != 0 ? options.threads : usable_processors();
  report.kernel = options.kernels->name;
  Diagnostics diagnostics;
  WaitTotals waits;
  try {
    // More threads than cores takes both the global limit and an arena, with the graph made inside it.
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, report.threads);
    tbb::task_arena arena(static_cast<int>(report.threads));
    arena.execute([&] {
      Job job(options, families, lanes_for_each_thread * report.threads, diagnostics, report,
              progress != nullptr ? *progress : unwatched, WaitTimer(waits));
      run_graph(job);
    });
  } catch (...) {
    diagnostics.error(message_of_current_exception());
  }
  report.succeeded = !diagnostics.has_errors();
  report.diagnostics = diagnostics.groups();
  report.elapsed = Clock::now() - report.start;
  report.processor_time = processor_time();
  report.waits = waits.times();
  report.peak_memory = peak_memory();
  return report;
}

}  // namespace profuse
