// Tiles through fast memory. The mock DMA checks the copying contract in all of these.
#include "models/random_graph.h"
#include "models/schedules.h"
#include "support/backends.h"
#include "support/trace.h"

namespace tarn::test {
namespace {

Settings with_bank(size_t bytes, Copying copying = Copying::kPoisoning) {
  Settings settings;
  settings.bank_bytes = {bytes};
  settings.copying = copying;
  return settings;
}

// A model of one window, to run through banks of different sizes.
class WindowModel {
 public:
  WindowModel(ref::Op op, ref::Type type, const ref::Shape& shape, const ref::Window& window,
              Random& random)
      : graph_(make_graph(op, type, shape, window, random)),
        trace_(ref::to_string(graph_)),
        model_(serialize(file_of(graph_))),
        sample_(graph_),
        random_(random) {}

  size_t input_bytes() const {
    return sample_.inputs[0].count() * ref::facts_of(sample_.inputs[0].type).bytes;
  }
  size_t output_bytes() const { return sample_.outputs[0].bytes(); }

  // Checks the result, and returns the bytes moved.
  uint64_t run(const Settings& settings) {
    const Trace trace(settings.description());
    Deployment deployment(model_, settings, random_);
    const Status status = deployment.load();
    EXPECT_TRUE(succeeded(status));
    if (status.ok()) deployment.check(sample_);
    return deployment.interpreter().bytes_moved();
  }

 private:
  static ref::Graph make_graph(ref::Op op, ref::Type type, const ref::Shape& shape,
                               const ref::Window& window, Random& random) {
    GraphBuilder g(random);
    const int x = g.input(type, shape);
    if (op == ref::Op::kConvolution) return g.finish({g.convolution(x, window, 3)});
    if (op == ref::Op::kDepthwise) return g.finish({g.depthwise(x, window, 1)});
    return g.finish({g.pool(op, x, window)});
  }

  ref::Graph graph_;
  Trace trace_;
  Bytes model_;
  Sample sample_;
  Random& random_;
};

void sweep_bank_sizes(const ref::Shape& shape, const ref::Window& window, Random& random) {
  const ref::Op other =
      random.pick({ref::Op::kMaxPool, ref::Op::kConvolution, ref::Op::kDepthwise});
  for (const ref::Op op : {ref::Op::kAveragePool, other}) {
    WindowModel model(op, ref::Type::kInt8, shape, window, random);
    // Every half row, up to where the whole input fits.
    const size_t step = shape[2] * shape[3] / 2;
    for (size_t bytes = step; bytes <= model.input_bytes() + 4 * step; bytes += step) {
      Settings settings = with_bank(bytes, random.pick({Copying::kEager, Copying::kPoisoning}));
      settings.backend = random.pick_from(all_backends());
      model.run(settings);
      if (::testing::Test::HasFailure()) return;
    }
  }
}

TEST(ModelFastMemory, EverySmallHeightWindowStridePaddingBatchAndBank) {
  for_each_seed(1, [](Random& random) {
    for (int height = 1; height <= 9; ++height) {
      for (int taps = 1; taps <= 5; ++taps) {
        for (int stride = 1; stride <= 3; ++stride) {
          for (const bool same : {false, true}) {
            for (int batches = 1; batches <= 2 && (same || taps <= height); ++batches) {
              sweep_bank_sizes({batches, height, 5, 6}, {taps, taps, stride, stride, same}, random);
              if (HasFailure()) return;
            }
          }
        }
      }
    }
  });
}

// The bank holds `rows` of the input, and the whole input must go through it.
void check_rows_in_bank(int batches, const ref::Window& window, size_t rows) {
  constexpr int kWidth = 16;
  constexpr int kChannels = 8;
  Random random(0);
  for (const ref::Op op : {ref::Op::kAveragePool, ref::Op::kMaxPool}) {
    WindowModel model(op, ref::Type::kInt8, {batches, 8, kWidth, kChannels}, window, random);
    for (const Backend* backend : all_backends()) {
      for (const Copying copying : {Copying::kEager, Copying::kLate, Copying::kPoisoning}) {
        Settings settings = with_bank(rows * kWidth * kChannels, copying);
        settings.backend = backend;
        EXPECT_GE(model.run(settings), model.input_bytes()) << settings.description();
      }
    }
  }
}

TEST(ModelFastMemory, ATileAwayFromThePaddingDoesNotOutgrowTheBank) {
  check_rows_in_bank(1, {3, 3, 1, 1, true}, 4);
}

TEST(ModelFastMemory, TheSecondBatchStartsAtItsOwnRows) {
  check_rows_in_bank(2, {2, 2, 1, 1, false}, 2);
}

TEST(ModelFastMemory, RoomForJustOneWindowOfRowsIsUsed) {
  check_rows_in_bank(1, {2, 2, 2, 2, false}, 2);
}

TEST(ModelFastMemory, SmallPoolsMoveLittleMoreThanTheirTensors) {
  const ref::Shape shapes[] = {{1, 32, 32, 16}, {1, 16, 16, 64}, {1, 8, 8, 128}, {1, 96, 96, 3},
                               {1, 49, 40, 1},  {2, 25, 5, 64},  {1, 4, 128, 16}};
  Random random(0);
  for (const ref::Shape& shape : shapes) {
    for (const ref::Window& window :
         {ref::Window{2, 2, 2, 2}, {2, 2, 1, 1}, {3, 3, 2, 2, true}, {3, 3, 1, 1, true}}) {
      for (const ref::Op op : {ref::Op::kAveragePool, ref::Op::kMaxPool}) {
        const ref::Type type =
            random.pick({ref::Type::kInt8, ref::Type::kInt16, ref::Type::kFloat32});
        WindowModel model(op, type, shape, window, random);
        const uint64_t moved = model.run(with_bank(model.input_bytes() / 4));
        EXPECT_GE(moved, model.input_bytes() / 2) << "the pool wasn't tiled";
        EXPECT_LE(moved, (model.input_bytes() + model.output_bytes()) * 13 / 10);
      }
    }
  }
}

TEST(ModelFastMemory, AGlobalPoolMovesEachByteOnce) {
  Random random(0);
  WindowModel model(ref::Op::kAveragePool, ref::Type::kInt8, {2, 30, 30, 24}, {30, 30}, random);
  for (const size_t bytes : {300, 1000, 10000}) {
    const uint64_t moved = model.run(with_bank(bytes));
    EXPECT_GE(moved, model.input_bytes());
    EXPECT_LE(moved, model.input_bytes() + model.output_bytes());
  }
}

TEST(ModelFastMemory, NothingMovesWhenEverythingFits) {
  Random random(0);
  for (const ref::Op op : {ref::Op::kAveragePool, ref::Op::kMaxPool}) {
    WindowModel model(op, ref::Type::kInt8, {1, 32, 32, 16}, {3, 3, 1, 1, true}, random);
    // An eighth more, for scratch and alignment.
    const size_t both = (model.input_bytes() + model.output_bytes()) * 8 / 7 + 200;
    EXPECT_EQ(model.run(with_bank(both)), 0U);
    Settings two_banks;
    two_banks.bank_bytes = {model.input_bytes() + 100, both - model.input_bytes()};
    EXPECT_EQ(model.run(two_banks), 0U);
  }
}

TEST(ModelFastMemory, OnlyConstantsMoveWhenAllOtherTensorsFit) {
  Random random(0);
  const ref::Graph graph = small_classifier(random);
  const ModelFile file = file_of(graph);
  size_t constant_bytes = 0;
  for (const Bytes& buffer : file.buffers) constant_bytes += buffer.size();
  Sample sample(graph);
  Deployment deployment(serialize(file), with_bank(100000), random);
  ASSERT_TRUE(succeeded(deployment.load()));
  deployment.check(sample);
  EXPECT_LE(deployment.interpreter().bytes_moved(), constant_bytes);
}

TEST(ModelFastMemory, ABankTooSmallForAnyTileMeansRunningInPlace) {
  Random random(0);
  WindowModel model(ref::Op::kMaxPool, ref::Type::kFloat32, {1, 8, 8, 4}, {3, 3}, random);
  for (size_t bytes = 0; bytes < sizeof(float) * 3 * 3; ++bytes) {
    EXPECT_EQ(model.run(with_bank(bytes)), 0U);
  }
}

TEST(ModelFastMemory, TilesInFlightShareNoCacheLine) {
  int copies = 0;
  for_each_seed(150, [&](Random& random) {
    const ref::Graph graph = random_graph(random);
    Settings settings = with_bank(random.spread_between(500, 6000), Copying::kLate);
    settings.cache_line_bytes = random.pick({16, 32, 64, 128});
    const Trace trace(ref::to_string(graph) + "\n  " + settings.description());
    Sample sample(graph);
    Deployment deployment(serialize(file_of(graph)), settings, random);
    ASSERT_TRUE(succeeded(deployment.load()));
    deployment.check(sample);
    copies += deployment.dma().starts();
  });
  EXPECT_GT(copies, 0);
}

TEST(ModelFastMemory, AnyFailedCopyIsAnErrorAndTheNextInferenceIsRight) {
  Random random(0);
  const ref::Graph graph = small_classifier(random);
  Sample sample(graph);
  Deployment deployment(serialize(file_of(graph)), with_bank(600), random);
  ASSERT_TRUE(succeeded(deployment.load()));
  deployment.check(sample);
  MockDma& dma = deployment.dma();
  const int starts = dma.starts();
  const int waits = dma.waits();
  ASSERT_GT(waits, 4);
  for (int call = 0; call < starts + waits && !HasFailure(); ++call) {
    const Trace trace(call < starts ? "start " + std::to_string(call)
                                    : "wait " + std::to_string(call - starts));
    dma.reset(call < starts ? call : MockDma::kNever,
              call < starts ? MockDma::kNever : call - starts);
    ASSERT_TRUE(failed_with(deployment.infer(sample), Code::kCopyFailed, "copy"));
    deployment.check(sample);
  }
}

}  // namespace
}  // namespace tarn::test
