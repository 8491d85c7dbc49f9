// What a forked child does with the descriptors that it has inherited. Until it has closed them, a
// port that the parent closes stays taken, and a connection stays open. Linux only.
#pragma once

namespace heapline {

// Whether a seccomp filter is on this process. systemd's kill it for a call that they do not list,
// so a call that Node itself never makes must then be left out.
bool areSystemCallsFiltered();

// Closes all but `kept`, which may be negative, and points the three standard ones at /dev/null.
// With `keepsWakers` it does the same to eventfds: libuv aborts if it cannot write to one.
void dropDescriptorsBut(int kept, bool keepsWakers);

}  // namespace heapline
