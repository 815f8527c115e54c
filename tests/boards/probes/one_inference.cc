// The least that firmware does with a model, so that its size is the library's. It reads "job": the
// sizes of a model and of its input, then the two. It writes "result": the status code as a byte,
// and on success the output.
#include "common/board.h"
#include "tarn/interpreter.h"

namespace tarn::board {

int firmware_main() {
  const int job = open_to_read("job");
  uint32_t sizes[2];
  if (!read(job, sizes, sizeof sizes)) return 1;
  const auto [model_bytes, input_bytes] = sizes;
  const Memory memory = free_memory();
  auto* model = static_cast<uint8_t*>(memory.data);
  if (!read(job, model, model_bytes)) return 1;

  Interpreter interpreter;
  Status status =
      interpreter.load(model, model_bytes, model + model_bytes, memory.bytes - model_bytes);
  if (status.ok() && !read(job, interpreter.input(0).data, input_bytes)) return 1;
  if (status.ok()) status = interpreter.invoke();

  const int result = open_to_write("result");
  const Code code = status.code();
  const OutputTensor output = interpreter.output(0);
  return write(result, &code, 1) && write(result, output.data, output.bytes) ? 0 : 1;
}

}  // namespace tarn::board
