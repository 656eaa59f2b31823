"""What is written to a file, an artifact or the store."""

type Content = str | bytes | bytearray | memoryview


def to_bytes(content: Content) -> bytes:
    """Text is written as UTF-8."""
    return content.encode() if isinstance(content, str) else bytes(memoryview(content))
