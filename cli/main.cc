// The tarn command: runs a subcommand, and turns what goes wrong into a message and an exit status.
#include <csignal>

#include "arguments.h"
#include "support/terminal.h"

namespace tarn::cli {
namespace {

constexpr int kRefused = 1;
constexpr int kWrongUsage = 2;

int run_subcommand(const Arguments& arguments) {
  const std::string& name = arguments.subcommand;
  const Settings& settings = arguments.settings;
  if (name.empty()) return kWrongUsage;
  if (!settings.stands_in_for.empty()) {
    print_note(fmt::format(
        "{0} stands in for {1}: the back end and arena are the same, but instructions, stack and "
        "flash are the emulated {0}'s",
        settings.target, settings.stands_in_for));
  }
  if (name == "inspect") inspect_command(settings, arguments.inspect);
  if (name == "run") run_command(settings, arguments.run);
  if (name == "compare") compare_command(settings, arguments.compare);
  if (name == "bench") bench_command(settings, arguments.bench);
  if (name == "export") export_command(settings, arguments.exporting);
  return 0;
}

int run_and_report(int argc, char** argv) {
  // Past a limit on files' size, a write should fail like any other, and not end the process.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const std::optional<Arguments> arguments = parse_arguments(argc, argv);
    const int status = arguments ? run_subcommand(*arguments) : 0;
    flush_output();
    return status;
  } catch (const UsageError& error) {
    print_error(error.what());
    return kWrongUsage;
  } catch (const std::bad_alloc&) {
    print_error("there is not enough memory");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return kRefused;
}

}  // namespace
}  // namespace tarn::cli

int main(int argc, char** argv) { return tarn::cli::run_and_report(argc, argv); }
