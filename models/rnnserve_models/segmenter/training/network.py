"""The tagger: features in, a score for B, M, E and S out."""

import torch
from torch import Tensor, nn

from rnnserve_models.segmenter.encoding import REACH, UNKNOWN, Vocabulary
from rnnserve_models.segmenter.viterbi import TAGS
from rnnserve_models.text.ngrams import LENGTHS
from rnnserve_models.training.cells import Recurrent
from rnnserve_models.training.recipe import Recipe

_EMBEDDING_SIZE = 32
_CONTEXT_SIZE = 8  # of a bigram's vector, and of a word class's
# Features are hidden in training as often as text from another domain lacks them.
_HIDDEN_CHARS = 0.03
_HIDDEN_BIGRAMS = 0.5
_HIDDEN_WORDS = 0.1
_HIDDEN_ATTRIBUTES = 0.3
_DROPOUT = 0.05


class Tagger(nn.Module):
    class_attributes: Tensor

    def __init__(self, recipe: Recipe, vocabulary: Vocabulary) -> None:
        super().__init__()
        size = recipe.embedding_size or _EMBEDDING_SIZE
        attributes = torch.from_numpy(vocabulary.class_attributes)
        self.register_buffer("class_attributes", attributes, persistent=False)
        self.chars = nn.Embedding(int(vocabulary.char_ids.max()) + 1, size)
        self.bigrams = nn.Embedding(len(vocabulary.bigrams) + 1, _CONTEXT_SIZE, 0, sparse=True)
        self.attributes = nn.Embedding(int(attributes.max()) + 1, _CONTEXT_SIZE, 0)
        # A convolution over time tells each character of the n-grams that it may be part of.
        self.context = nn.Conv1d(
            (1 + len(LENGTHS)) * _CONTEXT_SIZE, size, REACH + 1, padding=REACH, bias=False
        )
        self.dropout = nn.Dropout(_DROPOUT)
        self.recurrent = Recurrent(recipe, size, len(TAGS))
        with torch.no_grad():
            self.chars.weight *= 0.1
            self.attributes.weight *= 0.1
            self.bigrams.weight.zero_()  # A rare bigram stays close to an unknown one.

    def forward(self, chars: Tensor, ngrams: Tensor, lengths: Tensor) -> Tensor:
        """Return (batch, time, 4) scores: log-probabilities, but for a constant at each place."""
        scores: Tensor = self.recurrent.output(self.states(chars, ngrams, lengths))
        return scores

    def states(self, chars: Tensor, ngrams: Tensor, lengths: Tensor) -> Tensor:
        bigrams = ngrams[:, :, 0]
        words = (ngrams[:, :, 1:] - (self.bigrams.num_embeddings - 1)).clamp(min=0)
        classes, slots = self._hide(words, _HIDDEN_WORDS).unique(return_inverse=True)
        attributes = self._hide(self.class_attributes[classes], _HIDDEN_ATTRIBUTES)
        word_vectors = nn.functional.embedding(slots, self.attributes(attributes).sum(dim=1))
        bigram_vectors = self.bigrams(self._hide(bigrams, _HIDDEN_BIGRAMS))
        vectors = torch.cat([bigram_vectors, word_vectors.flatten(2)], dim=2)
        context = self.context(vectors.mT)[:, :, :-REACH].mT
        inputs = self.chars(self._hide(chars, _HIDDEN_CHARS, UNKNOWN)) + context
        states: Tensor = self.recurrent(self.dropout(inputs).transpose(0, 1), lengths)
        return states.transpose(0, 1)  # (batch, time, directions * width)

    def _hide(self, ids: Tensor, share: float, substitute: int = 0) -> Tensor:
        if not self.training:
            return ids
        return ids.masked_fill(torch.rand(ids.shape, device=ids.device) < share, substitute)
