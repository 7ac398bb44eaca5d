decoder_sources += files(
  'decode_arm.c',
  'decode_thumb.c',
  'decode_thumb_wide.c',
  'instruction.c',
  'integer.c',
  'memory.c',
  'neon_arithmetic.c',
  'neon_moves.c',
  'vfp.c',
)
