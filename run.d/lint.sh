# shellcheck shell=bash disable=SC2154
# Formatting and linters, on all code.

lint_all_files() {
	echo run
	echo .ci/run
	find docs fs packaging run.d src test -name '.*' -prune -o -type f -print
}

# usage: lint_each PATTERN COMMAND... <FILES
lint_each() {
	{ grep -E "$1" || true; } | xargs --no-run-if-empty --delimiter '\n' "${@:2}"
}

lint_c() {
	local files=$1 status=0
	# Each release of these two judges differently, so one is the standard.
	local format=clang-format-14 tidy=clang-tidy-14
	# The analyser leaves a function after this many states; its default is 225,000.
	local states=20000
	if ! type -P "$format" "$tidy" >/dev/null; then
		echo "skipped: checking C needs $format and $tidy; in CI that is a failure"
		[[ -z ${CI-} ]]
		return
	fi
	build_configure_address || return
	lint_each '\.[ch]$' "$format" --dry-run -Werror <<<"$files" || status=1
	lint_each '\.c$' -P "$jobs" -n 4 "$tidy" --quiet -p build-address \
		--extra-arg={-fno-caret-diagnostics,-Xclang,-analyzer-config,-Xclang} \
		--extra-arg="max-nodes=$states" <<<"$files" || status=1
	return "$status"
}

lint_files() {
	local files=$1 status=0
	lint_each . "$python" run.d/structure.py <<<"$files" || status=1
	lint_each '\.py$' "$python" -m flake8 <<<"$files" || status=1
	sed '/^test\//d' <<<"$files" | lint_each '\.py$' "$python" -m mypy --strict || status=1
	lint_each '(^|/)run$|\.(ba)?sh$' shellcheck --external-sources <<<"$files" || status=1
	lint_c "$files" || status=1
	return "$status"
}

run_lint() {
	local files=
	(($# == 0)) || files=$(realpath --canonicalize-existing --relative-to "$root" -- "$@")
	packages_install build sanitizers lint
	cd "$root" || return
	lint_files "${files:-$(lint_all_files)}"
}
