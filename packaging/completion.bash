# shellcheck shell=bash
# bash completion for il2cppfs. Where nothing here applies, bash completes file names.

_il2cppfs() {
	local current=$2 previous=$3 before=${COMP_LINE:0:COMP_POINT} kept='' words
	if [[ $before =~ \ -o\ *[^\ ]*$ && $current != -o ]]; then
		# bash breaks words at = but not at a comma, and not after -o.
		[[ $current =~ ^(.*,|-o) ]] && kept=${BASH_REMATCH[1]}
		current=${current#"$kept"}
		if [[ $before =~ arch=[^\ ,]*$ ]]; then
			words='@ARCHITECTURES@'
		elif [[ $before =~ =[^\ ,]*$ ]]; then
			return
		else
			words='@KEYS@'
		fi
	elif [[ $previous == --cat ]]; then
		words='@FILES@'
	elif [[ $previous == --ls || $previous == --only ]]; then
		words='@DIRECTORIES@'
	elif [[ $current == -* ]]; then
		words='--cat --check --extract --force --help --ls --only --quiet --symbolicate --version -V -d -f -h -o -q -s'
	else
		return
	fi
	compopt +o default
	mapfile -t COMPREPLY < <(compgen -P "$kept" -W "$words" -- "$current")
	[[ ${COMPREPLY[*]} != *= ]] || compopt -o nospace
}

complete -o default -F _il2cppfs il2cppfs
