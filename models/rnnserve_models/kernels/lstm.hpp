// The LSTM cell, and the layer that reads a sequence with it in one direction or both.
#pragma once

#include <vector>

#include "linear.hpp"

class Lstm {
 public:
  // Each makes the gates in torch's order: input, forget, cell and output.
  Lstm(const Linear& from_input, const Linear& from_state)
      : inputs(from_input.inputs),
        width(from_state.inputs),
        from_input_(from_input),
        from_state_(from_state) {
    if (width % LANES || from_input.outputs != 4 * width || from_state.outputs != 4 * width) {
      throw std::invalid_argument("an LSTM's gates have the wrong shape");
    }
  }

  // A step has two halves, so that one direction can work while the other awaits its sums.
  template <int ROWS = 1>
  void weigh(const float* input, const float* state, float* gates) const {
    from_input_.apply<ROWS>(input, gates);
    from_state_.add<ROWS>(state, gates);
  }

  void update(const float* gates, float* cell, float* state) const {
    for (int unit = 0; unit < width; unit += LANES) {
      const auto gate = [&](int number) { return lanes(gates + number * width + unit); };
      lanes(cell + unit) = sigmoid(gate(1)) * lanes(cell + unit) + sigmoid(gate(0)) * tanh(gate(2));
    }
    for (int unit = 0; unit < width; unit += LANES) {
      lanes(state + unit) = sigmoid(lanes(gates + 3 * width + unit)) * tanh(lanes(cell + unit));
    }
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

  // sequence: (length, inputs) -> states: (length, outputs)
  void read(const float* sequence, int length, float* states) const {
    const int ways = cells.size();
    Floats zeros(width), gates(4 * outputs), memory(outputs);
    for (int step = 0; step < length; ++step) {
      const int times[] = {step, length - 1 - step}, strides[] = {outputs, -outputs};
      const auto state = [&](int way) { return states + times[way] * outputs + way * width; };
      for (int way = 0; way < ways; ++way) {
        const float* previous = step ? state(way) - strides[way] : zeros.data();
        cells[way].weigh(sequence + times[way] * inputs, previous, gates.data() + 4 * way * width);
      }
      for (int way = 0; way < ways; ++way) {
        cells[way].update(gates.data() + 4 * way * width, memory.data() + way * width, state(way));
      }
    }
  }

  const std::vector<Lstm> cells;
  const int inputs, width, outputs;
};
