# shellcheck shell=bash disable=SC2154
# A first look at a mounted game.

# Prints a command line and the start of its output.
demo_show() {
	printf '\n$ %s\n' "$1"
	{ bash -c "$1" || true; } | sed -e '13{s/.*/.../;q}'
}

# usage: demo_tour TREE
demo_tour() {
	local image=$1/images/Assembly-CSharp.dll word=Health method
	[[ -d $image ]] || image=$(find "$1/images" -mindepth 1 -maxdepth 1 -print -quit)
	# A method that uses a string has the most to show, and one that a person named.
	method=$(grep -rl --include '*.method' --exclude '_*' --exclude-dir '_*' '^string:' "$image" |
		sed 1q) || true
	[[ -n $method ]] || method=$(find "$image" -name '*.method' -print -quit)
	demo_show "ls -C $1"
	demo_show "cat $1/info"
	demo_show "ls -C $1/images"
	if [[ -n $method ]]; then
		local type=${method%/*}
		demo_show "ls -C ${type@Q}"
		demo_show "cat ${method@Q}"
		type=$1/source/${type#"$1"/images/}.cs
		demo_show "cat ${type@Q}"
	fi
	grep -rq "$word" "$image" || word=MonoBehaviour
	demo_show "grep -r $word $1/images"
}

# Many containers have no FUSE.
demo_without_fuse() {
	local only
	say "copying the tree to build/tree instead"
	rm -rf "$root/build/tree"
	for only in / source; do
		"$root/build/il2cppfs" --extract "$root/build/tree" --only "$only" "$@"
	done
	(cd "$root" && demo_tour build/tree)
}

run_demo() {
	local games=("$@") status=0 cannot_mount=16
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
	"$root/build/il2cppfs" "${games[@]}" "$root/mnt" || status=$?
	if ((status == cannot_mount)); then
		demo_without_fuse "${games[@]}"
		return
	fi
	((status == 0)) || return "$status"
	(cd "$root" && demo_tour mnt)
	say "still mounted; when you are done: fusermount3 -u $(realpath --relative-base . "$root/mnt")"
}
