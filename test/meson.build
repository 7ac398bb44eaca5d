# Each name is a cmocka program, unit/test_NAME.c.
unit_tests = [
  'base_bytes',
  'base_containers',
  'base_text',
  'base_threads',
  'binary_dump',
  'binary_elf',
  'binary_macho',
  'binary_nso',
  'binary_pe',
  'binary_unwind',
  'binary_wasm',
  'code_arm',
  'code_arm64',
  'code_wasm',
  'code_x86',
  'input_bytes',
  'input_names',
  'text_memo',
]

# A failed allocation is a case to test, not a reason for a sanitizer to stop.
unit_environment = {
  'ASAN_OPTIONS': 'allocator_may_return_null=1',
  'TSAN_OPTIONS': 'allocator_may_return_null=1',
}

cmocka = dependency('cmocka', required: false)
if cmocka.found()
  foreach name : unit_tests
    program = executable(
      'test_' + name,
      'unit' / 'test_' + name + '.c',
      dependencies: [decoder, cmocka],
      build_by_default: false,
    )
    test(name, program, env: unit_environment)
  endforeach
  subdir('unit/lift')
endif

if get_option('fuzz')
  subdir('fuzz')
endif
