# shellcheck shell=bash
# Debian's names for what each job needs. A trailing ? marks a package that some releases lack.

declare -A packages=(
	[build]='gcc libc6-dev meson ninja-build pkg-config fuse3 libfuse3-dev
		libbrotli-dev libcapstone-dev libisal-dev? liblz4-dev libzip-dev libzydis-dev?
		zlib1g-dev'
	[fixture]='brotli clang lld lld-19? python3 python3-lz4'
	[sanitizers]='clang libclang-rt-dev? llvm'
	[lint]='clang clang-format-14? clang-tidy-14? flake8 libcmocka-dev libunicorn-dev
		mypy shellcheck'
	[test]='binutils fish fzf gdb git libcmocka-dev lintian python3-pytest python3-pytest-xdist
		libmono-cecil-cil libunicorn-dev mono-devel mono-utils ripgrep sqlite3 wabt zsh'
	[deb]='binutils dpkg-dev'
	[bench]='ripgrep wabt'
)

# Prints those of the arguments that are neither installed nor provided by an installed package.
packages_missing() {
	local installed name
	installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package} ${Provides} \n' |
		grep '^installed ' | tr ',\n' '  ')
	for name; do
		[[ $installed == *" ${name%\?} "* ]] || echo "$name"
	done
}

# Prints the arguments, less the optional ones that this release does not offer.
packages_offered() {
	local name
	for name; do
		if [[ $name != *\? || $(LC_ALL=C apt-cache policy "${name%\?}") == *'Candidate: '[0-9]* ]]; then
			echo "${name%\?}"
		fi
	done
}

packages_apt() {
	local sudo=()
	((EUID == 0)) || sudo=(sudo)
	"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 "$@"
}

# usage: packages_install JOB...
packages_install() {
	local job wanted missing offered
	mapfile -t wanted < <(for job; do xargs -n 1 <<<"${packages[$job]}"; done | sort -u)
	if ! type -P apt-get dpkg-query >/dev/null; then
		echo "run: needs your system's equivalents of these Debian packages: ${wanted[*]%\?}" >&2
		return
	fi
	mapfile -t missing < <(packages_missing "${wanted[@]}")
	((${#missing[@]})) || return 0
	# What apt's lists do not offer is no reason to ask for a password at every run.
	[[ -z $(apt-get indextargets) || -n $(packages_offered "${missing[@]}") ]] || return 0
	if ((EUID != 0)) && ! type -P sudo >/dev/null; then
		echo "run: as root, run: apt-get install $(packages_offered "${missing[@]}" | xargs)" >&2
		return 1
	fi
	say "installing ${missing[*]%\?}"
	# One unreachable source fails the update, though the others may hold all that is needed.
	packages_apt update || true
	mapfile -t offered < <(packages_offered "${missing[@]}")
	packages_apt install --yes --no-install-recommends "${offered[@]}" >/dev/null
}
