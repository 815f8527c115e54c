#include "inputs/steps.h"

#include "support/text.h"

namespace tarn::cli {

size_t Windows::count_in(size_t items, size_t bytes_each, std::string_view unit,
                         Notes& notes) const {
  constexpr size_t kMaxSteps = 10'000'000;
  if (first + length > items) {
    refuse("one step takes {}, but there are only {}{}", counted(length, unit),
           items - std::min(first, items), first == 0 ? "" : " after the offset");
  }
  const size_t count = (items - first - length) / hop + 1;
  if (count > kMaxSteps || count * bytes_each > kMaxBytes) {
    refuse("it has {} steps of {} bytes, and the limits are 10 million steps and 1 GiB", count,
           bytes_each);
  }
  std::string note = fmt::format("{} of {}", counted(count, "step"), counted(length, unit));
  if (hop != length) note += fmt::format(", {} apart", hop);
  const size_t left = items - start_of(count - 1) - length;
  if (left != 0) note += fmt::format(", without the last {}", counted(left, unit));
  notes.push_back(note);
  return count;
}

Steps cut(const Bytes& items, size_t item_bytes, const Windows& windows, std::string_view unit,
          Notes& notes) {
  const size_t bytes = windows.length * item_bytes;
  Steps steps;
  steps.data.resize(windows.count_in(items.size() / item_bytes, bytes, unit, notes));
  for (size_t step = 0; step < steps.data.size(); ++step) {
    steps.data[step] = bytes_of(span_of(items).substr(windows.start_of(step) * item_bytes, bytes));
  }
  return steps;
}

}  // namespace tarn::cli
