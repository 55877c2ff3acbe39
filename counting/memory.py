"""What happens to freed memory: it is kept for the next picture, but not for ever."""

import ctypes
import platform

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_MMAP_MAX = -1, -3, -4  # from glibc's malloc.h
LARGEST_REUSED_BYTES = 32 * 2**20  # the most that glibc allows

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def reuse_freed_memory() -> None:
    """glibc hands a freed picture back to the kernel, and faulting it in again takes longer than scaling it."""
    if _glibc:
        _glibc.mallopt(M_MMAP_THRESHOLD, LARGEST_REUSED_BYTES)
        _glibc.mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_REUSED_BYTES)


def keep_freed_memory() -> None:
    """For training, or every large tensor is mapped, zeroed and given back at every step."""
    if _glibc:
        _glibc.mallopt(M_MMAP_MAX, 0)
        _glibc.mallopt(M_TRIM_THRESHOLD, 2**31 - 1)


def release_freed_memory() -> None:
    """Call now and then. Each thread's arena keeps its own freed blocks, so a process would grow slowly for hours."""
    if _glibc:
        _glibc.malloc_trim(0)
