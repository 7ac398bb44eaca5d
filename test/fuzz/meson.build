# Each name is a libFuzzer program, fuzz_NAME.c, with its seeds in seeds.py.
fuzz_targets = [
  'analysis',
  'blob',
  'burst',
  'code',
  'elf',
  'game',
  'log',
  'macho',
  'metadata',
  'nso',
  'pack',
  'package',
  'pe',
  'wasm',
]

shared = static_library('fuzz', 'mutate.c', 'render.c', dependencies: tree)

foreach name : fuzz_targets
  executable(
    'fuzz_' + name,
    'fuzz_' + name + '.c',
    dependencies: tree,
    link_with: shared,
    link_args: '-fsanitize=fuzzer',
  )
endforeach
