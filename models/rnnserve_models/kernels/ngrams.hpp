// The twin of ngrams.py's table. A key and its values share a cache line, which is asked for early.
#pragma once

#include <algorithm>
#include <cstdint>

#include "arrays.hpp"

class NgramTable {
 public:
  static constexpr int MAX_VALUES = 2;

  // Takes distinct keys, none of them 0, and a row of values for each.
  NgramTable(const Array<uint64_t>& keys, const Array<int32_t>& values)
      : columns_(below(shaped(values, {keys.size(), ANY}).shape(1), MAX_VALUES + 1)),
        size_(2 * keys.size() + 1),
        memory_(size_ * sizeof(Slot)),  // NumPy asks for huge pages.
        slots_(reinterpret_cast<Slot*>(memory_.mutable_data())) {
    std::fill_n(slots_, size_, Slot{});
    each_slot(keys.data(), keys.size(), [&](py::ssize_t n, Slot& slot) {
      slot.key = keys.data()[n];
      std::copy_n(values.data() + n * columns_, columns_, slot.values);
    });
  }

  // Calls found(n, values) for each key. An absent key's values are zeros.
  template <class Found>
  void look_up(const uint64_t* keys, py::ssize_t count, const Found& found) const {
    each_slot(keys, count, [&](py::ssize_t n, const Slot& slot) { found(n, slot.values); });
  }

  // keys: (count,) -> (count, columns)
  Array<int32_t> operator()(const Array<uint64_t>& keys) const {
    Array<int32_t> found({keys.size(), py::ssize_t(columns_)});
    look_up(keys.data(), keys.size(), [&, out = found.mutable_data()](auto n, auto* values) {
      for (int column = 0; column < columns_; ++column) out[n * columns_ + column] = values[column];
    });
    return found;
  }

 private:
  struct Slot {
    uint64_t key;
    int32_t values[MAX_VALUES];
  };
  static constexpr int AHEAD = 32;

  size_t home(uint64_t key) const {
    key = (key ^ key >> 29) * 0x9E3779B97F4A7C15;
    return (key >> 32) * size_ >> 32;
  }

  // Visits each key's slot, or else the empty one where it would go.
  template <class Visit>
  void each_slot(const uint64_t* keys, py::ssize_t count, const Visit& visit) const {
    for (py::ssize_t n = -AHEAD; n < count; ++n) {
      if (n + AHEAD < count) __builtin_prefetch(slots_ + home(keys[n + AHEAD]));
      if (n < 0) continue;
      size_t at = home(keys[n]);
      while (std::min(slots_[at].key, slots_[at].key ^ keys[n])) at = at + 1 < size_ ? at + 1 : 0;
      visit(n, slots_[at]);
    }
  }

  const int columns_;
  const size_t size_;
  Array<uint8_t> memory_;
  Slot* const slots_;
};
