"""The sandbox's wall: a seccomp filter under which a process can compute and use the descriptors it holds."""

import ctypes
import errno
import mmap
import os
import resource
import signal
from pathlib import Path

# None of these takes a path, an address or another process, or makes a descriptor, thread or process.
_ALLOWED_SYSCALLS = [
    *("read", "write"),
    *("brk", "mmap", "mremap", "munmap", "futex"),
    *("rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "restart_syscall"),
    *("clock_gettime", "getpid", "gettid", "getrandom"),
    *("exit", "exit_group"),
]

# From <seccomp.h> and <linux/prctl.h>.
_ALLOW, _REFUSE = ctypes.c_uint32(0x7FFF0000), ctypes.c_uint32(0x00050000 | errno.EPERM)
_MASKED_EQUAL = 7
_SET_PARENT_DEATH_SIGNAL = 1


class _Condition(ctypes.Structure):
    _fields_ = [
        ("argument", ctypes.c_uint),
        ("test", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    ]


# Shared memory can outlast its mapping, and so escape the limit on address space.
_CONDITIONS = {"mmap": ctypes.pointer(_Condition(3, _MASKED_EQUAL, mmap.MAP_SHARED, 0))}


def confine(parent: int, memory_bytes: int) -> None:
    """There is no way back. Raises OSError if any part cannot be put in place."""
    _check(ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, ctypes.c_ulong(signal.SIGKILL)), "prctl")
    if os.getppid() != parent:
        raise OSError("its parent has ended")
    in_use = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + memory_bytes,) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _filter_syscalls()
    if os.access("/", os.F_OK):
        raise OSError("the kernel accepts seccomp filters but does not enforce them")


def _filter_syscalls() -> None:
    try:
        seccomp = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        raise OSError("libseccomp is not installed (the package is libseccomp2 or libseccomp)") from None
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(_REFUSE))
    for name in _ALLOWED_SYSCALLS:
        number = seccomp.seccomp_syscall_resolve_name(name.encode())
        status = seccomp.seccomp_rule_add_array(
            rules, _ALLOW, number, name in _CONDITIONS, _CONDITIONS.get(name)
        )
        _check(status, f"the rule for {name}")
    _check(seccomp.seccomp_load(rules), "a seccomp filter")


def _check(status: int, step: str) -> None:
    if status != 0:
        raise OSError(f"this system refuses {step} (status {status})")
