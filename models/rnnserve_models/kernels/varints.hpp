// protobuf takes messages from their wire form many times faster than from Python's integers.
#pragma once

#include <pybind11/stl.h>

#include <cstdint>
#include <string>
#include <vector>

#include "arrays.hpp"

// Writes from the end backward, so that each field's length is known before its head is written.
inline char* prepend_varint(char* before, uint64_t number) {
  if (number < 0x80) return &(*--before = char(number));
  char* const low = prepend_varint(before, number >> 7);
  return &(low[-1] = char(number | 0x80));
}

// Returns a message with an entry for each array("I"). `path` has the numbers of the fields that
// lead to its values: a repeated message first, and packed integers last.
inline py::bytes packed_entries(const std::vector<uint32_t>& path, const py::list& arrays) {
  constexpr int LENGTH_DELIMITED = 2, MAX_VARINT_BYTES = 5;
  size_t room = 0;
  for (const py::handle values : arrays) room += py::len(values) + 3 * path.size();
  std::string wire(room * MAX_VARINT_BYTES, 0);
  char *const last = wire.data() + wire.size(), *first = last;
  for (size_t n = arrays.size(); n--;) {
    const py::buffer_info view = py::buffer(arrays[n]).request();
    if (view.ndim != 1 || view.format != "I" || view.strides[0] != sizeof(uint32_t)) {
      throw std::invalid_argument("the values are no array of type I");
    }
    const char* const end = first;
    for (size_t at = view.size; at--;) {
      first = prepend_varint(first, static_cast<const uint32_t*>(view.ptr)[at]);
    }
    for (auto field = path.rbegin(); field != path.rend(); ++field) {
      first = prepend_varint(first, end - first);
      first = prepend_varint(first, uint64_t(*field) << 3 | LENGTH_DELIMITED);
    }
  }
  return py::bytes(first, last - first);
}
