// What `tarn inspect` finds out, and the three ways in which it says so.
#pragma once

#include <map>

#include "inspect/choices.h"
#include "inspect/flash.h"
#include "inspect/stored_operators.h"

namespace tarn::cli {

// What a model costs on one target. An arena is missing if that plan can't be made.
struct TargetCosts {
  std::string target;
  std::string backend;
  std::optional<size_t> speed_arena_bytes;
  std::optional<size_t> memory_arena_bytes;
  std::optional<Flash> flash = {};  // If it was measured.
};

struct Inspection {
  Inspection(const Bytes& model, const Settings& chosen, const Survey& surveyed);

  // Null if the operator computes nothing.
  const StepReport* step_of(int32_t operator_index) const;
  std::optional<StoredWindow> window_of(int32_t operator_index) const;

  const Settings& settings;
  const Survey& survey;
  // For each operator, its step with the most in use. Fused groups are numbered from 1.
  std::map<int32_t, StepReport> steps;
  std::vector<int32_t> peak_operators;
  uint64_t bytes_moved = 0;
  uint64_t multiply_accumulates = 0;
  std::vector<ListedOperator> stored_operators;
  std::vector<TargetCosts> targets;
  std::optional<Choices> choices;  // If the user asked what fits.
};

// The parts that the text and the page share.
std::vector<std::string> describe_ports(const Survey& survey);
std::string describe_schedule(const StepReport& step);
std::string describe_peak(const Inspection& inspection);
std::string describe_flash(const Inspection& inspection);
Table operator_table(const Inspection& inspection);
Table arena_table(const PlanReport& sizes);
Table target_table(const Inspection& inspection);

void print_text(const Inspection& inspection);
void print_json(const Inspection& inspection);
// For options that can't be planned, of which there is no more to say.
void print_text(const Choices& choices);
void print_json(const Choices& choices);

// Without a timing, `why_not` gives the reason.
std::string format_page(const Inspection& inspection, const std::optional<Timing>& timing,
                        const std::string& why_not, std::optional<double> megahertz);
std::string format_refusal_page(const Bytes& model, const Settings& settings,
                                const RefusedModel& refusal);

}  // namespace tarn::cli
