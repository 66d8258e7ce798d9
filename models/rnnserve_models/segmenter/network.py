"""The tagger: features in, a score for B, M, E and S out."""

import torch
from torch import Tensor, nn

from rnnserve_models.recipe import Recipe
from rnnserve_models.recurrent import Recurrent
from rnnserve_models.segmenter.decoding import TAGS
from rnnserve_models.segmenter.encoding import UNKNOWN, WORD_SLOTS, Vocabulary

_CONTEXT_SIZE = 8  # of a bigram's vector, and of a word class's
# Features are hidden in training as often as text from another domain lacks them.
_HIDDEN_CHARS = 0.03
_HIDDEN_BIGRAMS = 0.5
_HIDDEN_WORDS = 0.1
_HIDDEN_ATTRIBUTES = 0.3
_DROPOUT = 0.15


class Tagger(nn.Module):
    class_attributes: Tensor

    def __init__(self, recipe: Recipe, vocabulary: Vocabulary) -> None:
        super().__init__()
        attributes = torch.from_numpy(vocabulary.class_attributes)
        self.register_buffer("class_attributes", attributes, persistent=False)
        self.chars = nn.Embedding(int(vocabulary.char_ids.max()) + 1, recipe.width)
        self.bigrams = nn.Embedding(len(vocabulary.bigrams) + 1, _CONTEXT_SIZE, 0, sparse=True)
        self.attributes = nn.Embedding(int(attributes.max()) + 1, _CONTEXT_SIZE, 0)
        self.context = nn.Linear((2 + len(WORD_SLOTS)) * _CONTEXT_SIZE, recipe.width, bias=False)
        self.dropout = nn.Dropout(_DROPOUT)
        self.recurrent = Recurrent(recipe, recipe.width, len(TAGS))
        with torch.no_grad():
            self.chars.weight *= 0.1
            self.attributes.weight *= 0.1
            self.bigrams.weight.zero_()  # A rare bigram stays close to an unknown one.

    def forward(self, chars: Tensor, bigrams: Tensor, words: Tensor, lengths: Tensor) -> Tensor:
        """Return (batch, time, 4) log-probabilities."""
        scores: Tensor = self.recurrent.output(self.states(chars, bigrams, words, lengths))
        return scores.log_softmax(dim=2)

    def states(self, chars: Tensor, bigrams: Tensor, words: Tensor, lengths: Tensor) -> Tensor:
        classes, slots = self._hide(words, _HIDDEN_WORDS).unique(return_inverse=True)
        attributes = self._hide(self.class_attributes[classes], _HIDDEN_ATTRIBUTES)
        word_vectors = nn.functional.embedding(slots, self.attributes(attributes).sum(dim=1))
        bigram_vectors = self.bigrams(self._hide(bigrams, _HIDDEN_BIGRAMS))
        context = torch.cat([bigram_vectors, word_vectors], dim=2).flatten(2)
        inputs = self.chars(self._hide(chars, _HIDDEN_CHARS, UNKNOWN)) + self.context(context)
        states: Tensor = self.recurrent(self.dropout(inputs).transpose(0, 1), lengths)
        return states.transpose(0, 1)  # (batch, time, directions * width)

    def _hide(self, ids: Tensor, share: float, substitute: int = 0) -> Tensor:
        if not self.training:
            return ids
        return ids.masked_fill(torch.rand(ids.shape, device=ids.device) < share, substitute)
