# Each name is a cmocka program, test_NAME.c, that uses the interpreter of lifted code.
interpreted_tests = [
  'handlers',
  'interpreter',
  'wasm',
  'wasm_patterns',
]
# These have the harness too, which compares the interpreter with Unicorn.
emulated_tests = [
  'arm',
  'arm64',
]

unicorn = dependency('unicorn', version: '>= 2', required: false)
lift_dependencies = [decoder, cmocka]
lift_sources = []
if unicorn.found()
  lift_dependencies += unicorn.as_system()
  lift_sources += files('arm_cpu.c', 'harness.c', 'harness_random.c')
  interpreted_tests += emulated_tests
  if have_zydis
    lift_sources += files('x86_cpu.c')
    interpreted_tests += 'x86'
  endif
endif
lift_support = []
if unicorn.found()
  lift_support = static_library(
    'lift_support',
    lift_sources,
    dependencies: lift_dependencies,
    build_by_default: false,
  )
endif
foreach name : interpreted_tests
  program = executable(
    'test_lift_' + name,
    'test_' + name + '.c',
    link_with: lift_support,
    dependencies: lift_dependencies,
    build_by_default: false,
  )
  test('lift_' + name, program, env: unit_environment, timeout: 300)
endforeach
