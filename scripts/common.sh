# Sourced by the commands that need an environment. They set $root to the checkout.

# find_python MINOR: print a Python 3 of at least that minor version.
find_python() {
    for python in "${PYTHON:-python3}" python3.14 python3.13 python3.12 python3.11 python \
        "${PYENV_ROOT:-${HOME:-}/.pyenv}"/versions/3.*/bin/python; do
        if "$python" -c "import sys; sys.exit(sys.version_info < (3, $1))" 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    echo "This needs Python 3.$1 or newer. Install it, or name it in \$PYTHON." >&2
    return 1
}

# is_current FOLDER [GROUP ...]: the stamps that environment.py leaves, read without a Python.
is_current() {
    folder=$root/$1
    shift
    [ -x "$folder/bin/python" ] || return 1
    [ "$(cat "$folder/installed/root" 2>/dev/null)" = "$root" ] || return 1
    for name in recursa "$@"; do
        cmp -s "$root/pyproject.toml" "$folder/installed/$name" || return 1
    done
}

# need PROGRAM PACKAGE: make sure of a program, from Debian's packages if this user may install them.
need() {
    command -v "$1" >/dev/null && return
    if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
        echo "This needs $1. Install it; on Debian its package is $2." >&2
        return 1
    fi
    echo "Installing $2; this can take a minute." >&2
    apt-get -qq update
    DEBIAN_FRONTEND=noninteractive apt-get -qq install "$2" >/dev/null
}

# set_up_page: the tools of package.json, and in $CHROMIUM a browser for the tests to drive.
set_up_page() {
    need npm npm
    if ! cmp -s "$root/package.json" "$root/node_modules/.installed"; then
        npm install --prefix "$root" --no-package-lock --no-audit --no-fund --loglevel error
        cp "$root/package.json" "$root/node_modules/.installed"
    fi
    for browser in "${CHROMIUM:-}" chromium chromium-browser google-chrome \
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"; do
        CHROMIUM=$(command -v "$browser") && export CHROMIUM && return
    done
    need chromium chromium
}

# set_up MINOR FOLDER [GROUP ...]: make sure that the environment in FOLDER is whole and current.
set_up() {
    minor=$1
    shift
    is_current "$@" && return
    python=$(find_python "$minor")
    "$python" "$root/scripts/environment.py" "$@"
}
