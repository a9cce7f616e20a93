"""Tries the sandbox in a process that, as in some containers, may not install seccomp filters."""

import asyncio
import ctypes
import errno
from datetime import datetime

from ebench.sandbox.limits import Limits, SandboxError
from ebench.sandbox.sandbox import Sandbox
from ebench.sandbox.zygote import why_no_sandbox

ALLOW, REFUSE, EQUAL, SET_SECCOMP = 0x7FFF0000, 0x00050000 | errno.EPERM, 4, 22

seccomp = ctypes.CDLL("libseccomp.so.2")
seccomp.seccomp_init.restype = ctypes.c_void_p
rules = ctypes.c_void_p(seccomp.seccomp_init(ALLOW))
first_is_set_seccomp = (ctypes.c_uint32 * 6)(0, EQUAL, SET_SECCOMP)
for name, conditions in [(b"seccomp", 0), (b"prctl", 1)]:
    number = seccomp.seccomp_syscall_resolve_name(name)
    seccomp.seccomp_rule_add_array(rules, REFUSE, number, conditions, first_is_set_seccomp)
seccomp.seccomp_load(rules)

print(why_no_sandbox())
try:
    asyncio.run(Sandbox([], datetime.now(), Limits()).run("1", None))
except SandboxError as error:
    print(error)
