decoder_sources += files(
  'control.c',
  'flags.c',
  'integer_immediate.c',
  'integer_register.c',
  'lanes.c',
  'memory.c',
  'memory_lanes.c',
  'real.c',
  'step.c',
  'vector_binary.c',
  'vector_move.c',
  'vector_unary.c',
)
