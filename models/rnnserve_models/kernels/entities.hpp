// The entity network and its decoding: entities/training/network.py and entities/lattice.py.
#pragma once

#include <cmath>
#include <tuple>

#include "lstm.hpp"

BEGIN_INLINED

class EntityTagger {
 public:
  // `attributes` has a row for each bit of a character's `words`.
  EntityTagger(const Array<float>& chars, const Array<float>& bigrams, const Linear& from_bigrams,
               const Array<float>& attributes, const Recurrent& recurrent, const Linear& output)
      : chars_(shaped(chars, {ANY, recurrent.inputs})),
        bigrams_(bigrams),
        attributes_(shaped(attributes, {ANY, recurrent.inputs})),
        from_bigrams_(from_bigrams),
        recurrent_(recurrent),
        output_(output) {
    if (from_bigrams.inputs != 2 * bigrams_.columns || from_bigrams.padded != recurrent.inputs ||
        output.inputs != recurrent.outputs) {
      throw std::invalid_argument("the tagger's layers do not fit each other");
    }
  }

  // Returns (batch, time, tags) scores, which are 0 in the padding.
  Array<float> operator()(const Array<int32_t>& chars, const Array<int32_t>& bigrams,
                          const Array<uint8_t>& words, const Array<int32_t>& lengths) const {
    const py::ssize_t batch = lengths.size(), time = shaped(chars, {batch, ANY}).shape(1);
    const py::ssize_t bytes = attributes_.rows / 8, tags = output_.outputs;
    shaped(bigrams, {batch, time, 2});
    shaped(words, {batch, time, bytes});
    Array<float> scores({batch, time, tags});
    float* const out = scores.mutable_data();
    std::fill_n(out, scores.size(), 0.0f);
    const Unlocked unlocked(batch * time);
    std::vector<Row> rows;
    for (py::ssize_t row = 0, at = 0; row < batch; ++row, at += time) {
      rows.push_back({int(below(lengths.data()[row], time + 1)), chars.data() + at,
                      bigrams.data() + 2 * at, words.data() + at * bytes, out + at * tags});
    }
    in_groups(rows, [&](auto lanes, const Row* first, int count) { tag<lanes>(first, count); });
    return scores;
  }

 private:
  struct Row {
    int length;
    const int32_t *chars, *bigrams;
    const uint8_t* words;
    float* scores;
  };

  template <int N>
  void tag(const Row* rows, int count) const {
    const Packed order(rows, count);
    const auto each_character = [&](const auto& work) {
      for (int n = 0; n < count; ++n) {
        for (int at = 0; at < rows[n].length; ++at) work(rows[n], at, order.start(at) + n);
      }
    };
    const int size = order.size(), tags = output_.outputs;
    Scratch pairs(size * from_bigrams_.inputs), inputs(size * recurrent_.inputs);
    Scratch states(size * recurrent_.outputs), scores(size * output_.padded);
    each_character([&](const Row& row, int at, int place) {
      embed<N>(row, at, pairs.data() + place * from_bigrams_.inputs,
               inputs.data() + place * recurrent_.inputs);
    });
    from_bigrams_.add<N>(pairs.data(), inputs.data(), size);
    recurrent_.read<N>(inputs.data(), order, states.data());
    output_.apply<N>(states.data(), scores.data(), size);
    each_character([&](const Row& row, int at, int place) {
      std::copy_n(scores.data() + place * output_.padded, tags, row.scores + at * tags);
    });
  }

  template <int N>
  void embed(const Row& row, int at, float* pair, float* input) const {
    const int size = bigrams_.columns, bytes = attributes_.rows / 8;
    for (int side = 0; side < 2; ++side) {
      std::copy_n(bigrams_[row.bigrams[2 * at + side]], size, pair + side * size);
    }
    copy_row<N>(input, chars_[row.chars[at]], chars_.columns);
    for (int byte = 0; byte < bytes; ++byte) {
      for (unsigned bits = row.words[at * bytes + byte]; bits; bits &= bits - 1) {
        add_row<N>(input, attributes_[8 * byte + __builtin_ctz(bits)], chars_.columns);
      }
    }
  }

  const Table<float> chars_, bigrams_, attributes_;
  const Linear from_bigrams_;
  const Recurrent recurrent_;
  const Linear output_;
};

END_INLINED

// One row's valid tag sequences. Tag 0 is O, and each label then has B, M, E and S.
class EntityLattice {
 public:
  struct Span {
    int start, end, label;
  };

  EntityLattice(const float* scores, int length, int tags)
      : scores_(scores), length_(length), tags_(tags), labels_(tags / 4) {}

  // Viterbi's search. Returns the entities on the best path, the last first.
  std::vector<Span> best(double max_risk) {
    std::vector<Span> last(length_ + 1);  // of the best closed path to each gap; O has label -1
    std::vector<double> open(labels_, -INFINITY);
    std::vector<int> starts(labels_);
    double closed = 0;
    for (int at = 0; at < length_; ++at) {
      double best = closed + scores_[at * tags_];
      if (max_risk < 1 && risk(at) > max_risk) best -= PENALTY;
      last[at + 1] = {at, at + 1, -1};
      const auto offer = [&](double total, int start, int label) {
        if (total > best) best = total, last[at + 1] = {start, at + 1, label};
      };
      for (int n = 0; n < labels_; ++n) offer(closed + score(at, n, S), at, n);
      for (int n = 0; n < labels_; ++n) {
        offer(open[n] + score(at, n, E), starts[n], n);
        const double begun = closed + score(at, n, B);
        if (begun >= (open[n] += score(at, n, M))) open[n] = begun, starts[n] = at;
      }
      closed = best;
    }
    std::vector<Span> spans;
    for (int end = length_; end; end = last[end].start) {
      if (last[end].label >= 0) spans.push_back(last[end]);
    }
    return spans;
  }

  double probability(const Span& span) {
    if (before_.empty()) sum_paths();
    const auto [start, end, label] = span;
    double own = score(start, label, end - start == 1 ? S : B);
    for (int at = start + 1; at < end; ++at) own += score(at, label, at + 1 == end ? E : M);
    return std::min(1.0, std::exp(before_[start] + own + after_[length_ - end] - before_.back()));
  }

 private:
  enum Place { B, M, E, S };
  static constexpr double PENALTY = 1e4;

  // The probability that a character is in some entity.
  double risk(int at) {
    if (before_.empty()) sum_paths();
    const double outside = before_[at] + scores_[at * tags_] + after_[length_ - at - 1];
    return 1 - std::exp(outside - before_.back());
  }

  double score(int at, int label, Place place) const {
    return scores_[at * tags_ + 1 + 4 * label + place];
  }

  void sum_paths() {
    for (int at = 0; at < length_; ++at) {
      const float* const own = scores_ + at * tags_;
      peaks_.push_back(*std::max_element(own, own + tags_));
      // A tag whose odds were 0 could leave no path at all.
      for (int tag = 0; tag < tags_; ++tag) {
        odds_.push_back(std::exp(std::max<double>(own[tag] - peaks_.back(), -300)));
      }
    }
    before_ = walk(0, 1, B, E);
    after_ = walk(length_ - 1, -1, E, B);
  }

  // The forward algorithm, rescaled at each step. Returns the log of the closed paths' sum.
  std::vector<double> walk(int at, int step, Place enter, Place leave) const {
    std::vector<double> logs{0}, open(labels_);
    double closed = 1, scale = 0;
    for (int done = 0; done < length_; ++done, at += step) {
      const double* odds = odds_.data() + at * tags_;
      double next = closed * *odds++, total = 0;
      for (int n = 0; n < labels_; ++n, odds += 4) {
        next += closed * odds[S] + open[n] * odds[leave];
        total += open[n] = closed * odds[enter] + open[n] * odds[M];
      }
      total += next;
      for (double& each : open) each /= total;
      closed = next / total;
      scale += peaks_[at] + std::log(total);
      logs.push_back(scale + std::log(closed));
    }
    return logs;
  }

  const float* const scores_;
  const int length_, tags_, labels_;
  std::vector<double> peaks_, odds_, before_, after_;
};

// Returns the row, start, end, label and probability of each entity.
inline auto best_entities(const Array<float>& scores, const Array<int32_t>& lengths,
                          const Array<float>& max_risks) {
  const py::ssize_t batch = shaped(max_risks, {lengths.size()}).size();
  const py::ssize_t time = shaped(scores, {batch, ANY, ANY}).shape(1), tags = scores.shape(2);
  if (tags % 4 != 1) throw std::invalid_argument("the tags are not O and four for each label");
  std::vector<std::tuple<int, int, int, int, double>> found;
  for (int row = 0; row < batch; ++row) {
    const int length = below(lengths.data()[row], time + 1);
    EntityLattice lattice(scores.data() + row * time * tags, length, tags);
    const auto spans = lattice.best(max_risks.data()[row]);
    for (auto span = spans.rbegin(); span != spans.rend(); ++span) {
      found.emplace_back(row, span->start, span->end, span->label, lattice.probability(*span));
    }
  }
  return found;
}
