// Prints the digit that a model sees in a raw input, and the back end that it ran on.
#include <algorithm>
#include <fstream>
#include <iostream>
#include <iterator>
#include <vector>

#include "tarn/interpreter.h"

static std::vector<char> read_file(const char* path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

int main(int /*argc*/, char** argv) {
  const std::vector<char> model = read_file(argv[1]);
  const std::vector<char> pixels = read_file(argv[2]);
  std::vector<char> arena(1 << 20);
  tarn::Interpreter interpreter;
  tarn::Status status = interpreter.load(model.data(), model.size(), arena.data(), arena.size());
  if (status.ok()) status = interpreter.set_input(0, pixels.data(), pixels.size());
  if (status.ok()) status = interpreter.invoke();
  if (!status.ok()) {
    std::cerr << status.message() << '\n';
    return 1;
  }
  const int8_t* scores = interpreter.output(0).as<int8_t>();
  std::cout << std::max_element(scores, scores + 10) - scores << ' '
            << tarn::name_of(tarn::fastest_backend()) << '\n';
}
