// The flow graph that every merge runs through, whatever the family:
//
//   inputs -> limiter -> read -> decode -> normalise -> accumulate -> retire  ...  shard-merge -> emit
//                ^-----------------------------------------------------'
#include "pipeline/graph.h"

#include <oneapi/tbb/flow_graph.h>

#include "pipeline/host.h"
#include "pipeline/job.h"
#include "stages/common/huge_pages.h"
#include "stages/common/thread_sanitizer.h"

namespace profuse {
namespace {

namespace flow = tbb::flow;

// With one lane each, a thread that finishes a file would wait for the limiter and the input node to hand it
// the next. The spare lanes hold nothing, because a thread loads a file only when it is free to take it
// through.
constexpr size_t lanes_for_each_thread = 2;

// The bodies of the nodes. Each calls one step of the job, and tells ThreadSanitizer what the graph orders it
// after.
class Steps {
 public:
  using FileStep = void (Job::*)(Lane&) noexcept;

  explicit Steps(Job& job) : job_(&job) {}

  bool has_inputs_left() {
    const ForkJoin::Task task(ordering);
    return job_->has_inputs_left();
  }
  Lane* read() noexcept {
    const ForkJoin::Task task(ordering);
    Lane* lane = job_->read();
    if (lane != nullptr) happens_before(&lane->file);
    return lane;
  }
  int retire(Lane* lane) noexcept {
    if (lane == nullptr) return 0;
    const ForkJoin::Task task(ordering);
    happens_after(&lane->file);
    return job_->retire(*lane);
  }
  Lane* run(FileStep step, Lane* lane) noexcept {
    if (lane == nullptr) return nullptr;
    const ForkJoin::Task task(ordering);
    happens_after(&lane->file);
    (job_->*step)(*lane);
    happens_before(&lane->file);
    return lane;
  }
  void run(void (Job::*step)()) {
    const ForkJoin::Task task(ordering);
    happens_after(this);
    (job_->*step)();
    happens_before(this);
  }

  ForkJoin ordering;

 private:
  Job* job_;
};

// A thread that finishes a node goes straight on to the task for the next, so a file stays on the core whose
// cache holds it. These must not be lightweight nodes, which run under a lock of the node before, one file at
// a time.
using FileNode = flow::function_node<Lane*, Lane*>;

FileNode file_node(flow::graph& graph, Steps& steps, Steps::FileStep step) {
  return {graph, flow::unlimited,
          [&steps, step](Lane* lane) PROFUSE_TASK_BODY noexcept { return steps.run(step, lane); }};
}

// oneTBB throws, with the task already queued, if the system refuses it a thread. Unwinding would destroy the
// nodes under that task, so the exception goes to the terminate handler.
template <class Put>
void start(const Put& put) noexcept {
  put();
}

template <class Put>
void run_to_end(flow::graph& graph, Steps& steps, const Put& put) {
  steps.ordering.fork();
  start(put);
  graph.wait_for_all();
  steps.ordering.join();
}

void run_graph(Job& job) {
  flow::graph graph;
  Steps steps(job);
  using Ticket = flow::continue_msg;

  // Only tickets wait in the graph. A file is loaded once the limiter has let one through.
  flow::input_node<Ticket> inputs(graph, [&](tbb::flow_control& control) PROFUSE_TASK_BODY {
    if (!steps.has_inputs_left()) control.stop();
    return Ticket();
  });
  flow::limiter_node<Ticket, int> limiter(graph, job.lane_count());
  flow::function_node<Ticket, Lane*> read(graph, flow::unlimited,
                                          [&](Ticket) PROFUSE_TASK_BODY noexcept { return steps.read(); });
  FileNode decode = file_node(graph, steps, &Job::decode);
  FileNode normalise = file_node(graph, steps, &Job::normalise);
  FileNode accumulate = file_node(graph, steps, &Job::accumulate);
  flow::function_node<Lane*, int> retire(
      graph, flow::unlimited, [&](Lane* lane) PROFUSE_TASK_BODY noexcept { return steps.retire(lane); });
  flow::continue_node<Ticket> shard_merge(graph,
                                          [&](Ticket) PROFUSE_TASK_BODY { steps.run(&Job::shard_merge); });
  flow::continue_node<Ticket> emit(graph, [&](Ticket) PROFUSE_TASK_BODY { steps.run(&Job::emit); });

  flow::make_edge(inputs, limiter);
  flow::make_edge(limiter, read);
  flow::make_edge(read, decode);
  flow::make_edge(decode, normalise);
  flow::make_edge(normalise, accumulate);
  flow::make_edge(accumulate, retire);
  flow::make_edge(retire, limiter.decrementer());
  flow::make_edge(shard_merge, emit);

  run_to_end(graph, steps, [&] { inputs.activate(); });
  run_to_end(graph, steps, [&] { shard_merge.try_put(Ticket()); });
}

// Reads the profiles of --current. Throws an Error if that fails.
Report read_current_build(const MergeOptions& options, Families families) {
  Report report = run_merge(for_side_job(options, options.ageing.current, Product::functions), families);
  if (!report.succeeded) throw report.first_error().within("--current");
  return report;
}

}  // namespace

MergeOptions for_side_job(MergeOptions options, std::vector<Input> inputs, Product product) {
  options.inputs = std::move(inputs);
  options.product = product;
  options.output = standard_stream;
  options.writes_output = false;
  options.ageing = {};
  options.selection = {};
  options.binary_ids.clear();
  options.given.clear();
  return options;
}

size_t lane_count(const MergeOptions& options) { return lanes_for_each_thread * MemoryPlan(options).threads; }

Report run_merge(const MergeOptions& options, Families families, Progress* progress) {
  Progress unwatched;
  Report report;
  const MemoryPlan plan(options);
  if (plan.has_room_for_huge_pages) prefer_huge_pages();
  report.threads = plan.threads;
  report.kernel = options.kernels->name;
  Diagnostics diagnostics(options.policy.lists_every);
  WaitTotals waits;
  try {
    std::optional<Report> current;
    if (options.product == Product::profile && !options.ageing.current.empty())
      current = read_current_build(options, families);
    Workers workers(report.threads, assumed_processors());
    workers.execute([&] {
      Job job(options, plan, workers, families, lanes_for_each_thread * report.threads,
              current ? &*current : nullptr, diagnostics, report, progress != nullptr ? *progress : unwatched,
              WaitTimer(waits));
      run_graph(job);
    });
  } catch (...) {
    diagnostics.error(message_of_current_exception());
  }
  report.succeeded = !diagnostics.has_errors();
  report.diagnostics = diagnostics.groups();
  report.waits = waits.times();
  report.note_usage();
  return report;
}

}  // namespace profuse
