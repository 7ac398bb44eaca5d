# Each name is a libFuzzer program, fuzz_NAME.c, with its seeds in seeds.py.
fuzz_targets = [
  'blob',
  'burst',
  'code',
  'elf',
  'macho',
  'nso',
  'package',
  'pe',
  'resources',
  'sniff',
  'text',
  'wasm',
  'webpack',
]

foreach name : fuzz_targets
  executable(
    'fuzz_' + name,
    'fuzz_' + name + '.c',
    dependencies: tree,
    link_args: '-fsanitize=fuzzer',
  )
endforeach
