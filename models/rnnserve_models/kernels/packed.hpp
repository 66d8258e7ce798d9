// Sequences side by side, so that a weight is fetched once for several, and none waits for its
// own last step. They lie step by step and the longest first, as in torch's PackedSequence.
#pragma once

#include <algorithm>
#include <vector>

#include "simd.hpp"

BEGIN_INLINED

constexpr int ABREAST = 6;

class Packed {
 public:
  // A Row has a `length`.
  template <class Row>
  Packed(const Row* rows, int count) : steps(rows[0].length), starts_(steps + 1) {
    for (int step = 0; step < steps; ++step) {
      while (rows[count - 1].length <= step) --count;
      starts_[step + 1] = starts_[step] + count;
    }
  }

  // The place of the first row at a step. The other rows follow it.
  int start(int step) const { return starts_[step]; }
  int size() const { return starts_[steps]; }

  const int steps;

 private:
  std::vector<int> starts_;
};

// Sorts the rows, and calls work(lanes, first, count) for each group that is to be packed.
template <class Row, class Work>
void in_groups(std::vector<Row>& rows, const Work& work) {
  std::sort(rows.begin(), rows.end(), [](auto& a, auto& b) { return a.length > b.length; });
  for (int first = 0, size = rows.size(); first < size; first += ABREAST) {
    vectorized([&](auto lanes) { work(lanes, &rows[first], std::min(ABREAST, size - first)); });
  }
}

END_INLINED
