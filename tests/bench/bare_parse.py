"""Parses one file with libclang and does nothing else: the floor for any tool that reads every header.

Usage: bare_parse.py LIBCLANG FILE [FLAG...]
"""

import ctypes
import os
import sys

KEEP_GOING = 0x200


def main() -> int:
    clang = ctypes.CDLL(sys.argv[1])
    clang.clang_createIndex.restype = ctypes.c_void_p
    index = ctypes.c_void_p(clang.clang_createIndex(0, 0))
    path, *flags = map(os.fsencode, sys.argv[2:])
    words = (ctypes.c_char_p * len(flags))(*flags)
    unit = ctypes.c_void_p()
    status: int = clang.clang_parseTranslationUnit2(
        index, path, words, len(flags), None, 0, KEEP_GOING, ctypes.byref(unit)
    )
    return status


if __name__ == "__main__":
    sys.exit(main())
