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
"$here/wakecheck" doctor ||
    echo "setup: see above. Submissions run elsewhere, so each run probes ptrace again."
