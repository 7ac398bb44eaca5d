# shellcheck shell=bash disable=SC2154
# The checks, in stages. A failed stage does not stop the later ones.

stages=(lint plain address thread fuzz corpus)

# Runs a Python package of test/ without changing what relative paths mean.
test_module() {
	PYTHONPATH=$root/test:$root/test/support${PYTHONPATH:+:$PYTHONPATH} "$python" -m "$@"
}

test_unit() {
	quietly meson test -C "$1" --print-errorlogs
	grep -E '^Ok:' "$1/meson-logs/testlog.txt" | xargs echo "unit test programs:"
}

# usage: test_commands BUILD [PYTEST_OPTION...]
test_commands() {
	IL2CPPFS=$root/$1/il2cppfs "$python" -m pytest -q -rsfE -n "$jobs" --dist loadgroup "${@:2}"
}

# A detached daemon has no stderr and nobody sees its exit code, so reports go to files.
test_sanitized() {
	local reports=$scratch/reports-$1 status=0
	local common="log_path=$reports/report:exitcode=99:allocator_may_return_null=1"
	chmod o+x "$scratch" # some tests run the command as another user
	mkdir --mode 1777 "$reports"
	IL2CPPFS_SANITIZER=$1 ASAN_OPTIONS=$common TSAN_OPTIONS=$common \
		UBSAN_OPTIONS=$common:print_stacktrace=1 \
		test_commands "build-$1" test --ignore=test/project/test_{corpus,install}.py "${@:2}" || status=1
	if grep --recursive --files-with-matches --null -E 'SUMMARY:|ERROR:|runtime error:' "$reports" |
		xargs --null --no-run-if-empty head --lines 80 | grep ^; then
		status=1
	fi
	return "$status"
}

stage_lint() {
	lint_files "$(lint_all_files)"
}

stage_plain() {
	build_plain
	test_unit build-plain
	test_commands build-plain test --ignore test/project/test_corpus.py
}

stage_address() {
	build_address
	test_unit build-address
	test_sanitized address
}

stage_thread() {
	build_thread
	quietly meson test -C build-thread --print-errorlogs base_threads text_memo
	test_sanitized thread -m threads
}

stage_fuzz() {
	build_address
	test_module fuzz --build build-address --seconds 4 --seed 1 --from-seeds
}

# Real games are not part of the repository, so the user names a folder of them.
stage_corpus() {
	if [[ -z ${IL2CPPFS_GAMES-} ]]; then
		echo "skipped: set IL2CPPFS_GAMES to a folder of games"
		return
	fi
	build_plain
	test_commands build-plain test/project/test_corpus.py
}

# The processor time of all that this shell has waited for. A subshell would count from zero.
test_count_cpu() {
	times >"$scratch/times"
	cpu=$(awk -F '[ms ]+' 'NR == 2 { printf "%d", ($1 + $3) * 60 + $2 + $4 }' "$scratch/times")
}

run_test() {
	local stage start cpu cpu_before status result summary failed=0
	for stage; do
		[[ " ${stages[*]} " == *" $stage "* ]] || usage_error "no stage named $stage"
	done
	(($#)) || set -- "${stages[@]}"
	[[ -z ${IL2CPPFS_GAMES-} ]] || IL2CPPFS_GAMES=$(realpath "$IL2CPPFS_GAMES")
	cd "$root" || return
	packages_install build fixture sanitizers lint test deb
	test_count_cpu
	summary=(stage wall cpu result packages "$SECONDS" "$cpu" ok)
	for stage; do
		say "$stage"
		start=$SECONDS cpu_before=$cpu result=ok
		# Not `if` or `||`: bash would ignore failures inside the stage.
		set +e
		(
			set -e
			"stage_$stage"
		)
		status=$?
		set -e
		((status == 0)) || result=FAILED failed=1
		test_count_cpu
		summary+=("$stage" $((SECONDS - start)) $((cpu - cpu_before)) "$result")
	done
	say seconds
	printf '%-9s %6s %6s  %s\n' "${summary[@]}" total "$SECONDS" "$cpu" ''
	return "$failed"
}
