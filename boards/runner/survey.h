// Answers with what tarn::inspect says on this board, for a back end that the host lacks.
#pragma once

#include "runner/link.h"

namespace tarn::board {

void send_survey(Link host, const Request& request, const Options& options, Memory memory);

}  // namespace tarn::board
