"""A folder that is exported for several cores takes a hook, and also runs without one."""

import pytest

from exported_folders import arena_of, call, compile_all, export
from small_models import DEMO

MAIN = """
#include <cstdio>

#include "model.h"
#include "tarn_workers/thread_pool.h"

int forks = 0;

void count_and_run(void* pool, tarn::Workers::Task task, void* argument, int32_t count) {
  ++forks;
  const tarn::Workers& workers = static_cast<tarn::ThreadPool*>(pool)->workers();
  workers.run(workers.context, task, argument, count);
}

int main() {
  tarn::ThreadPool pool(model::kCores);
  tarn::Interpreter interpreter;
  if (!model::load(interpreter).ok() || !model::self_test(interpreter).ok() || forks != 0) return 1;
  if (!model::load(interpreter, count_and_run, &pool).ok()) return 2;
  if (!model::self_test(interpreter).ok() || forks == 0) return 3;
  std::printf("%zu", interpreter.arena_bytes());
}
"""


@pytest.mark.parametrize(
    "options",
    [("--plan", "memory"), ("--compiled",), ("--compiled", "--small", "--fast-memory", "4096")],
    ids=" ".join,
)
def test_the_self_test_passes_with_a_hook_and_without(tarn, options):
    options = *options, "--cores", "2", "--backend", "portable"
    folder = export(tarn, DEMO, *options, "--name", "model")
    (folder / "self_test_main.cc").write_text(MAIN)
    objects = compile_all(list(folder.rglob("*.cc")), "c++", "-std=c++17")
    call("c++", *objects, "-pthread", "-o", folder / "both")
    assert int(call(folder / "both")) == arena_of(tarn, DEMO, *options)


def test_a_folder_for_one_core_has_no_hooks(tarn):
    folder = export(tarn, DEMO, "--compiled")
    assert not (folder / "tarn_workers").exists()
    assert not (folder / "tarn/runtime/split.cc").exists()
