"""Zstandard: in the standard library from Python 3.14, a backport before."""

import sys

if sys.version_info >= (3, 14):
    from compression.zstd import CompressionParameter, ZstdCompressor, ZstdError, ZstdFile, decompress
else:
    from backports.zstd import CompressionParameter, ZstdCompressor, ZstdError, ZstdFile, decompress

__all__ = ["CompressionParameter", "ZstdCompressor", "ZstdError", "ZstdFile", "decompress"]
