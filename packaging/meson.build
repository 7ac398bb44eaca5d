datadir = get_option('datadir')
install_data(
  'il2cppfs.bash',
  rename: 'il2cppfs',
  install_dir: datadir / 'bash-completion' / 'completions',
)
install_data('il2cppfs.fish', install_dir: datadir / 'fish' / 'vendor_completions.d')
install_data('il2cppfs.zsh', rename: '_il2cppfs', install_dir: get_option('zsh_completions'))
