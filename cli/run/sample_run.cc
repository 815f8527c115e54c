#include "run/sample_run.h"

#include <set>

#include "support/terminal.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

// Says what was done to the files, once for each way.
class ConversionLog {
 public:
  void add(const Sample& sample, const std::string& done, Progress& progress) {
    constexpr size_t kMaxWays = 3;
    if (done.empty() || stated_.count(done) != 0) return;
    if (stated_.size() == kMaxWays) {
      ++unstated_;
      return;
    }
    stated_.insert(done);
    progress.wipe();
    fmt::print(stderr, "{}{}: {}\n", sample.name, stated_.size() == 1 ? " and its like" : "", done);
  }

  void finish() const {
    if (unstated_ != 0) {
      fmt::print(stderr, "and {} in other ways: run one alone to see how\n",
                 counted(unstated_, "file"));
    }
  }

 private:
  std::set<std::string> stated_;
  size_t unstated_ = 0;
};

}  // namespace

void SampleRun::require_all() const {
  flush_output();
  if (refused == 0) return;
  refuse("{} of {} refused{}", refused, counted(count, "file"),
         refused == count ? "" : ": the results above are for the rest");
}

SampleRun run_samples(const std::vector<Sample>& samples,
                      const std::function<Input(const Sample&)>& read,
                      const std::function<void(const Sample&, const Bytes&)>& infer) {
  constexpr size_t kMaxCauses = 10;
  SampleRun run{samples.size()};
  ConversionLog log;
  Progress progress(samples.size());
  const auto pass_over = [&](const std::string& cause) {
    progress.wipe();
    if (++run.refused <= kMaxCauses) print_error(cause);
  };
  for (const Sample& sample : samples) {
    Input input;
    try {
      input = read(sample);
    } catch (const Refusal& refusal) {
      pass_over(refusal.what());
      continue;
    }
    log.add(sample, input.done, progress);
    try {
      infer(sample, input.data);
    } catch (const FailedInference& failure) {
      pass_over(fmt::format("'{}': {}", printable(sample.path), failure.what()));
    }
    progress.show(&sample - samples.data() + 1);
  }
  progress.wipe();
  log.finish();
  return run;
}

}  // namespace tarn::cli
