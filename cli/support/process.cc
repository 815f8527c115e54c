#include "support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>

namespace tarn::cli {
namespace {

using Clock = std::chrono::steady_clock;

[[noreturn]] void exec_in_child(const std::vector<std::string>& command,
                                const std::filesystem::path& folder, int output) {
  setpgid(0, 0);
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGTERM);  // An emulator must not outlive an interrupted command.
#endif
  const rlimit no_core_dumps{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  // An outer make's settings are not meant for the firmware's.
  for (const char* name : {"MAKEFLAGS", "MFLAGS", "MAKELEVEL"}) unsetenv(name);
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  if (chdir(folder.c_str()) == 0) execvp(arguments[0], arguments.data());
  fmt::print(stderr, "cannot run {} in {}: {}\n", command[0], folder.string(),
             std::strerror(errno));
  _exit(1);
}

// Reads until the other end closes. False if the deadline comes first.
bool collect(int pipe, Clock::time_point deadline, std::string* output) {
  constexpr size_t kMaxKept = 1 << 16;
  constexpr int kPollMilliseconds = 50;
  while (Clock::now() < deadline) {
    pollfd waiting{pipe, POLLIN, 0};
    if (poll(&waiting, 1, kPollMilliseconds) <= 0) continue;
    char chunk[4096];
    const ssize_t got = read(pipe, chunk, sizeof chunk);
    if (got == 0) return true;
    if (got > 0 && output->size() < kMaxKept) output->append(chunk, got);
  }
  return false;
}

}  // namespace

Outcome run_process(const std::vector<std::string>& command, const std::filesystem::path& folder,
                    double limit_seconds) {
  int ends[2];
  const pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0) refuse("cannot start {}: {}", command[0], std::strerror(errno));
  if (child == 0) exec_in_child(command, folder, ends[1]);
  setpgid(child, child);  // On both sides, since either may come first.
  close(ends[1]);

  Outcome outcome;
  const auto limit =
      std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(limit_seconds));
  outcome.timed_out = !collect(ends[0], Clock::now() + limit, &outcome.output);
  close(ends[0]);
  if (outcome.timed_out) kill(-child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  outcome.succeeded = !outcome.timed_out && WIFEXITED(status) && WEXITSTATUS(status) == 0;
  outcome.output.erase(outcome.output.find_last_not_of('\n') + 1);
  return outcome;
}

}  // namespace tarn::cli
