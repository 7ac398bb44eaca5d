decoder_sources += files(
  'branches.c',
  'calls.c',
  'control.c',
  'facts.c',
  'guards.c',
  'invoke.c',
  'lift_wasm.c',
  'numeric.c',
  'rare.c',
  'vectors.c',
)
