// The prepare functions that base/operator_list.h names.
#pragma once

#include "tarn/compiler/operators/along_axis.h"
#include "tarn/compiler/operators/binary.h"
#include "tarn/compiler/operators/layout.h"
#include "tarn/compiler/operators/pooling.h"
#include "tarn/compiler/operators/recurrent.h"
#include "tarn/compiler/operators/signal.h"
#include "tarn/compiler/operators/state.h"
#include "tarn/compiler/operators/unary.h"
#include "tarn/compiler/operators/weighted.h"

namespace tarn::ops {

Status detection_postprocess(Operation& op);
Status decode(Operation& op);
Status densify(Operation& op);

}  // namespace tarn::ops
