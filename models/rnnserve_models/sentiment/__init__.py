"""Text classification by a recurrent network, of a whole text or of one that is still arriving."""

from rnnserve_models.sentiment.pipeline import Classifier

__all__ = ["Classifier"]
