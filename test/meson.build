# Each name is a cmocka program, unit/test_NAME.c.
unit_tests = [
]

cmocka = dependency('cmocka', required: false)
if cmocka.found()
  foreach name : unit_tests
    program = executable(
      'test_' + name,
      'unit' / 'test_' + name + '.c',
      dependencies: [decoder, cmocka],
      build_by_default: false,
    )
    test(name, program)
  endforeach
endif
