# shellcheck shell=bash disable=SC2154
# One folder for each way of building.

# Shows the command's output only if it fails.
quietly() {
	local output
	output=$("$@" 2>&1) && return
	echo "$output" >&2
	return 1
}

# usage: build_configure FOLDER [MESON_OPTION...]
build_configure() {
	local folder=$root/$1 again=()
	# Configuring again finds the libraries that were installed since the last run.
	[[ ! -e $scratch/configured-$1 ]] || return 0
	[[ ! -e $folder/build.ninja ]] || again=(--reconfigure)
	quietly meson setup "${again[@]}" "${@:2}" "$folder" "$root" || return
	touch "$scratch/configured-$1"
}

# usage: build_compile FOLDER [TARGET...]
build_compile() {
	local ninja=(ninja -C "$root/$1" -j "$jobs" "${@:2}")
	if [[ -t 1 ]]; then "${ninja[@]}"; else quietly "${ninja[@]}"; fi
}

# Warnings are not errors here, so that a newer compiler does not stop a user.
build_default() {
	build_configure build
	build_compile build
}

build_plain() {
	build_configure build-plain -Dwerror=true -Ddebug=false
	build_compile build-plain
}

# Meson's default, to refuse undefined symbols, does not go with clang's sanitizers.
build_configure_clang() {
	local -x CC=clang
	! type -P ccache >/dev/null || CC='ccache clang'
	build_configure "$@" -Dwerror=true -Db_lundef=false
}

# The command, the unit tests and the fuzz targets under AddressSanitizer and UBSan.
build_configure_address() {
	build_configure_clang build-address -Doptimization=1 -Db_sanitize=address,undefined \
		-Dfuzz=true -Dc_args='-fno-sanitize-recover=all -gline-tables-only'
}

build_address() {
	build_configure_address
	build_compile build-address
}

build_thread() {
	build_configure_clang build-thread -Doptimization=1 -Db_sanitize=thread \
		-Dc_args=-gline-tables-only
	build_compile build-thread
}

build_coverage() {
	local -x LLVM_PROFILE_FILE=/dev/null # Meson runs a test program
	build_configure_clang build-coverage -Doptimization=0 -Dfuzz=true \
		-Dc_args='-fprofile-instr-generate -fcoverage-mapping' \
		-Dc_link_args='-fprofile-instr-generate -fsanitize=fuzzer-no-link'
	build_compile build-coverage
}
