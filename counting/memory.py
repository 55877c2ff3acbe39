"""What happens to freed memory: it is kept for the next picture, but not for ever."""

import ctypes
import platform

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
LARGEST_REUSED_BYTES = 32 * 2**20  # the most that glibc allows


def reuse_freed_memory() -> None:
    """glibc hands a freed picture back to the kernel, and faulting it in again takes longer than scaling it."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_THRESHOLD, LARGEST_REUSED_BYTES)
        libc.mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_REUSED_BYTES)


def release_freed_memory() -> None:
    """Call now and then. Each thread's arena keeps its own freed blocks, so a process would grow slowly for hours."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
