# shellcheck shell=bash disable=SC2154
# A first look at a mounted game.

# Prints a command line and the start of its output.
demo_show() {
	printf '\n$ %s\n' "$1"
	{ bash -c "$1" || true; } | sed -e '13{s/.*/.../;q}'
}

demo_tour() {
	local image=mnt/images/Assembly-CSharp.dll method
	[[ -d $image ]] || image=$(find mnt/images -mindepth 1 -maxdepth 1 -print -quit)
	# A method that uses a string has the most to show.
	method=$(grep -rl --include '*.method' '^string:' "$image" | sed 1q) || true
	[[ -n $method ]] || method=$(find "$image" -name '*.method' -print -quit)
	demo_show 'cat mnt/info'
	demo_show 'ls mnt/images'
	if [[ -n $method ]]; then
		local type=${method%/*}
		demo_show "ls ${type@Q}"
		demo_show "cat ${method@Q}"
		type=mnt/source/${type#mnt/images/}.cs
		demo_show "cat ${type@Q}"
	fi
	demo_show 'grep -r Health mnt/images'
}

run_demo() {
	local games=("$@")
	if (($#)); then packages_install build; else packages_install build fixture; fi
	say building
	build_default
	if [[ $(findmnt --noheadings --output FSTYPE --mountpoint "$root/mnt") == fuse.il2cppfs ]]; then
		fusermount3 -u "$root/mnt"
	fi
	if (($# == 0)); then
		say "making the sample game in build/sample"
		games=("$root/build/sample")
		rm -rf "$root/build/sample"
		quietly test_module fixture "$root/build/sample"
	fi
	say "mounting ${games[*]#"$root/"} on mnt"
	"$root/build/il2cppfs" "${games[@]}" "$root/mnt"
	(cd "$root" && demo_tour)
	say "still mounted; when you are done: fusermount3 -u $(realpath --relative-base . "$root/mnt")"
}
