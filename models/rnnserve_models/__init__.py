"""The models, a folder per task. Only `Segmenter` in `rnnserve_models.segmenter` is public."""
