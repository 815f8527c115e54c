// Whole models for tests to run.
#pragma once

#include "models/graph_builder.h"

namespace tarn::test {

// It may be dilated, and fits the image if it is VALID.
ref::Window random_convolution_window(const ref::Shape& shape, Random& random);

// Ones in some places, and maybe fewer axes.
ref::Shape random_broadcast_of(const ref::Shape& shape, Random& random);

// A float or int8 image model: layers, residual branches and side outputs, and often a head.
ref::Graph random_graph(Random& random);

// Convolution, pool, residual depthwise, mean and fully connected, on int8 [1, height, 8, 3].
ref::Graph small_classifier(Random& random, int height = 12);

}  // namespace tarn::test
