#!/bin/sh
# Gradescope runs this once, as root, to build the image. wakecheck itself is in the zip.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
if ! echo '#include <signal.h>' | cc -E - >/dev/null 2>&1; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends gcc libc6-dev
fi

chmod +x "$here/wakecheck" "$here/lib/wakecheck/subject"
export LD_LIBRARY_PATH="$here/lib/wakecheck/runtime"
if ! "$here/wakecheck" --version; then
    echo "setup: choose a base image at least as new as the system that made this zip" >&2
    exit 1
fi
# Grading the starter probes ptrace. Submissions run on other machines, so each run probes again.
set -- "$here"/course/*/
if "$here/wakecheck" grade -- "$1" "$1" >/dev/null; then
    echo "setup: grading works on the machine that builds this image"
else
    echo "setup: grading does not work on the machine that builds this image; see above"
fi
