# fish completion for il2cppfs

function __il2cppfs_keys
    set -l word (commandline --cut-at-cursor --current-token | string replace -r '^-o' '')
    set -l kept (string replace -r '[^,=]*$' '' -- "$word")
    set -l choices @KEYS@
    switch "$kept"
        case '*arch='
            set choices @ARCHITECTURES@
        case '*binary=' '*metadata='
            set choices (__fish_complete_path (string replace -r '.*=' '' -- "$word"))
        case '*='
            return
    end
    printf '%s\n' "$kept"$choices
end

complete -c il2cppfs -l cat -x -a '@FILES@' -d 'Print one file of the tree'
complete -c il2cppfs -l ls -x -a '@DIRECTORIES@' -d 'List one directory of the tree'
complete -c il2cppfs -l extract -x -a '(__fish_complete_directories)' -d 'Copy the tree into a folder'
complete -c il2cppfs -l only -x -a '@DIRECTORIES@' -d 'With --extract, copy only this path'
complete -c il2cppfs -l force -d 'Replace extracted files, or name the frames of another build'
complete -c il2cppfs -l check -d 'Render everything and report each damaged row'
complete -c il2cppfs -l symbolicate -d 'Name the frames of a crash log on standard input'
complete -c il2cppfs -s o -x -a '(__il2cppfs_keys)' -d 'Set options'
complete -c il2cppfs -s f -d 'Stay in the foreground'
complete -c il2cppfs -s d -d 'Stay in the foreground and print FUSE requests'
complete -c il2cppfs -s s -d 'Serve on one thread'
complete -c il2cppfs -s q -l quiet -d 'Silence warnings and progress'
complete -c il2cppfs -s h -l help -d 'Print help'
complete -c il2cppfs -s V -l version -d 'Print the version'
