#include "reference/weighted.h"

#include <algorithm>
#include <cmath>

namespace reference {
namespace {

// Builds a layer's output from one sum of products after another.
class Sums {
 public:
  Sums(const Layer& layer, const Shape& shape) : layer_(layer), output_(layer.format, shape) {}

  void add(size_t input_offset, size_t weight_offset, size_t count) {
    const Tensor& input = layer_.input;
    for (size_t i = 0; i < count; ++i) {
      if (input.is_float()) {
        const double term = input.reals[input_offset + i] * layer_.weights.reals[weight_offset + i];
        real_ += term;
        if (std::isfinite(term)) unsigned_sum_ += std::abs(term);
      } else {
        steps_ += (input.integers[input_offset + i] - input.quantization.zero_point) *
                  layer_.weights.integers[weight_offset + i];
      }
    }
  }

  // `scale` is that of one step of the sum.
  void push(int channel, double scale) {
    const Tensor* bias = layer_.bias;
    if (output_.is_float()) {
      output_.push_real(real_ + (bias != nullptr ? bias->reals[channel] : 0));
    } else {
      const Wide steps = steps_ + (bias != nullptr ? bias->integers[channel] : 0);
      output_.push_saturated(multiply(steps, usable_factor(scale / output_.quantization.scale)) +
                             output_.quantization.zero_point);
    }
    largest_sum_ = std::max(largest_sum_, unsigned_sum_);
    steps_ = 0;
    real_ = unsigned_sum_ = 0;
  }

  Tensor finish() {
    activate(output_, layer_.activation);
    if (output_.is_float()) output_.allow_float_rounding(largest_sum_);
    return output_;
  }

 private:
  const Layer& layer_;
  Tensor output_;
  int64_t steps_ = 0;
  double real_ = 0;
  double unsigned_sum_ = 0;
  double largest_sum_ = 0;
};

double product_scale(const Layer& layer, int channel) {
  return static_cast<double>(layer.input.quantization.scale) * layer.weights.scale_of(channel);
}

Tensor slide(const Layer& layer, const Window& window, bool depthwise) {
  const Shape& in = layer.input.shape;
  const int depth = in[3];
  const int channels = layer.weights.shape[depthwise ? 3 : 0];
  const Sweep down = sweep_down(window, in[1]);
  const Sweep across = sweep_across(window, in[2]);
  Sums sums(layer,
            {in[0], static_cast<int>(down.size()), static_cast<int>(across.size()), channels});

  const auto add_cell = [&](int batch, Cell y, Cell x, int channel) {
    const int pixel = ((batch * in[1] + y.position) * in[2] + x.position) * depth;
    const int tap = y.tap * window.width + x.tap;
    if (depthwise) {
      sums.add(pixel + channel / (channels / depth), tap * channels + channel, 1);
    } else {
      sums.add(pixel, (channel * window.height * window.width + tap) * depth, depth);
    }
  };
  for (int batch = 0; batch < in[0]; ++batch) {
    for (const std::vector<Cell>& rows : down) {
      for (const std::vector<Cell>& columns : across) {
        for (int channel = 0; channel < channels; ++channel) {
          for (const Cell y : rows) {
            for (const Cell x : columns) add_cell(batch, y, x, channel);
          }
          sums.push(channel, product_scale(layer, channel));
        }
      }
    }
  }
  return sums.finish();
}

}  // namespace

Tensor convolve(const Layer& layer, const Window& window) { return slide(layer, window, false); }

Tensor convolve_depthwise(const Layer& layer, const Window& window) {
  return slide(layer, window, true);
}

Tensor connect_fully(const Layer& layer, bool keep_dims) {
  const int channels = layer.weights.shape[0];
  const int depth = layer.weights.shape[1];
  const int batches = static_cast<int>(layer.input.count()) / depth;
  Shape shape = keep_dims ? layer.input.shape : Shape{batches, 0};
  shape.back() = channels;

  Sums sums(layer, shape);
  for (int batch = 0; batch < batches; ++batch) {
    for (int channel = 0; channel < channels; ++channel) {
      sums.add(batch * depth, channel * depth, depth);
      // With one scale for all the weights, TFLM rounds the product of the scales to float.
      const double scale = product_scale(layer, channel);
      sums.push(channel,
                layer.weights.channel_scales.size() > 1 ? scale : static_cast<float>(scale));
    }
  }
  return sums.finish();
}

}  // namespace reference
