"""Logs: a JSON object on each line of standard error, and never a user's text."""

import sys
import traceback

import structlog

log: structlog.typing.FilteringBoundLogger = structlog.get_logger()


def configure_logs() -> None:
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.JSONRenderer(ensure_ascii=False),
        ],
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )


def log_fault(event: str, fault: BaseException, **fields: str) -> None:
    """Log where a fault arose. Its message is left out, since it may quote the input."""
    frames = traceback.extract_tb(fault.__traceback__)
    stack = [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
    log.error(event, fault=type(fault).__name__, stack=stack, **fields)
