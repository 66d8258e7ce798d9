// What Python sees of the kernels. _native.pyi has the same, with types.
#include <pybind11/stl.h>

#include "cutter.hpp"
#include "entities.hpp"
#include "reader.hpp"
#include "varints.hpp"

#ifdef __x86_64__
#include "attention.hpp"
#include "int8_lstm.hpp"

// The encoder-decoder's layers, which need AVX2.
void add_int8_layers(py::module_& module) {
  module.attr("RUNS_INT8") = has_avx2();
  py::class_<Int8Matrix>(module, "Int8Matrix")
      .def(py::init<const Array<int8_t>&, const Array<float>&, const Array<float>&>())
      .def("__call__", &Int8Matrix::operator(), py::arg("inputs"), py::arg("spare") = 0);
  module.def("lstm_step", lstm_step);
  module.def("lstm_read", lstm_read);
  module.def("attend", attend);
  module.def("layer_norm", layer_norm);
  module.def("log_softmax", log_softmax, py::arg("scores").noconvert());
}
#else
void add_int8_layers(py::module_& module) { module.attr("RUNS_INT8") = false; }
#endif

PYBIND11_MODULE(_native, module) {
  using Weights = const Array<float>&;
  using Ids = const Array<int32_t>&;
  using Keys = const Array<uint64_t>&;

  add_int8_layers(module);
  module.attr("LANES") = LANES;
  py::class_<Linear>(module, "Linear").def(py::init<Weights, Weights>());
  py::class_<Lstm>(module, "Lstm").def(py::init<const Linear&, const Linear&>());
  py::class_<Recurrent>(module, "Recurrent").def(py::init<const std::vector<Lstm>&>());
  py::class_<NgramTable>(module, "NgramTable")
      .def(py::init<Keys, Ids>())
      .def("__call__", &NgramTable::operator());

  py::class_<Layout>(module, "Layout")
      .def(py::init<const Array<uint32_t>&, const Array<uint8_t>&>())
      .def("__call__", &Layout::operator());
  module.def("count_marked", count_marked);
  module.def("packed_entries", packed_entries);
  module.def("row_ends", row_ends);
  module.def("tagger_features", tagger_features);
  py::class_<Tagger>(module, "Tagger")
      .def(
          py::init<Weights, Weights, const std::vector<Linear>&, const Recurrent&, const Linear&>())
      .def("__call__", &Tagger::operator());
  py::class_<WordTagger>(module, "WordTagger")
      .def(py::init<const NgramTable&, Ids, int, Weights, const Recurrent&, const Linear&,
                    const Linear&>())
      .def("__call__", &WordTagger::operator());
  py::class_<Cutter>(module, "Cutter")
      .def(py::init<const Layout&, const py::function&, const Array<uint16_t>&, const NgramTable&,
                    const Tagger&>(),
           py::keep_alive<1, 5>(), py::keep_alive<1, 6>())
      .def("__call__", &Cutter::operator());
  module.def("reader_features", reader_features);
  py::class_<Int16Linear>(module, "Int16Linear").def(py::init<Ids, Ids, Weights>());
  py::class_<Reader::Direction>(module, "ReaderDirection")
      .def(py::init<Weights, const Int16Linear&, const Int16Linear&>());
  py::class_<Reader>(module, "Reader")
      .def(py::init<const std::vector<Reader::Direction>&>())
      .def_readonly_static("STATE_UNIT", &Reader::STATE_UNIT)
      .def("__call__", &Reader::operator());
  py::class_<EntityTagger>(module, "EntityTagger")
      .def(py::init<Weights, Weights, const Linear&, Weights, const Recurrent&, const Linear&>())
      .def("__call__", &EntityTagger::operator());
  module.def("best_entities", best_entities);

  module.def("best_word_ends", [](Weights scores, const Array<uint8_t>& gaps) {
    return best_word_ends(scores, gaps, {});
  });
  module.def("best_word_ends",
             [](Weights scores, const Array<uint8_t>& gaps, const Array<py::ssize_t>& starts,
                const Array<py::ssize_t>& ends, Weights bonuses) {
               std::vector<Hint> hints(bonuses.size());
               for (size_t n = 0; n < hints.size(); ++n)
                 hints[n] = {starts.at(n), ends.at(n), bonuses.at(n)};
               return best_word_ends(scores, gaps, std::move(hints));
             });
}
