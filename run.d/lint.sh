# shellcheck shell=bash disable=SC2154
# Formatting and linters, on all code.

lint_all_files() {
	echo run
	echo .ci/run
	find docs fs packaging run.d src test -type f
}

# usage: lint_each PATTERN COMMAND... <FILES
lint_each() {
	{ grep -E "$1" || true; } | xargs --no-run-if-empty --delimiter '\n' "${@:2}"
}

# The analyser gives up on a function after this many states; the default is 225,000.
lint_analyser_states=20000

lint_files() {
	local files=$1 status=0
	build_configure_address
	lint_each '\.[ch]$' clang-format --dry-run -Werror <<<"$files" || status=1
	lint_each '\.py$' "$python" -m flake8 <<<"$files" || status=1
	sed '/^test\//d' <<<"$files" | lint_each '\.py$' "$python" -m mypy --strict || status=1
	lint_each '(^|/)run$|\.(ba)?sh$' shellcheck --external-sources <<<"$files" || status=1
	lint_each '\.c$' -P "$jobs" -n 4 clang-tidy --quiet -p build-address \
		--extra-arg={-fno-caret-diagnostics,-Xclang,-analyzer-config,-Xclang} \
		--extra-arg="max-nodes=$lint_analyser_states" <<<"$files" || status=1
	return "$status"
}

run_lint() {
	local files=
	(($# == 0)) || files=$(realpath --canonicalize-existing --relative-to "$root" -- "$@")
	packages_install build sanitizers lint
	cd "$root" || return
	lint_files "${files:-$(lint_all_files)}"
}
