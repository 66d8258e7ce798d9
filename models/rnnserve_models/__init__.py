"""The models, a folder per task. Only what a task's `__all__` names is public."""
