# shellcheck shell=bash
# What builds and tests the clients for Godot, C# and Windows. ./dev sources this.
# Whatever Debian 12 cannot install goes in build/tools, where tests/support/engines.mjs finds it.

tools=$PWD/build/tools

# private_apt FOLDER KIND SUITE ARGUMENT...: apt-get on another suite of this machine's mirror, with
# lists of its own in FOLDER and as if nothing were installed.
private_apt() {
    local folder=$1 kind=$2 suite=$3 mirror
    shift 3
    local options=(
        -qq -o "Dir::Etc::sourcelist=$folder/sources.list" -o Dir::Etc::sourceparts=/dev/null
        -o "Dir::State::lists=$folder/lists" -o "Dir::State::status=$folder/status"
        -o "Dir::Cache=$folder" -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)"
    )
    # shellcheck disable=SC2016 # The variable is apt's.
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' \
        'Component: main' | sed -n 1p)
    if [[ -z $mirror ]]; then
        echo "dev: apt names no mirror of Debian 12 to fetch ${*: -1} from; see CONTRIBUTING.md" >&2
        return 1
    fi
    mkdir -p "$folder"/{lists,archives}/partial
    : >"$folder/status"
    echo "$kind [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
        >"$folder/sources.list"
    apt-get "${options[@]}" update >&2
    (cd "$folder" && apt-get "${options[@]}" "$@" >&2)
}

# Debian 12 has only Godot 3. The next release's runs unpacked, on its own C library.
install_godot() {
    [[ -z ${GODOT:-} && ! -x $tools/godot/godot ]] || return 0
    local folder=$tools/godot package
    echo "dev: unpacking Godot 4 in $folder" >&2
    private_apt "$folder/apt" deb forky install --yes --download-only --no-install-recommends godot
    for package in "$folder"/apt/archives/*.deb; do
        dpkg --extract "$package" "$folder"
    done
    rm -r "$folder/apt"
    install /dev/stdin "$folder/godot" <<'END'
#!/bin/sh
root=$(dirname "$(readlink -f "$0")")
libraries=$(echo "$root"/usr/lib/*-linux-gnu)
exec "$libraries"/ld-linux-*.so.? --library-path "$libraries:$libraries/pulseaudio" "$root/usr/bin/godot" "$@"
END
}

install_dotnet() {
    [[ -z ${DOTNET_ROOT:-} && ! -x $tools/dotnet/lib/dotnet/dotnet ]] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "dev: this needs the .NET 10 SDK; install micromamba, or set DOTNET_ROOT" >&2
        return 1
    fi
    micromamba create --yes --quiet --prefix "$tools/dotnet" --channel conda-forge dotnet-sdk=10 >&2
}

# Debian has no libsodium for Windows, so the libraries that ship in games compile their own.
install_sodium_source() {
    [[ ! -d $tools/libsodium ]] || return 0
    install_packages dpkg-dev
    private_apt "$tools/sodium-apt" deb-src bookworm source libsodium
    mv "$tools"/sodium-apt/libsodium-*/ "$tools/libsodium"
    rm -r "$tools/sodium-apt"
}
