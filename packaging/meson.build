install_man('../docs/il2cppfs.1')

# What the three shells offer.
words = {
  'ARCHITECTURES': 'arm64 x86_64 arm x86 wasm',
  'DIRECTORIES': ' '.join([
    'code data dll export images index layout lines literals resources source',
    'tables xrefs',
  ]),
  'FILES': ' '.join([
    'info',
    'index/burst.tsv index/callbacks.tsv index/fields.tsv index/generics.tsv index/icalls.tsv',
    'index/literals.tsv index/methods.tsv index/pinvokes.tsv index/refs.tsv index/types.tsv',
    'index/images.tsv index/sizes.tsv',
    'export/dump.cs export/il2cpp.h export/sbom.cdx.json export/script.json',
    'export/stringliteral.json export/symbols.elf export/symbols.r2 export/symbols.txt',
    'export/types.h',
  ]),
  'KEYS': ' '.join([
    'allow_other allow_root arch= auto_unmount base= binary= coderegistration= debug gid=',
    'max_threads= metadata= metadataregistration= nobinary quiet stable uid= umask= version=',
  ]),
}

datadir = get_option('datadir')
foreach shell, place : {
  'bash': ['il2cppfs', datadir / 'bash-completion' / 'completions'],
  'fish': ['il2cppfs.fish', datadir / 'fish' / 'vendor_completions.d'],
  'zsh': ['_il2cppfs', get_option('zsh_completions')],
}
  configure_file(
    input: 'completion.' + shell,
    output: place[0],
    configuration: words,
    install_dir: place[1],
  )
endforeach
