#compdef il2cppfs

_il2cppfs_keys() {
	local key
	local -a keys
	for key in @KEYS@; do
		case $key in
		arch=) keys+=('arch:architecture:(@ARCHITECTURES@)') ;;
		binary= | metadata=) keys+=("${key%=}:file:_files") ;;
		*=) keys+=("${key%=}:value: ") ;;
		*) keys+=($key) ;;
		esac
	done
	_values -s , option $keys
}

local modes='(--cat --check --extract --ls --symbolicate)'
_arguments -s -S \
	$modes'--cat[print one file of the tree]:path:(@FILES@)' \
	$modes'--ls[list one directory of the tree]:path:(@DIRECTORIES@)' \
	$modes'--extract[copy the tree into a folder]:folder:_files -/' \
	$modes'--check[render everything and report each damaged row]' \
	$modes'--symbolicate[name the frames of a crash log on standard input]' \
	'*--only[with --extract, copy only this path]:path:(@DIRECTORIES@)' \
	'--force[replace extracted files, or name the frames of another build]' \
	'*-o+[set options]:option:_il2cppfs_keys' \
	'-f[stay in the foreground]' \
	'-d[stay in the foreground and print FUSE requests]' \
	'-s[serve on one thread]' \
	{-q,--quiet}'[silence warnings and progress]' \
	'(- *)'{-h,--help}'[print help]' \
	'(- *)'{-V,--version}'[print the version]' \
	'*:game or mount point:_files'
