// protobuf takes a repeated field from its wire form many times faster than from Python's integers.
#pragma once

#include <cstdint>
#include <string>

#include "arrays.hpp"

inline void append_varint(std::string& wire, uint64_t number) {
  for (; number >= 0x80; number >>= 7) wire += char(number | 0x80);
  wire += char(number);
}

// Returns a message whose one field, of this number, has the values of an array("I").
inline py::bytes packed_field(uint32_t field, const py::buffer& values) {
  const py::buffer_info view = values.request();
  if (view.ndim != 1 || view.format != "I" || view.strides[0] != sizeof(uint32_t)) {
    throw std::invalid_argument("the values are no array of type I");
  }
  constexpr int LENGTH_DELIMITED = 2;
  std::string head, body;
  body.reserve(2 * view.size);
  for (py::ssize_t at = 0; at < view.size; ++at) {
    append_varint(body, static_cast<const uint32_t*>(view.ptr)[at]);
  }
  append_varint(head, uint64_t(field) << 3 | LENGTH_DELIMITED);
  append_varint(head, body.size());
  return py::bytes(head + body);
}
