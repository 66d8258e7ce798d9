import pytest

from rnnserve_models.sentiment import Classifier


@pytest.fixture(scope="session")
def classifier():
    return Classifier.load()
