// The LSTM cell, and the layer that reads a sequence with it in one direction or both.
#pragma once

#include <vector>

#include "linear.hpp"
#include "packed.hpp"

BEGIN_INLINED

// The gates are in torch's order: input, forget, cell and output.
template <int N>
void lstm_update(const float* gates, float* cell, float* state, int width) {
  each_vector<N>(width, [&](auto simd, int unit) {
    const auto gate = [&](int number) { return simd.load(gates + number * width + unit); };
    const auto kept = sigmoid(gate(1)) * simd.load(cell + unit);
    simd.store(cell + unit, sigmoid(gate(0)) * tanh(gate(2)) + kept);
  });
  each_vector<N>(width, [&](auto simd, int unit) {
    const auto output = sigmoid(simd.load(gates + 3 * width + unit));
    simd.store(state + unit, output * tanh(simd.load(cell + unit)));
  });
}

class Lstm {
 public:
  Lstm(const Linear& from_input, const Linear& from_state)
      : inputs(from_input.inputs),
        width(from_state.inputs),
        from_input_(from_input),
        from_state_(from_state) {
    if (width % LANES) throw std::invalid_argument("the LSTM's width is no multiple of 8");
    if (from_input.outputs != 4 * width || from_state.outputs != 4 * width) {
      throw std::invalid_argument("an LSTM's gates have the wrong shape");
    }
  }

  // What some inputs add to the gates, which needs no state.
  template <int N>
  void project(const float* inputs, float* gates, int rows) const {
    from_input_.apply<N>(inputs, gates, rows);
  }

  template <int N>
  void recall(const float* states, float* gates, int rows) const {
    from_state_.add<N>(states, gates, rows);
  }

  const int inputs, width;

 private:
  const Linear from_input_, from_state_;
};

class Recurrent {
 public:
  // The forward cell, and perhaps the backward one.
  explicit Recurrent(const std::vector<Lstm>& cells)
      : cells(cells),
        inputs(cells.at(0).inputs),
        width(cells[0].width),
        outputs(cells.size() * width) {
    if (cells.size() > 2 || cells.back().inputs != inputs || cells.back().width != width) {
      throw std::invalid_argument("the directions differ in shape");
    }
  }

  // sequences: (places, inputs) -> states: (places, outputs). Each step calls meanwhile(step).
  template <int N, class Meanwhile = void (&)(int)>
  void read(const float* sequences, const Packed& order, float* states,
            const Meanwhile& meanwhile = rest) const {
    if (!order.steps) return;
    const int ways = cells.size(), abreast = order.start(1), run = std::max(RUN / abreast, 1);
    Floats memories(2 * ways * abreast * width);
    Scratch projected(ways * run * abreast * 4 * width);
    for (int done = 0; done < order.steps; done += run) {
      const int count = std::min(run, order.steps - done);
      const int firsts[] = {done, order.steps - done - count};
      const auto gates = [&](int way, int row) {
        const int place = way * run * abreast + row - order.start(firsts[way]);
        return projected.data() + place * 4 * width;
      };
      for (int way = 0; way < ways; ++way) {
        const int first = order.start(firsts[way]), rows = order.start(firsts[way] + count) - first;
        cells[way].project<N>(sequences + first * inputs, gates(way, first), rows);
      }
      for (int n = 0; n < count; ++n) {
        meanwhile(done + n);
        const auto each_way = [&](const auto& work) {
          for (int way = 0; way < ways; ++way) {
            const int step = firsts[way] + (way ? count - 1 - n : n), first = order.start(step);
            float* const hidden = memories.data() + 2 * way * abreast * width;
            work(way, first, order.start(step + 1) - first, hidden);
          }
        };
        // In two halves, so that one direction can work while the other awaits its sums.
        each_way([&](int way, int first, int rows, const float* hidden) {
          cells[way].recall<N>(hidden, gates(way, first), rows);
        });
        each_way([&](int way, int first, int rows, float* hidden) {
          for (int row = first; row < first + rows; ++row, hidden += width) {
            lstm_update<N>(gates(way, row), hidden + abreast * width, hidden, width);
            copy_row<N>(states + row * outputs + way * width, hidden, width);
          }
        });
      }
    }
  }

  const std::vector<Lstm> cells;
  const int inputs, width, outputs;

 private:
  static constexpr int RUN = 12;  // rows whose inputs are projected together
  static void rest(int) {}
};

END_INLINED
