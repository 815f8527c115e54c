// Each operator's way to prepare. list.cc ties them to the format's codes.
#pragma once

#include "tarn/ops/along_axis.h"
#include "tarn/ops/binary.h"
#include "tarn/ops/layout.h"
#include "tarn/ops/unary.h"
#include "tarn/ops/weighted.h"
#include "tarn/pooling.h"
#include "tarn/reduction.h"

namespace tarn::ops {

Status pool(Operation& op, Pool kind);
Status reduce(Operation& op, Reduction kind);
Status arg_extreme(Operation& op, Extreme kind);

}  // namespace tarn::ops
